package reports

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// writeResult writes a line in one call, so that a crash can only cut the last line short.
func writeResult(w io.Writer, result differ.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// readResult returns io.EOF at the end, and at a line that has no end.
func readResult(lines *bufio.Reader) (result differ.Result, err error) {
	line, err := lines.ReadBytes('\n')
	if err != nil {
		return result, err
	}
	if text.DecodeJSON(line, &result) != nil || result.Case == "" || result.Verdict == "" {
		return result, errors.New("the line is not a result")
	}
	for i, event := range result.Events {
		result.Events[i].Code = cmp.Or(event.Code, impliedCode(event))
	}
	return result, nil
}

// impliedCode gives a code to an event that was stored without one. The texts are those that old runs hold: never reword them.
func impliedCode(e recorder.Event) recorder.EventCode {
	switch {
	case e.Wire == recorder.WireAgent && strings.HasPrefix(e.Summary, "The timeline is cut"):
		return recorder.TimelineCut
	case e.Wire == recorder.WireStripe && strings.HasPrefix(e.Summary, "DELETE "):
		return recorder.KeyIgnored
	}
	return ""
}
