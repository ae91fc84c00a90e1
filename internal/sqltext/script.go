package sqltext

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const byteOrderMark = "\ufeff"

// A Statement is one step of a [Script].
type Statement struct {
	// SQL runs from the first token to the semicolon, which it includes if there is one.
	SQL string
	// Line is where SQL starts, counting from 1.
	Line int
	// Meta marks a command for psql, such as \connect. SQL is then the rest of its line.
	Meta bool
	// Copy is the data of COPY … FROM stdin, without the closing \. line, and
	// otherwise nil. It is valid until the next call of Next, which skips what is unread.
	Copy io.Reader
}

// A Script reads a plain dump or a migration file as psql would, holding one
// statement in memory at a time.
type Script struct {
	in             *bufio.Reader
	ahead          string // whole lines that were read from in and are not yet consumed
	line           int    // the line on which ahead starts
	started        bool
	ended          bool // in is used up
	backslashes    bool // standard_conforming_strings is off
	data           *copyData
	tail, tailLine int // ahead starts with this many bytes of an earlier line, which COPY data interrupted

	// The statement being read.
	text      strings.Builder
	firstLine int
	nesting   nesting
}

// NewScript returns a Script that reads from r.
func NewScript(r io.Reader) *Script { return &Script{in: bufio.NewReaderSize(r, 64<<10), line: 1} }

// Next returns the next statement, or io.EOF after the last.
func (s *Script) Next() (Statement, error) {
	if err := s.skipData(); err != nil {
		return Statement{}, err
	}
	for {
		t, err := s.peek()
		if errors.Is(err, io.EOF) && s.text.Len() > 0 {
			return s.finish(s.nesting.fromStdin), nil
		}
		if err != nil {
			return Statement{}, err
		}
		if t.is(`\`) {
			return s.meta(), nil
		}
		if s.text.Len() == 0 {
			s.firstLine = s.position()
		}
		s.consume(len(t.text))
		if s.text.Len() == 0 && (t.blank() || t.is(";")) {
			continue
		}
		s.text.WriteString(t.text)
		if fromStdin := s.nesting.fromStdin; !t.blank() && s.nesting.ends(t) {
			return s.finish(fromStdin), nil
		}
	}
}

// peek returns the next token, reading on until it is whole.
func (s *Script) peek() (token, error) {
	for {
		if s.ahead != "" {
			t := scan(s.ahead, s.backslashes)
			if !t.open {
				return t, nil
			}
			if s.ended {
				return t, unclosed(t, s.position())
			}
		}
		if s.ended {
			return token{}, io.EOF
		}
		if err := s.readAhead(); err != nil {
			return token{}, err
		}
	}
}

// readAhead adds a line, or enough lines to double what is ahead, so that a
// long token is scanned only a few times.
func (s *Script) readAhead() error {
	var more strings.Builder
	for !s.ended && more.Len() <= len(s.ahead) {
		line, err := s.in.ReadString('\n')
		s.ended = errors.Is(err, io.EOF)
		if err != nil && !s.ended {
			return fmt.Errorf("after line %d: %w", s.line, err)
		}
		if !s.started {
			line, s.started = strings.TrimPrefix(line, byteOrderMark), true
		}
		more.WriteString(line)
	}
	s.ahead += more.String()
	return nil
}

func (s *Script) consume(n int) string {
	text := s.ahead[:n]
	s.ahead = s.ahead[n:]
	s.line += strings.Count(text[min(n, s.tail):], "\n")
	s.tail = max(0, s.tail-n)
	return text
}

// position is the line of the next token.
func (s *Script) position() int {
	if s.tail > 0 {
		return s.tailLine
	}
	return s.line
}

func (s *Script) meta() Statement {
	line := s.position()
	command := s.consume(span(s.ahead, 0, isInLine))
	return Statement{SQL: strings.TrimSpace(command), Line: line, Meta: true}
}

func (s *Script) finish(fromStdin bool) Statement {
	statement := Statement{SQL: strings.TrimSpace(s.text.String()), Line: s.firstLine}
	s.text.Reset()
	s.nesting = nesting{}
	if words := Words(statement.SQL, 4); len(words) == 4 && slices.Equal(words[:2], setStrings) {
		s.backslashes = strings.EqualFold(strings.Trim(words[3], "'"), "off")
	}
	if fromStdin {
		s.data = newCopyData(s, statement.Line)
		statement.Copy = s.data
	}
	return statement
}

var setStrings = []string{"SET", "STANDARD_CONFORMING_STRINGS"}

func (s *Script) skipData() error {
	if s.data == nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, s.data); err != nil {
		return err
	}
	s.data = nil
	return nil
}

func unclosed(t token, line int) error {
	what := map[kind]string{literal: "string", quotedName: "quoted name", comment: "comment"}[t.kind]
	return usererr.New("line %d: the %s that starts here never ends", line, what).Fix("Close it or, if the file was cut short, make the file again")
}
