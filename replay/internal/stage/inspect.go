package stage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/stage/history"
)

// warnOfLaterRows needs the template as it is at the newest case.
func (t *Template) warnOfLaterRows(ctx context.Context, conn *pgx.Conn) error {
	var moments []time.Time
	for _, c := range t.History.Cases {
		moments = append(moments, c.At)
	}
	return t.cursor.WarnOfLaterRows(ctx, conn, t.role.readable(), moments)
}

// Inspect stages a case for no agent, and says why it could not be replayed faithfully.
func (s *Stage) Inspect(ctx context.Context, c *history.Case) ([]recorder.Problem, error) {
	scene, err := s.Open(ctx, c, tap.Take{Number: 1})
	if err != nil {
		return nil, err
	}
	return scene.Problems, scene.Close(ctx)
}

// Ungranted warns of each kind of row change that people made and that the agent's role may not.
func (t *Template) Ungranted() (warnings []string) {
	for _, source := range t.History.Sources {
		table, verb, _ := history.RowKind(t.tables, source.Config.Kind) // checked when the history was read
		// A function could make the change on the role's behalf.
		if table != nil && len(t.config.Role.Execute) == 0 && !slices.Contains(t.tables.Beneath(t.role.granted[verb]...), table) {
			warnings = append(warnings, fmt.Sprintf("%s: the role may not %s %s, so the agent cannot do what people did. List it under role.%[2]s.",
				source.Query.Place.Path, verb, table.Name()))
		}
	}
	return warnings
}
