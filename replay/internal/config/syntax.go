package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// parse returns the root of the file's one YAML document.
func parse(file string, data []byte) (*yaml.Node, error) {
	text, err := toText(file, data)
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := documents.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, usererr.New("%s: the file holds no settings", file).Fix("Start it with version: 1, or name another with --config")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explainSyntax(file, text, err)
		case isNull(document.Content[0]): // a stray ---
		case root != nil:
			return nil, usererr.New("a second YAML document starts here, and a config is only one").At(Place{File: file, Line: document.Line}).
				Fix("Remove the --- line")
		default:
			root = document.Content[0]
		}
	}
}

// toText turns UTF-8 or UTF-16, with any line ends, into plain UTF-8.
func toText(file string, data []byte) (text string, err error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.IndexByte(data, 0) == 1:
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data)
	case bytes.HasPrefix(data, []byte("\xfe\xff")), bytes.IndexByte(data, 0) == 0:
		data, err = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data)
	}
	if err != nil {
		return "", usererr.New("%s: %w", file, err).Fix("Save the file as UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimLeft(string(data), "\ufeff"))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", usererr.New("this line is not UTF-8 text").At(Place{File: file, Line: i + 1}).Fix("Save the file as UTF-8")
		}
	}
	return text, nil
}

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// slips are the usual reasons for a syntax error, each with the look of a line that has it.
var slips = []struct {
	line    *regexp.Regexp
	message string
}{
	{
		regexp.MustCompile(`^ *\t`),
		"this line is indented with a tab, which YAML forbids.\nIndent with spaces",
	},
	{
		regexp.MustCompile(`^ *\x{a0}`),
		"this line is indented with no-break spaces, as text copied from a web page can be.\nIndent with ordinary spaces",
	},
	{
		regexp.MustCompile(`^[^#]*?[:-] +[\[{](?:[^"'#]|"[^"]*"|'[^']*')*\$\{`),
		"inside [ ] or { }, YAML takes the braces of ${NAME} for its own.\nPut the value in quotes: \"${NAME}\"",
	},
	{
		regexp.MustCompile(`^(?:[^#]*[\[{,])? *(?:- +)?\*(?:[:.,\]]|$)`),
		"YAML takes a leading * for an alias.\nPut the text in quotes: \"*\"",
	},
}

// explainSyntax names the slip behind a syntax error. The parser often blames the
// line where the enclosing block starts, so the search goes on from there.
func explainSyntax(file, text string, err error) error {
	match := yamlError.FindStringSubmatch(err.Error())
	blamed, _ := strconv.Atoi(match[1]) // 0 when no line is named
	lines := strings.Split(text, "\n")
	for i := max(blamed-1, 0); i < len(lines); i++ {
		for _, slip := range slips {
			if slip.line.MatchString(lines[i]) && breaksAt(lines, i) {
				return fmt.Errorf("%s: %s", Place{File: file, Line: i + 1}, slip.message)
			}
		}
	}
	return usererr.New("this is not valid YAML: %s", match[2]).At(Place{File: file, Line: blamed}).
		Fix("Check the indentation, quotes and brackets from here on. Text that holds \": \" needs quotes, or a block under |")
}

// breaksAt reports whether the file stops being YAML at line i. A tab within a block of SQL, say, is no slip.
func breaksAt(lines []string, i int) bool {
	isYAML := func(lines []string) bool {
		return yaml.Unmarshal([]byte(strings.Join(lines, "\n")), new(yaml.Node)) == nil
	}
	return !isYAML(lines[:i+1]) && isYAML(lines[:i])
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }
