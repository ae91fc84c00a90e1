package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	manualPage = "../../../docs/reference/config.md"
	schemaFile = "../../../docs/config.schema.json"
)

type object = map[string]any

// The editors' schema is made from the structs, the manual's words and the validator's choices, so it cannot drift from them.
func TestSchemaAndManualHaveEveryKey(t *testing.T) {
	manual, err := os.ReadFile(manualPage)
	if err != nil {
		t.Fatal(err)
	}
	w := schemaWriter{t: t, unused: map[string]string{}}
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\| (.+) \\|$").FindAllStringSubmatch(string(manual), -1) {
		w.unused[row[1]] = row[2]
	}
	schema := w.describe(reflect.TypeFor[Config](), "")
	for key := range w.unused {
		t.Errorf("the manual has the key %s, and the config does not", key)
	}
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "replaydiff.yaml"
	schema["$comment"] = "Made by go test ./replay/internal/config -update"

	made, err := json.MarshalIndent(schema, "", "  ")
	if *update && err == nil {
		err = os.WriteFile(schemaFile, append(made, '\n'), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	kept, _ := os.ReadFile(schemaFile)
	if diff := cmp.Diff(strings.TrimSpace(string(kept)), string(made)); diff != "" {
		t.Errorf("%s is out of date; run this test with -update:\n%s", schemaFile, diff)
	}
}

type schemaWriter struct {
	t *testing.T
	// unused holds the manual's words on each key that has not come up yet.
	unused map[string]string
}

func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[Query]() && t != reflect.TypeFor[Grant]()
}

func (w schemaWriter) describe(t reflect.Type, path string) object {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return w.describe(t.Elem(), path)
	case path == "app.NAME.role":
		defer delete(w.unused, path)
		return object{"description": w.unused[path], "allOf": []object{{"$ref": "#/properties/role"}}}
	case isSection(t):
		properties := object{}
		_, fields := (&decoder{sections: defaults().Services}).keysOf(t, spot{path: path})
		for key, field := range fields {
			properties[key] = w.describe(field.Type, strings.TrimPrefix(path+"."+key, "."))
		}
		var others any = false
		if named, ok := inlineMap(t); ok {
			others = w.describe(named.Type.Elem(), path+".NAME")
		}
		return object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": others}
	case kind == reflect.Map && isSection(t.Elem()):
		return object{"type": []string{"object", "null"}, "additionalProperties": w.describe(t.Elem(), path+".NAME")}
	case kind == reflect.Slice && isSection(t.Elem()):
		return object{"type": []string{"array", "null"}, "items": w.describe(t.Elem(), path+"[]")}
	}
	schema := w.value(t, path)
	if schema["description"] = w.unused[path]; w.unused[path] == "" {
		w.t.Errorf("the manual lacks the key %s", path)
	}
	delete(w.unused, path)
	return schema
}

func (w schemaWriter) value(t reflect.Type, path string) object {
	orVariable := func(schema object) object {
		return object{"anyOf": []object{schema, {"type": "string", "pattern": `\$\{`}}}
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[Names]():
		return object{"type": []string{"string", "array"}, "items": object{"type": "string"}}
	case kind == reflect.Struct, t == reflect.TypeFor[time.Duration]():
		return object{"type": "string"}
	case kind == reflect.Map:
		return object{"type": []string{"object", "null"}, "additionalProperties": w.value(t.Elem(), path+".NAME")}
	case kind == reflect.Slice:
		return object{"type": []string{"array", "null"}, "items": w.value(t.Elem(), path+"[]")}
	case kind == reflect.Bool:
		return orVariable(object{"type": "boolean"})
	case kind == reflect.Int, kind == reflect.Int64:
		return orVariable(object{"type": "integer"})
	case kind == reflect.Float64:
		return object{"type": []string{"number", "string"}} // a tolerance, which may be a length of time
	case kind == reflect.Interface:
		return object{}
	}
	if choices := w.choices(path); choices != nil {
		return orVariable(object{"enum": choices})
	}
	return object{"type": []string{"string", "number", "boolean", "null"}} // text keeps its spelling, whatever YAML makes of it
}

// choices asks the validator what it would take in the place of a bad value.
func (w schemaWriter) choices(path string) (choices []any) {
	text, keys := "bogus", strings.Split(strings.ReplaceAll(path, "[]", ""), ".")
	for i := range keys {
		text = fmt.Sprintf("{%s: %s}", keys[len(keys)-1-i], text)
	}
	file := filepath.Join(w.t.TempDir(), "replaydiff.yaml")
	text = "version: 1\ncases: {query: q}\nhuman: [{query: q}]\n" + strings.NewReplacer("NAME", "a.b").Replace(text[1:len(text)-1])
	if strings.HasPrefix(path, "imports.") {
		text = strings.Replace(text, "a.b: {", "a: {file: f, ", 1)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
	_, err := Load(file)
	if offer := regexp.MustCompile(`"bogus" is not supported.\nWrite (.+)`).FindStringSubmatch(fmt.Sprint(err)); offer != nil {
		for choice := range strings.SplitSeq(strings.Replace(offer[1], " or ", ", ", 1), ", ") {
			if choices = append(choices, choice); choice == "null" {
				choices = append(choices, nil)
			}
		}
	}
	return choices
}

func TestSchemaTakesRealConfigsAndNotATypo(t *testing.T) {
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(read(schemaFile), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, project := range []string{"fixtures/examples/node", "fixtures/examples/python", "replay/testdata/library"} {
		var config object
		if err := yaml.Unmarshal(read("../../../"+project+"/replaydiff.yaml"), &config); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(config); err != nil {
			t.Errorf("%s: %v", project, err)
		}
		if config["agent"].(object)["sandbox"] = "requierd"; resolved.Validate(config) == nil {
			t.Errorf("%s: a misspelt value passed", project)
		}
	}
}
