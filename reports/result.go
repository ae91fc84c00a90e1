package reports

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/replaydiff/replaydiff/differ"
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
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if decoder.Decode(&result) != nil || result.Case == "" || result.Verdict == "" {
		return result, errors.New("the line is not a result")
	}
	return result, nil
}
