package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// format is that of the baseline file.
const format = 1

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) `)

// ParseBaseline reads a baseline file. It refuses whatever it does not understand, rather than gate on a part.
func ParseBaseline(data []byte) (*Baseline, error) {
	if conflictMarker.Match(data) {
		return nil, usererr.New("the baseline holds a merge conflict").Fix("Resolve it")
	}
	if err := files.RefuseNewer("the baseline", data, format); err != nil {
		return nil, err
	}
	b, err := decode(data)
	if err != nil {
		return nil, usererr.New("this is not a sound baseline: %w", err).Fix("Restore it from version control, or name another file")
	}
	return b, nil
}

func decode(data []byte) (*Baseline, error) {
	var file Baseline
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, located(err, data)
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&Baseline{}); err != nil {
		return nil, located(err, data)
	}
	if file.Format != format || file.RulesHash == "" {
		return nil, errors.New(`it lacks "format" or "compare"`)
	}
	b := &Baseline{Format: format, RulesHash: file.RulesHash, Cases: []Entry{}}
	slices.SortFunc(file.Cases, byCase)
	for _, entry := range file.Cases {
		if _, twice := b.find(entry.Case); twice {
			return nil, fmt.Errorf("case %s is in it twice", entry.Case)
		}
		if err := b.Put(entry); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func located(err error, data []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: this %s does not belong there", 1+bytes.Count(data[:wrong.Offset], []byte("\n")), wrong.Value)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

// Marshal returns the file's content: what JSON.stringify(baseline, null, 2) and a line feed give in a browser.
func (b *Baseline) Marshal() ([]byte, error) {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(b)
	return file.Bytes(), err
}
