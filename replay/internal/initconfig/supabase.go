package initconfig

import (
	"slices"
	"strings"
)

// supabaseSchemas are those that Supabase's services and its default extensions keep for themselves.
var supabaseSchemas = strings.Fields(`auth storage realtime _realtime vault extensions graphql graphql_public pgsodium pgbouncer
	net cron pgmq supabase_functions supabase_migrations _analytics _supavisor`)

// findSupabase sets Supabase's own tables apart. Elsewhere a schema named auth or storage is the application's.
func (d *draft) findSupabase() {
	i := slices.IndexFunc(d.tables, func(t *table) bool { return t.Name() == "auth.users" })
	if i < 0 || !d.hasAuthUID && !d.tables[i].has("raw_user_meta_data") {
		return
	}
	d.note("Supabase", d.tables[i])
	for _, t := range d.tables {
		if slices.Contains(supabaseSchemas, t.Schema) && !t.ofExtension && !slices.Contains(d.trails, t) {
			d.platform = append(d.platform, t)
		}
	}
}
