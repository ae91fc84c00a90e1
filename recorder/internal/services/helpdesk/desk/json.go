package desk

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

var errNotJSON = usererr.New("it is not JSON").
	Fix("Keep only the JSON export and API replies there. The CSV export has no comments, and the XML export is not read")

// parse holds one object in memory at a time, however long the array around it.
func (w walker) parse(name string, file io.Reader) error {
	// Files that were joined have byte-order marks between their lines.
	marks := runes.Remove(runes.Predicate(func(r rune) bool { return r == '\uFEFF' }))
	r := bufio.NewReaderSize(transform.NewReader(text.NewReader(file, encoding.Nop), marks), 1<<16)
	head, err := r.Peek(1 << 12)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	first := strings.TrimSpace(string(head))
	if first != "" && first[0] != '{' && first[0] != '[' {
		return errNotJSON
	}
	s := stream{Decoder: json.NewDecoder(r), take: func(object map[string]any) error { return w.Read(name, object) }}
	s.UseNumber()
	if strings.HasPrefix(first, "[") {
		if err := s.array(); err != nil {
			return err
		}
	}
	if err := s.values(); err != nil {
		return err
	}
	if _, err := s.Token(); !errors.Is(err, io.EOF) {
		return s.broken(cmp.Or(err, errors.New("a bracket closes nothing")))
	}
	return nil
}

type stream struct {
	*json.Decoder
	take  func(map[string]any) error
	count int
}

func (s *stream) array() error {
	if _, err := s.Token(); err != nil {
		return s.broken(err)
	}
	if err := s.values(); err != nil {
		return err
	}
	if _, err := s.Token(); err != nil {
		return s.broken(err)
	}
	return nil
}

func (s *stream) values() error {
	for s.More() {
		var value any
		if err := s.Decode(&value); err != nil {
			return s.broken(err)
		}
		if err := s.emit(withoutNUL(value)); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) emit(value any) error {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := s.emit(item); err != nil {
				return err
			}
		}
	case map[string]any:
		if s.count++; value["format"] != nil && value["id"] == nil { // the manifest of pull
			return nil
		}
		if err := s.take(value); err != nil {
			return fmt.Errorf("object %d: %w", s.count, err)
		}
	default:
		return usererr.New("value %d is not an object", s.count+1).Fix("Keep only the JSON export and API replies there")
	}
	return nil
}

func (s *stream) broken(err error) error {
	return usererr.New("the JSON is broken or cut off after %s, near byte %d: %w", text.Count(s.count, "object"), s.InputOffset(), err).
		Fix("Export or pull it again")
}

// withoutNUL drops the one character that Postgres cannot hold.
func withoutNUL(value any) any {
	switch typed := value.(type) {
	case string:
		if strings.Contains(typed, "\x00") {
			return strings.ReplaceAll(typed, "\x00", "")
		}
	case []any:
		for i, item := range typed {
			typed[i] = withoutNUL(item)
		}
	case map[string]any:
		for key, item := range typed {
			if typed[key] = withoutNUL(item); strings.Contains(key, "\x00") {
				delete(typed, key)
			}
		}
	}
	return value
}
