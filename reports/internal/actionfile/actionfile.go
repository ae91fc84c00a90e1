// Package actionfile reads the two files that the diff command compares.
//
// It takes JSON Lines as editors and shells save them, and a JSON array too.
// It refuses whatever could be misread as doing nothing, since that can match.
package actionfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

const (
	maxCases      = 100_000
	maxInputBytes = 1 << 20
)

// ReadHuman reads {"id", "input"?, "actions"} records.
func ReadHuman(path string) ([]recorder.Case, error) {
	var cases []recorder.Case
	lines := map[string]int{}
	err := eachRecord(path, func(line int, r record) (err error) {
		var c recorder.Case
		if c.ID, err = r.id("id"); err != nil {
			return err
		}
		if earlier, twice := lines[c.ID]; twice {
			return usererr.New("case %s is also on line %d", c.ID, earlier).Fix("Put all of a case's actions in one record")
		}
		if len(cases) == maxCases {
			return usererr.New("the file passes the limit of 100,000 cases a run").Fix("Split it")
		}
		if c.Input, err = r.input(); err != nil {
			return err
		}
		c.Human, err = r.actions()
		lines[c.ID], cases = line, append(cases, c)
		return err
	})
	return cases, err
}

// ReadAgent reads {"case", "trial"?, "actions"} records, and returns at least one
// recording for each of the cases. That of a case without a record holds an error.
func ReadAgent(path string, cases []recorder.Case) (map[string][]recorder.Recording, error) {
	recordings := map[string][]recorder.Recording{}
	for _, c := range cases {
		recordings[c.ID] = nil
	}
	type trial struct {
		id     string
		number int
	}
	lines := map[trial]int{}
	err := eachRecord(path, func(line int, r record) error {
		id, err := r.id("case")
		if err != nil {
			return err
		}
		if _, known := recordings[id]; !known {
			return usererr.New("the human's file has no case %q, so there is nothing to compare with", id).Fix("Add it there, or remove it here")
		}
		number, err := r.trial()
		if err != nil {
			return err
		}
		if earlier, twice := lines[trial{id, number}]; twice {
			return usererr.New("trial %d of case %s is also on line %d", number, id, earlier).Fix("Give each attempt one record, and its own \"trial\"")
		}
		actions, err := r.actions()
		lines[trial{id, number}] = line
		recordings[id] = append(recordings[id], recorder.Recording{Trial: number, Actions: actions})
		return err
	})
	for id, found := range recordings {
		if len(found) == 0 {
			recordings[id] = []recorder.Recording{{Trial: 1, Problems: []recorder.Problem{absent}}}
		}
	}
	return recordings, err
}

var absent = recorder.Problem{
	Code: recorder.AgentError, Subject: "no record",
	Message: "The agent's file has no record of this case.\nIf the agent did nothing, add one with \"actions\": [].",
}

// A record is one object of a file.
type record map[string]json.RawMessage

func (r record) has(key string) bool { return r[key] != nil && string(r[key]) != "null" }

// id takes text or a number, as it was written.
func (r record) id(key string) (string, error) {
	var text string
	var number json.Number
	if json.Unmarshal(r[key], &text) != nil && json.Unmarshal(r[key], &number) == nil {
		text = number.String()
	}
	if text == "" {
		return "", usererr.New("the record has no %q that is text or a number", key).
			Fix(`The human's file names a case by "id", the agent's by "case"`)
	}
	return text, nil
}

func (r record) trial() (int, error) {
	if !r.has("trial") {
		return 1, nil
	}
	text, _ := r.id("trial")
	number, err := strconv.Atoi(strings.TrimSuffix(text, ".0")) // as data frames write it
	if err != nil || number < 0 {
		return 0, errors.New(`"trial" is not a whole number from 0 up.` + "\nNumber the attempts at a case, or leave it out")
	}
	return number, nil
}

// input is only shown, so any value will do.
func (r record) input() (input recorder.Fields, err error) {
	raw := r["input"]
	switch {
	case !r.has("input"):
		return nil, nil
	case len(raw) > maxInputBytes:
		return nil, usererr.New("the input passes the limit of 1 MiB a case").Fix("Shorten it")
	case raw[0] != '{':
		raw = fmt.Appendf(nil, `{"message": %s}`, raw)
	}
	err = json.Unmarshal(raw, &input)
	return input, err
}
