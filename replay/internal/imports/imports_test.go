package imports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

type settings = config.Import

func write(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// read gives the header and the rows as lines of a|b|c, and the warnings.
func read(s settings) (table, warnings string, err error) {
	f, err := Open("t", s)
	if err != nil {
		return "", "", err
	}
	table = strings.Join(f.names(), "|")
	err = f.rows("UTC", func(values []string) error {
		table += "\n" + strings.Join(values, "|")
		return nil
	})
	return table, strings.Join(f.warnings, "\n"), err
}

const (
	clean     = "Id,Name,Solved at,Refund\n00123,Zoë,2026-03-14 09:12:00,47.00\n124,\"Lee, Ann\",2026-04-03 17:45:00,1234.50\n"
	cleanRows = "id|name|solved_at|refund\n00123|Zoë|2026-03-14T08:12:00Z|47.00\n124|Lee, Ann|2026-04-03T15:45:00Z|1234.50"
	first     = `{"id":"00123","name":"Zo\u00eb","solvedAt":"2026-03-14T08:12:00Z","refund":47.00}`
	second    = `{"refund":"1234.50","id":124,"name":"Lee, Ann","solvedAt":1775231100}`
)

func helpdesk(path string) settings {
	return settings{File: path, Timezone: "Europe/Amsterdam", Types: map[string]string{"solved_at": "time", "refund": "decimal"}}
}

func savings() map[string]string {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",\"", "\t\"", ", ", ", ", ",", "\t"))
	return map[string]string{
		"clean":               clean,
		"BOM and CRLF":        "\ufeff" + with("\n", "\r\n"),
		"CR":                  with("\n", "\r"),
		"UTF-16 with tabs":    utf16,
		"Windows-1252":        with("ë", "\xeb"),
		"decomposed accents":  with("ë", "e\u0308"),
		"decimal commas":      with(", ", ", ", ",", ";", "47.00", "47,00", "1234.50", "1.234,50"),
		"sep line":            "sep=|\n" + with(", ", ", ", ",", "|"),
		"currency":            with("47.00", "€ 47.00", "1234.50", `"1,234.50 EUR"`),
		"title, empty rows":   "Tickets, spring\n\n" + with("\n124", "\n,,-,-\n  \n124") + ",,,\n",
		"header case, spaces": with("Solved at", " SOLVED AT ", ",\"", ", \""),
		"joined exports":      with("\n124", "\n\ufeffId,Name,Solved at,Refund\n124"),
		"totals":              clean + "Total,,,1281.50\n",
		"Markdown fence":      "```csv\n" + clean + "```\n",
		"empty margin":        "," + with("\n0", "\n,0", "\n1", "\n,1"),
		"guarded zeros":       with("00123", `="00123"`),
		"day first":           with("2026-03-14", "14/03/2026", "2026-04-03", "03/04/2026"),
		"month first":         with("2026-03-14 09:12:00", "3/14/26 9:12 AM", "2026-04-03 17:45:00", "4/3/26 5:45 PM"),
		"month names":         with("2026-03-14 09:12:00", `"Sat, 14 Mar 2026 09:12:00 +0100"`, "2026-04-03 17:45:00", `"April 3, 2026 at 17:45 CEST"`),
		"serial dates":        with("2026-03-14 09:12:00", "46095.383333333", "2026-04-03 17:45:00", "46115.739583333"),
		"JSON":                "[\n" + first + ",\n" + second + "]",
		"an API's reply":      `{"data":{"tickets":[` + first + "," + second + `]},"errors":[]}`,
		"JSON Lines":          first + "\r\n\r\n" + second + "\n",
	}
}

func TestEverySavingGivesTheSameRows(t *testing.T) {
	for name, content := range savings() {
		if got, _, err := read(helpdesk(write(t, "export", content))); err != nil || got != cleanRows {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}

func TestDoubtNamesTheSettingThatSettlesIt(t *testing.T) {
	for _, test := range []struct {
		content, kind string
		message       []string
		settled       settings
		want          string
	}{
		{"id,v\n1,03/04/2026\n", "date", []string{"t.csv:2: column 2 (v)", "date_order"}, settings{DateOrder: "mdy"}, "1|2026-03-04"},
		{"id,v\n1,13/04/2026\n2,04/13/2026\n3,03/04/2026\n", "date", []string{":4:", "date_order"},
			settings{DateOrder: "dmy", SkipLines: []int{2, 3}}, "3|2026-04-03"},
		{"id,v\n1,2026-10-25 02:30\n", "time", []string{"twice", "repeated_time"}, settings{RepeatedTime: "later"}, "1|2026-10-25T01:30:00Z"},
		{"id,v\n1,2026-10-25 02:30\n", "time", []string{"twice"}, settings{RepeatedTime: "earlier"}, "1|2026-10-25T00:30:00Z"},
		{"id,v\n1,2026-03-29 02:30\n", "time", []string{"never came", "timezone"}, settings{Timezone: "UTC"}, "1|2026-03-29T02:30:00Z"},
		{"id,v\n1,2026-01-05 10:00 EST\n", "time", []string{"EST", "timezone"}, settings{Timezone: "America/New_York"}, "1|2026-01-05T15:00:00Z"},
		{"id;v\n1;1.234\n", "decimal", []string{"1.234 or 1234", "decimal_mark"}, settings{DecimalMark: "comma"}, "1|1234"},
		{"id;v\n1;1,000\n", "integer", []string{"decimal_mark"}, settings{DecimalMark: "point"}, "1|1000"},
		{"id,v\n1,#REF!\n", "decimal", []string{"not a number", "nulls"}, settings{Nulls: []string{"#REF!"}}, "1|"},
		{"id,v\n1,\xcf\xf0\xe8\xe2\xe5\xf2\n", "text", []string{":2:", "encoding"}, settings{Encoding: "windows-1251"}, "1|Привет"},
		{`{"tickets":[{"id":1,"v":"a"}],"users":[{"id":2}]}`, "text", []string{`"tickets", "users"`}, settings{Records: "tickets"}, "1|a"},
		{"id:v\n1:a\n", "text", []string{"separator"}, settings{Separator: ":"}, "1|a"},
	} {
		s := settings{File: write(t, "t.csv", test.content), Timezone: "Europe/Amsterdam", Types: map[string]string{"v": test.kind}}
		_, _, err := read(s)
		wantError(t, err, test.message...)
		settled := test.settled
		settled.File, settled.Types = s.File, s.Types
		if settled.Timezone == "" {
			settled.Timezone = s.Timezone
		}
		if got, _, err := read(settled); err != nil || got != "id|v\n"+test.want {
			t.Errorf("%q, once settled: %v\n%s", test.content, err, got)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestBrokenFilesAreRefusedAtTheirPlace(t *testing.T) {
	for content, want := range map[string]string{
		"":                                  "is empty",
		"a,b\n1,\"open\n2,x\n":              "t:2: column 2: a quote opens",
		"a,b\n1,\"x\"y\n":                   "t:2: column 2: text follows",
		"a,b\n\"1\n\",x\n2,47,00\n3,x\n":    "t:4: column 3: the row has a value",
		"1,2026-01-01\n2,2026-01-02\n":      "header_line",
		"Who,,What\nid,name,v\n1,a,2\n":     "either this line or line 2",
		"\ufeffa,b\n1,Zo\xeb\n":             "t:2: the text is not in UTF-8",
		"<!doctype html>":                   "HTML",
		"PK\x03\x04 cut":                    "not a whole xlsx",
		"{\"a\":1}\n{\"a\":2,}\n":           "t:2: column",
		"[{\"a\":1},\n{\"a\":":              "t:2: the JSON ends",
		"[{\"a\":1}":                        "t:1:",
		`{"a":1,"a":2}`:                     "twice",
		`{"a":` + nested(20_000) + `}`:      "200 deep",
		`{"a":` + nested(201) + `}`:         "200 deep",
		strings.Repeat("a,", 1601) + "b\n,": "1,600 columns",
	} {
		_, _, err := read(settings{File: write(t, "t", content)})
		wantError(t, err, want)
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"47,00": "47.00", "(5.25)": "-5.25", "5.25-": "-5.25", "−5,25 €": "-5.25", "-$5": "-5", "1\u202f234,5": "1234.5", "1'234.50": "1234.50",
		"12,34,567.80": "1234567.80", "0,125": "0.125", "4.7e1": "47", "47,-": "47", "1.234.567": "1234567", "R$ 9,90": "9.90", "1 234": "1234",
		"12,34,56": "", "ABC 12": "", "5%": "", "1.2.3": "", "--5": "", "12 34": "",
	} {
		if got, _ := parseNumber(text, "", false, false); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTableKeepsTwinColumnsAndOddText(t *testing.T) {
	const content = "Id,Comment,Comment,Created (America/New_York),N,Ok,Tags\n" +
		"00123,5\" nail,\"a\\b\t\r\n\"\"c\"\"\",2026-01-05 10:00,\"1,200\",YES,[1]\n1.23457E+16,\\N,,,,,\n"
	types := map[string]string{"created_america_new_york": "time", "N": "integer", "ok": "boolean", "tags": "json"}
	f, err := Open("t", settings{File: write(t, "t.csv", content), Types: types})
	if err != nil {
		t.Fatal(err)
	}
	db := pgtest.New(t, "set timezone = 'UTC'")
	tx, err := db.Conn.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	warnings, err := f.Load(t.Context(), tx, "UTC")
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "t.csv:4: column id has a long number") {
		t.Fatalf("got %v and the warnings %q", err, warnings)
	}
	const want = `{"id":"00123","comment":"5\" nail","comment_2":"a\\b\t\n\"c\"","created_america_new_york":"2026-01-05T15:00:00+00:00",` +
		`"n":1200,"ok":true,"tags":[1]}{"id":"1.23457E+16","comment":"\\N","comment_2":null,"created_america_new_york":null,"n":null,"ok":null,"tags":null}`
	if got := pgtest.Value[string](t, db.Conn, "select string_agg(to_json(t)::text, '') from imports.t"); got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func FuzzAFileGivesStorableRowsOrAnErrorThatNamesIt(f *testing.F) {
	for _, content := range savings() {
		f.Add([]byte(content))
	}
	f.Add([]byte(workbookOf(f, "", ticketRows)))
	f.Fuzz(func(t *testing.T, content []byte) {
		s := helpdesk(write(t, "export", string(content)))
		for _, s := range []settings{s, {File: s.File}} {
			table, _, err := read(s)
			if err != nil {
				wantError(t, err, "imports.t: "+s.File)
			} else if strings.ToValidUTF8(table, "") != table || strings.Contains(table, "\x00") {
				t.Errorf("Postgres would refuse %q", table)
			}
		}
	})
}

func BenchmarkHundredThousandRows(b *testing.B) {
	header, rows, _ := strings.Cut(clean, "\n")
	s := helpdesk(write(b, "t.csv", header+"\n"+strings.Repeat(rows, 50_000)))
	for b.Loop() {
		f, err := Open("t", s)
		if err == nil {
			err = f.rows("UTC", func([]string) error { return nil })
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
