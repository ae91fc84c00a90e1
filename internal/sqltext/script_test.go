package sqltext

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// steps describes each statement as "line: SQL", then "(meta)" or its data.
func steps(text string) ([]string, error) {
	script := NewScript(iotest.HalfReader(strings.NewReader(text)))
	var steps []string
	for {
		s, err := script.Next()
		if errors.Is(err, io.EOF) {
			return steps, nil
		}
		if err != nil {
			return steps, err
		}
		step := fmt.Sprintf("%d: %s", s.Line, s.SQL)
		if s.Meta {
			step += " (meta)"
		}
		if s.Copy != nil {
			data, err := io.ReadAll(s.Copy)
			if err != nil {
				return steps, err
			}
			step += " <" + string(data) + ">"
		}
		steps = append(steps, step)
	}
}

var scripts = []struct {
	reason, text string
	want         []string
}{
	{"comments, a BOM and empty statements are dropped", "\ufeff-- a;\r\n;/* b; */ select 1;\r\nselect 2\r\n",
		[]string{"2: select 1;", "3: select 2"}},
	{"quotes hide semicolons over many lines", "select ';\n', $x$;\n$$;\n$x$, \";\";\nselect 2;",
		[]string{"1: select ';\n', $x$;\n$$;\n$x$, \";\";", "5: select 2;"}},
	{"a rule's actions are in parentheses", "create rule r as on insert to t do (select 1; select 2);",
		[]string{"1: create rule r as on insert to t do (select 1; select 2);"}},
	{"CASE ends before the block does", "create procedure p() begin atomic select case when a then t.end end; end; begin; end;",
		[]string{"1: create procedure p() begin atomic select case when a then t.end end; end;", "1: begin;", "1: end;"}},
	{"backslash lines are for psql", "\\restrict a'b\r\nselect 1;\n\\connect x",
		[]string{`1: \restrict a'b (meta)`, "2: select 1;", `3: \connect x (meta)`}},
	{"COPY data is not SQL", "COPY t (a) FROM stdin;\n';\n\\.x\n\\.\r\nselect 1;",
		[]string{"1: COPY t (a) FROM stdin; <';\n\\.x\n>", "5: select 1;"}},
	{"data may have been read ahead",
		"copy /* a long comment that is longer than the rest\n*/ t from stdin; select 1;\n1\n\\.\nselect 2",
		[]string{"1: copy /* a long comment that is longer than the rest\n*/ t from stdin; <1\n>", "2: select 1;", "5: select 2"}},
	{"only a whole line ends the data", "copy t from stdin;\n" + strings.Repeat("x", 64<<10) + "\\.\n\\.\n",
		[]string{"1: copy t from stdin; <" + strings.Repeat("x", 64<<10) + "\\.\n>"}},
	{"a table named stdin brings no data", "copy (select from stdin) to stdout;",
		[]string{"1: copy (select from stdin) to stdout;"}},
	{"old dumps escape with backslashes", "SET standard_conforming_strings = off;\nselect '\\';';",
		[]string{"1: SET standard_conforming_strings = off;", `2: select '\';';`}},
}

func TestScript(t *testing.T) {
	for _, c := range scripts {
		got, err := steps(c.text)
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: error %v\n%s", c.reason, err, diff)
		}
	}
}

func TestScriptThatWasCutShort(t *testing.T) {
	for text, want := range map[string]string{
		"select 1;\nselect 'a\nb":      "line 2: the string",
		"select $$a":                   "line 1: the string",
		"/* /* */":                     "line 1: the comment",
		"\ncopy t from stdin;\n1\n2\n": "line 2: the data of this COPY",
		"copy t from stdin":            "line 1: the data of this COPY",
	} {
		if _, err := steps(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s…", text, err, want)
		}
	}
}

func TestScriptSkipsUnreadData(t *testing.T) {
	script := NewScript(strings.NewReader("copy t from stdin;\n1\n\\.\nselect 1"))
	if _, err := script.Next(); err != nil {
		t.Fatal(err)
	}
	if s, err := script.Next(); err != nil || s.SQL != "select 1" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestScriptRestoresARealDump(t *testing.T) {
	source := pgtest.New(t, `
		create table "a;b" (note text default ';');
		insert into "a;b" values ('\.'), (E'two\nlines; ''quoted'''), (null);
		create function f(n int) returns int begin atomic select 1; select case when n > 0 then 1 else 2 end; end;
		create function g() returns text language plpgsql as $g$ begin return $$;$$; end $g$;
		create rule r as on delete to "a;b" do instead (select 1; select 2);`)
	dump, err := source.Server.Tool(t.Context(), "pg_dump", "--dbname", source.Name).Output()
	if err != nil {
		t.Fatal(err)
	}
	target := pgtest.New(t)
	script := NewScript(strings.NewReader(string(dump)))
	for s, err := script.Next(); !errors.Is(err, io.EOF); s, err = script.Next() {
		switch {
		case err != nil || s.Meta:
		case s.Copy != nil:
			_, err = target.Conn.PgConn().CopyFrom(t.Context(), s.Copy, s.SQL)
		default: // the extended protocol refuses more than one statement
			err = target.Conn.PgConn().ExecParams(t.Context(), s.SQL, nil, nil, nil, nil).Read().Err
		}
		if err != nil {
			t.Fatalf("line %d: %v", s.Line, err)
		}
	}
	const content = `select json_agg(note)::text || public.f(0) || public.g() from public."a;b"`
	if got, want := pgtest.Value[string](t, target.Conn, content), pgtest.Value[string](t, source.Conn, content); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzScriptMakesNothingUp(f *testing.F) {
	for _, c := range scripts {
		f.Add(c.text[:min(len(c.text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		script, total := NewScript(strings.NewReader(text)), 0
		for s, err := script.Next(); err == nil; s, err = script.Next() {
			if total += len(s.SQL); total > len(text) || s.Line < 1 || s.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("%+v is not in the input", s)
			}
		}
	})
}
