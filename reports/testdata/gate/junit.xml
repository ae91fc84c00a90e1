<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="replaydiff" tests="5" failures="2" errors="0">
  <testsuite name="cases" tests="5" failures="2" errors="0">
    <testcase name="case 1" classname="replaydiff.cases" time="0.000">
      <failure type="regression" message="Refunded a different amount (critical, in 1 of 3 trials)">Refunded a different amount (critical, in 1 of 3 trials)&#xA;replaydiff case 1</failure>
    </testcase>
    <testcase name="case 2" classname="replaydiff.cases" time="0.000"></testcase>
    <testcase name="case 3" classname="replaydiff.cases" time="0.000"></testcase>
    <testcase name="case 4" classname="replaydiff.cases" time="0.000"></testcase>
    <testcase name="case 5" classname="replaydiff.cases" time="0.000">
      <failure type="regression" message="Handed off a case that the human handled (major, in 3 of 3 trials)">Handed off a case that the human handled (major, in 3 of 3 trials)&#xA;replaydiff case 5</failure>
    </testcase>
  </testsuite>
</testsuites>
