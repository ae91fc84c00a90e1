package sqltext

import "strings"

// An editor replaces parts of a text, from left to right.
type editor struct {
	source string
	done   int // how much of source has been copied or replaced
	out    strings.Builder
}

// replace puts text in the place of source[from:to], unless an earlier edit overlaps that.
func (e *editor) replace(from, to int, text string) {
	if from < e.done {
		return
	}
	e.out.WriteString(e.source[e.done:from])
	if fuses(e.out.String(), text) {
		e.out.WriteByte(' ')
	}
	e.out.WriteString(text)
	e.done = to
}

// fuses reports whether the end of left and the start of right could read as one token.
func fuses(left, right string) bool {
	if left == "" || right == "" {
		return false
	}
	a, b := left[len(left)-1], right[0]
	return isInWord(a) && isInWord(b) || isOperator(a) && isOperator(b)
}

func (e *editor) String() string {
	if e.done == 0 {
		return e.source
	}
	return e.out.String() + e.source[e.done:]
}
