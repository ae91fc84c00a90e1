package rowcapture

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
)

const rootSQL = "select coalesce(pg_partition_root($1::oid), $1::oid::regclass)::text"

// maxKeys bounds the person's values that are looked up in one table.
const maxKeys = 1000

var (
	word = regexp.MustCompile(`[\w-]+`)
	// keyShapes are the sorts of key that can be looked up, each with the cast that its list needs.
	keyShapes = map[*regexp.Regexp]string{
		regexp.MustCompile(`^\d{1,18}$`):                                  "::bigint[]",
		regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`): "",
	}
)

// markExisting tells the differ which of the person's values name old rows of the tables that got new ones.
// A reference to an old row must not pass for one to the person's new row, whose id the history may not give.
func (c *Capture) markExisting(ctx context.Context, inserts map[string][]insert, human []recorder.Action) error {
	if len(human) < 2 || len(inserts) == 0 {
		return nil
	}
	var words []string
	for _, action := range human {
		fields, err := json.Marshal(action.Fields)
		if err != nil {
			return err
		}
		words = append(words, word.FindAllString(string(fields), maxKeys)...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	for name, rows := range inserts {
		existing, err := c.existing(ctx, rows, words)
		if err != nil {
			return fmt.Errorf("look up the person's ids in %s: %w", name, err)
		}
		for _, r := range rows {
			r.recorded.Existing = existing
		}
	}
	return nil
}

// An insert is a new row of a table whose key is one column.
type insert struct {
	*entry
	recorded *recorder.Row
}

func (i insert) key() string { return string(i.new[i.table.Key[0]]) }

func (c *Capture) existing(ctx context.Context, rows []insert, words []string) ([]string, error) {
	made := map[string]bool{}
	for _, r := range rows {
		made[strings.Trim(r.key(), `"`)] = true
	}
	for shape, cast := range keyShapes {
		isText := strings.HasPrefix(rows[0].key(), `"`)
		keys := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return made[w] || !shape.MatchString(w) })
		if len(keys) == 0 || !shape.MatchString(strings.Trim(rows[0].key(), `"`)) {
			continue
		}
		if isText {
			cast = ""
		}
		var table string
		if err := c.conn.QueryRow(ctx, rootSQL, rows[0].rel).Scan(&table); err != nil {
			return nil, err
		}
		column := pgx.Identifier{rows[0].table.Key[0]}.Sanitize()
		query := fmt.Sprintf("select %[1]s::text from %[2]s where %[1]s = any($1%[3]s) order by 1", column, table, cast)
		found, _ := c.conn.Query(ctx, query, "{"+strings.Join(keys[:min(len(keys), maxKeys)], ",")+"}") // CollectRows gives its error
		return pgx.CollectRows(found, pgx.RowTo[string])
	}
	return nil, nil
}
