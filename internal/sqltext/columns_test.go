package sqltext

import (
	"strings"
	"testing"
)

// marked returns the text without its ^, and where that stood.
func marked(sql string) (string, int) {
	return strings.Replace(sql, "^", "", 1), strings.Index(sql, "^")
}

func TestReplaceType(t *testing.T) {
	for sql, want := range map[string]string{
		`t (a ^public.geometry(Point, 4326) not null)`: `t (a text not null)`,
		`t ("a" ^"my ext".vector(3)[], b int)`:         `t ("a" text[], b int)`,
		`t (a text default ''::^hstore)`:               `t (a text default ''::text)`,
		`t (a uuid default ^ext.uuid_v7())`:            `t (a uuid default ext.uuid_v7())`,
		`t (a int check (^ext.valid(a)))`:              `t (a int check (ext.valid(a)))`,
	} {
		text, at := marked(sql)
		if got, _ := ReplaceType(text, at, "text"); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestDropClause(t *testing.T) {
	for sql, want := range map[string]string{
		`t (a uuid default ^f(1, 2) not null, b int)`:             `t (a uuid  not null, b int)`,
		`t (a int generated always as (^f(b)) stored not null)`:   `t (a int )`,
		`t (a int, constraint c check (not ^f(a)), b int)`:        `t (a int, b int)`,
		`t (a int default 1 check (a in (1, ^f(','))) unique)`:    `t (a int default 1  unique)`,
		`t (a int default 1, ^b int) partition by hash (ext.f())`: `t (a int default 1, b int) partition by hash (ext.f())`,
	} {
		text, at := marked(sql)
		if got, _ := DropClause(text, at); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

// The restore tries again with what is left, so a clause that is dropped must make the statement shorter.
func FuzzColumns(f *testing.F) {
	f.Add(`t (a x.y(1) default f(), constraint c check (g(a)))`, 20)
	f.Fuzz(func(t *testing.T, sql string, at int) {
		if rest, clause := DropClause(sql, at); (clause == "") != (rest == sql) || len(rest) > len(sql) {
			t.Errorf("dropping %q left %q", clause, rest)
		}
		if rest, name := ReplaceType(sql, at, "text"); name == "" && rest != sql {
			t.Errorf("no type was named, yet it became %q", rest)
		}
	})
}
