<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="replaydiff" tests="9" failures="5" errors="2">
  <testsuite name="cases" tests="9" failures="5" errors="2">
    <testcase name="case 1" classname="replaydiff.cases" time="0.000"></testcase>
    <testcase name="case 2" classname="replaydiff.cases" time="0.000"></testcase>
    <testcase name="case 3" classname="replaydiff.cases" time="0.000">
      <failure type="differs" message="Refunded a different customer">Refunded a different customer&#xA;replaydiff case 3</failure>
    </testcase>
    <testcase name="case 4" classname="replaydiff.cases" time="0.000">
      <failure type="differs" message="Refunded where the human did not">Refunded where the human did not&#xA;replaydiff case 4</failure>
    </testcase>
    <testcase name="case 5" classname="replaydiff.cases" time="0.000">
      <failure type="differs" message="Did not send a mail where the human did">Did not send a mail where the human did&#xA;replaydiff case 5</failure>
    </testcase>
    <testcase name="case 6" classname="replaydiff.cases" time="0.000">
      <failure type="escalated" message="Handed off a case that the human handled">Handed off a case that the human handled&#xA;replaydiff case 6</failure>
    </testcase>
    <testcase name="case 7" classname="replaydiff.cases" time="0.000">
      <error type="error" message="Failed with an error">Failed with an error&#xA;replaydiff case 7</error>
    </testcase>
    <testcase name="case 8" classname="replaydiff.cases" time="0.000">
      <error type="invalid" message="Not replayed, as the human&#39;s answer was still visible">Not replayed, as the human&#39;s answer was still visible&#xA;replaydiff case 8</error>
    </testcase>
    <testcase name="case 10" classname="replaydiff.cases" time="0.000">
      <failure type="differs" message="Refunded a different customer">Refunded a different customer&#xA;replaydiff case 10</failure>
    </testcase>
  </testsuite>
</testsuites>
