package audit

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
)

var nodeTagsCheck = checkRule{
	name:  "node-tags",
	asks:  "The agent's nodes are tagged replaydiff: pure, idempotent or unsafe, and none is unsafe.",
	begin: func(q *inquiry) inspector { return tagInspector{q} },
}

const (
	// nodeTag finds a tag in a comment of any usual syntax, on a line of its own or after code.
	nodeTag = `(?i)(?:^\s*(?:\*|;|""")|#|//|/\*|--)\W*replaydiff:\s*(\w*)`
	tagHint = "Put a comment on each node: replaydiff: pure, replaydiff: idempotent or replaydiff: unsafe."
)

type tagInspector struct{ *inquiry }

func (tagInspector) see(differ.Result) {}

func (t tagInspector) conclude() {
	const next = "Name the agent's source files in safeguards.nodes, relative to the config."
	if len(t.Project.Nodes) == 0 {
		t.doubt(sighting{}, next, "safeguards.nodes names no source files.")
		return
	}
	tag, read, tags := regexp.MustCompile(nodeTag), map[string]bool{}, 0
	for _, pattern := range slices.Sorted(maps.Keys(t.Project.Nodes)) {
		if len(t.Project.Nodes[pattern]) == 0 {
			t.doubt(sighting{}, next, "The pattern %s of safeguards.nodes matches no file.", pattern)
		}
		for _, file := range t.Project.Nodes[pattern] {
			if !read[file.Path] {
				read[file.Path] = true
				tags += t.readTags(file, tag)
			}
		}
	}
	if tags == 0 && len(read) > 0 {
		t.doubt(sighting{}, tagHint, "There is no tag in the %s of safeguards.nodes.", text.Count(len(read), "file"))
	}
	t.sumUp("The source has %s, and none is unsafe. A tag is its author's word.", text.Count(tags, "tag"))
}

func (t tagInspector) readTags(file File, tag *regexp.Regexp) (tags int) {
	if file.Unread != "" {
		t.doubt(sighting{place: file.Path}, "Narrow safeguards.nodes to source files that can be read.", "The file cannot be read: %s.", file.Unread)
	}
	number := 0
	for line := range bytes.Lines(file.Content) {
		number++
		if !bytes.Contains(bytes.ToLower(line), []byte("replaydiff:")) {
			continue
		}
		at, match := sighting{place: fmt.Sprintf("%s:%d", file.Path, number)}, tag.FindSubmatch(line)
		switch {
		case bytes.Contains(bytes.ReplaceAll(bytes.ToLower(line), []byte(" "), nil), []byte("replaydiff:unsafe")): // in a docstring too
			t.fail(at, "Make each unsafe node safe to run twice, with a ledger and a key of its own, and tag it idempotent.", "The node is unsafe.")
		case match == nil:
			continue
		case slices.Contains([]string{"pure", "idempotent"}, strings.ToLower(string(match[1]))):
			t.pass(at, "The node is %s.", bytes.ToLower(match[1]))
		default:
			t.doubt(at, tagHint, "The tag is not pure, idempotent or unsafe.")
		}
		tags++
	}
	return tags
}
