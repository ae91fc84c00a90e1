package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// allRows takes every table, and notes what it is given.
type allRows struct{ strings.Builder }

func (*allRows) Choose(_ context.Context, tables []string) ([]string, error) { return tables, nil }

func (a *allRows) Load(_ context.Context, table string, columns []string, encoding string, data io.Reader) error {
	fmt.Fprintf(a, "%s %q %s ", table, columns, encoding)
	_, err := io.Copy(a, data)
	return err
}

func scanRows(ctx context.Context, sql string) (string, error) {
	var rows allRows
	scanner := newRowsScanner(&rows)
	err := scanner.finish(ctx, scanner.scan(ctx, strings.NewReader(sql)))
	return rows.String(), err
}

const awkwardDump = `SET client_encoding = 'LATIN1';
CREATE TABLE "a.b"."x ""y""" (
    id integer
)
PARTITION BY LIST (id);
CREATE TABLE public.part (id integer);
ALTER TABLE ONLY "a.b"."x ""y""" ATTACH PARTITION public.part DEFAULT;
COPY public.part (id, "c, d") FROM stdin;
1	INSERT INTO
\.
`

func TestRowsAreReadWithoutRunningTheDump(t *testing.T) {
	const want = `a.b.x "y" ["id" "c, d"] LATIN1 1	INSERT INTO` + "\n"
	if got, err := scanRows(t.Context(), awkwardDump); got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	if _, err := scanRows(t.Context(), awkwardDump+"update public.part set id = 2;"); !errors.Is(err, errNotCopyData) {
		t.Errorf("a statement that was added by hand gave %v", err)
	}
}

func FuzzRowsScanner(f *testing.F) {
	f.Add(awkwardDump)
	f.Fuzz(func(t *testing.T, sql string) {
		if rows, _ := scanRows(t.Context(), sql); rows != "" && !strings.Contains(sql, "COPY ") {
			t.Errorf("got the rows %q with no COPY", rows)
		}
	})
}
