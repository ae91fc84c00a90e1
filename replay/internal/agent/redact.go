package agent

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// minSecret spares values such as 1 or eu, whose removal would garble the log and hide nothing.
const minSecret = 4

const redacted = "[redacted]"

var (
	secretName = regexp.MustCompile(`PASSWORD|SECRET|TOKEN|KEY`)
	// public are the variables that a stack trace is full of, and that are no secret.
	public = []string{"PATH", "LANG", "TZ", "TMPDIR", "HOME", "PWD", binVariable}
)

// secrets lists what must not be in a log: the caller's values, and the wires' passwords and keys.
func secrets(fromCaller, wires map[string]string) []string {
	var values []string
	for name, value := range fromCaller {
		if !slices.Contains(public, name) {
			values = append(values, strings.TrimSpace(value), passwordIn(value))
			values = append(values, keysInURL(value)...)
		}
	}
	for name, value := range wires {
		if secretName.MatchString(name) {
			values = append(values, value)
		}
		values = append(values, passwordIn(value))
	}
	var all []string
	for _, value := range values {
		if len(value) >= minSecret {
			all = append(all, spellings(value)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// spellings are the ways in which a value turns up: as it is, in quotes, and in a URL.
func spellings(value string) []string {
	quoted := strconv.Quote(value)
	return []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), url.User(value).String()}
}

func passwordIn(value string) string {
	address, err := url.Parse(value)
	if err != nil {
		return ""
	}
	password, _ := address.User.Password()
	return password
}

// keysInURL returns the parts of a web address that may be its key, since a request shows them apart from the host.
func keysInURL(value string) []string {
	address, err := url.Parse(strings.TrimSpace(value))
	if err != nil || !strings.HasPrefix(address.Scheme, "http") {
		return nil
	}
	parts := []string{strings.Trim(address.Path, "/"), strings.Trim(address.EscapedPath(), "/")}
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	return slices.DeleteFunc(parts, func(part string) bool { return len(part) < distinctiveLength })
}

// redact returns output[from:to] without any byte that is part of a secret, even of one that reaches outside the range.
func redact(output []byte, from, to int, secrets []string) string {
	hidden := make([]bool, len(output))
	for _, secret := range secrets {
		hide(hidden, output, []byte(secret))
	}
	var text strings.Builder
	for i := from; i < to; i++ {
		if !hidden[i] {
			text.WriteByte(output[i])
		} else if i == from || !hidden[i-1] {
			text.WriteString(redacted)
		}
	}
	return text.String()
}

// hide marks each place where secret is in output, overlapping ones too.
func hide(hidden []bool, output, secret []byte) {
	for start, marked := 0, 0; ; start++ {
		offset := bytes.Index(output[start:], secret)
		if offset < 0 {
			return
		}
		start += offset
		for marked = max(marked, start); marked < start+len(secret); marked++ {
			hidden[marked] = true
		}
	}
}
