package grants

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// A parser has Postgres parse and rewrite statements as the agent's role. It connects when it is first used.
type parser struct {
	login            *pgx.ConnConfig
	role, searchPath string

	conn  *pgconn.PgConn
	trees strings.Builder
}

// rewrite returns a statement's query trees, or "" if Postgres refuses it. Nothing is planned or run.
func (p *parser) rewrite(ctx context.Context, sql string, types []uint32) (string, error) {
	if p.conn == nil {
		if err := p.connect(ctx); err != nil {
			return "", err
		}
	}
	p.trees.Reset()
	_, err := p.conn.Prepare(ctx, "", sql, types)
	if query.Refusal(err) != nil {
		return "", nil //nolint:nilerr // the caller then reads the statement as text
	}
	return p.trees.String(), err
}

func (p *parser) connect(ctx context.Context) (err error) {
	config := p.login.Config.Copy()
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { p.trees.WriteString(notice.Detail + "\n") }
	// The trees come to us, and stay out of the server's log.
	config.RuntimeParams["log_min_messages"], config.RuntimeParams["client_min_messages"] = "panic", "log"
	config.RuntimeParams["debug_print_rewritten"], config.RuntimeParams["debug_pretty_print"] = "on", "off"
	config.RuntimeParams["lock_timeout"] = "2s"
	if p.searchPath != "" {
		config.RuntimeParams["search_path"] = p.searchPath
	}
	if p.conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return err
	}
	return p.conn.Exec(ctx, "set role "+pgx.Identifier{p.role}.Sanitize()).Close()
}

func (p *parser) close(ctx context.Context) {
	if p.conn != nil {
		_ = p.conn.Close(ctx) // it changed nothing
	}
}
