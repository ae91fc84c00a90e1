package snapshot

import (
	"context"
	"slices"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// CheckFit finds, without changing the server, the version or the extensions that it lacks.
func (o *Origin) CheckFit(ctx context.Context, server *pgserver.Server) error {
	admin, err := server.Connect(ctx, "postgres")
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	return o.content.check(ctx, &cluster{server: server, admin: admin})
}

// CheckCluster refuses the source's own cluster, under whatever address. A dump does not say which that was.
func (o *Origin) CheckCluster(ctx context.Context, identifier int64) error {
	source, isLive := o.content.(*live)
	if !isLive {
		return nil
	}
	conn, err := source.address.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var own int64
	err = Read(ctx, conn, func() error {
		return conn.QueryRow(ctx, "select system_identifier from pg_catalog.pg_control_system()").Scan(&own)
	})
	if err != nil {
		return usererr.New("cannot tell the source's cluster from the one in postgres.url: %w", err).At("source.url").
			Fix("Let the login run pg_control_system(), or use another provider")
	}
	if own == identifier {
		return usererr.New("this is the source's own cluster, or a physical copy of it (the system identifier is the same)").At("postgres.url").
			Fix("Name a scratch cluster made with initdb")
	}
	return nil
}

// checkNotTaken keeps a role of a shared server from standing in for the source's: it may see other rows, and is not ours to change.
func (c *cluster) checkNotTaken(name string) error {
	if !c.server.HadRole(name) {
		return nil
	}
	return usererr.New("the server in postgres.url has a role %s already, and the copy needs that name", name).
		Fix("Drop the role there, or use a cluster that has none of the source's roles")
}

// checkSparesRoles refuses a statement that could change a shared server's own roles, or make one that we would not remove.
func (c *cluster) checkSparesRoles(s statement) error {
	const remedy = "Use plain CREATE ROLE and GRANT statements, on roles that the server in postgres.url lacks, or another provider"
	switch {
	case !c.server.Shared():
		return nil
	case s.is("DO") && s.needsSuperuser(), s.is("COMMENT ON ROLE"):
		return usererr.New("this statement could leave a role behind on a shared server").Fix(remedy)
	case s.is("GRANT", "REVOKE") && !s.has("ON"), s.has("ON PARAMETER"), s.has("ON TABLESPACE"),
		s.is("CREATE ROLE", "CREATE USER", "CREATE GROUP", "ALTER GROUP", "DROP GROUP", "DROP OWNED"):
		if i := slices.IndexFunc(s.words, func(word string) bool { return c.server.HadRole(unquote(word)) }); i >= 0 {
			return usererr.New("this statement would change %s, one of the server's own roles", unquote(s.words[i])).Fix(remedy)
		}
	}
	return nil
}
