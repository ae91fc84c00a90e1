package audit

import (
	"crypto/sha256"
	"encoding/json"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit/internal/toolschema"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

var toolSchemasCheck = checkRule{
	name:  "tool-schemas",
	asks:  "Each tool forbids additional properties at every depth, bounds each free string, and lists the tables, paths, URLs and commands allowed.",
	ofRun: true, ofTimeline: true,
	begin: func(q *inquiry) inspector {
		return &toolInspector{inquiry: q, gaps: map[[sha256.Size]byte][]toolschema.Gap{}, names: map[string]bool{}}
	},
}

var flaws = map[toolschema.Flaw]struct{ text, next string }{
	toolschema.OpenObject:  {"The object takes properties that it does not list.", `Add "additionalProperties": false to each object.`},
	toolschema.FreeString:  {"The string has no maxLength.", "Give each free string a maxLength, or an enum."},
	toolschema.AnyValue:    {"It has no type, so it takes any value.", "Give each property a type, and each array its items."},
	toolschema.NoAllowlist: {"It names a table, path, URL or command, and takes any.", "Allow only an enum, or a pattern that starts with ^."},
}

type toolInspector struct {
	*inquiry
	// gaps is by definition, since each trial sends the same ones.
	gaps  map[[sha256.Size]byte][]toolschema.Gap
	names map[string]bool
}

func (t *toolInspector) see(result differ.Result) {
	for _, definition := range modelDetails(result, "tools") {
		text, _ := json.Marshal(definition) // it came from JSON
		key, tool := sha256.Sum256(text), toolschema.Of(definition)
		if _, known := t.gaps[key]; !known {
			t.gaps[key] = tool.Gaps()
		}
		t.judge(result.Case, "tool "+tool.Name, t.gaps[key])
		t.names[tool.Name] = true
	}
}

func (t *toolInspector) judge(id, tool string, gaps []toolschema.Gap) {
	if len(gaps) == 0 {
		t.pass(sighting{id: id, place: tool}, "Every input is bounded.")
	}
	for _, gap := range gaps {
		at := sighting{id: id, place: tool + ", " + gap.Path}
		if gap.Flaw == toolschema.Unchecked {
			t.doubt(at, "Give each tool a whole schema of its own, or waive this check.", "It cannot be checked: %s.", gap.Cause)
		} else {
			t.fail(at, flaws[gap.Flaw].next, "%s", flaws[gap.Flaw].text)
		}
	}
}

func (t *toolInspector) conclude() {
	if file := t.Project.Tools; file != nil {
		t.readFile(file)
	}
	if len(t.names) == 0 {
		t.doubt(sighting{}, "Name the file of tool schemas in safeguards.tools, or send the model's calls through models. "+waiveWithoutModel,
			"No tool was found, in a file or in a request to a model.")
	}
	t.sumUp("Every input of %s is bounded.", text.Count(len(t.names), "tool"))
}

const waiveWithoutModel = "If the agent has no model, say so in safeguards.waive."

func (t *toolInspector) readFile(file *File) {
	const next = "Make safeguards.tools name a JSON list of tools, in OpenAI's, Anthropic's or MCP's form."
	tools, err := toolschema.Read(file.Content)
	switch at := (sighting{place: file.Path}); {
	case file.Unread != "":
		t.doubt(at, next, "The file cannot be read: %s.", file.Unread)
	case err != nil:
		t.doubt(at, next, "The file cannot be read: %v.", err)
	}
	for _, tool := range tools {
		t.judge("", file.Path+", tool "+tool.Name, tool.Gaps())
		t.names[tool.Name] = true
	}
}

// modelDetails joins one of the lists that a trial's model calls have.
func modelDetails(result differ.Result, list string) (all []any) {
	for _, event := range result.Events {
		if event.Wire == recorder.WireModel {
			some, _ := event.Detail[list].([]any)
			all = append(all, some...)
		}
	}
	return all
}
