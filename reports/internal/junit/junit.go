// Package junit writes junit.xml, for the test view of a CI service.
//
// It holds no message text or address: a suite may use ids, counts and the
// titles of groups, but never a finding's message, a value or a log.
package junit

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// suites make up the file, in order. One without tests is left out.
var suites = []func(view.Digest) suite{run, cases, drills, checklist}

type report struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	counts
	Suites []suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Cases []test `xml:"testcase"`
}

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr,omitempty"`
}

type test struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Seconds string   `xml:"time,attr,omitempty"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *skip    `xml:"skipped"`
}

type problem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// newProblem takes the first line as the message.
func newProblem(kind string, lines ...string) *problem {
	public := make([]string, len(lines))
	for i, line := range lines {
		public[i] = view.Public(line)
	}
	return &problem{Type: kind, Message: public[0], Text: strings.Join(public, "\n")}
}

func (c *counts) add(t test) {
	c.Tests++
	if t.Failure != nil {
		c.Failures++
	}
	if t.Error != nil {
		c.Errors++
	}
	if t.Skipped != nil {
		c.Skipped++
	}
}

// Write writes the file.
func Write(w io.Writer, d view.Digest) error {
	all := report{Name: "replaydiff"}
	for _, build := range suites {
		s := build(d)
		for i, t := range s.Cases {
			s.Cases[i].Name, s.Cases[i].Class = view.Public(t.Name), "replaydiff."+s.Name
			s.add(t)
			all.add(t)
		}
		if len(s.Cases) > 0 {
			all.Suites = append(all.Suites, s)
		}
	}
	encoded, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(encoded)+"\n")
	return err
}
