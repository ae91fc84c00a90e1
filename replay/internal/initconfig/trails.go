package initconfig

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A library keeps an audit trail in a table that is known by its columns.
type library struct {
	name, recipe, columns string
	// model is SQL for the name of the changed row's model, where the trail has that instead of a table's.
	model string
}

var libraries = []library{
	{name: "supa_audit", recipe: "supa_audit.sql", columns: "id ts op table_schema table_name record old_record"},
	{name: "91plus trigger", recipe: "91plus.sql", columns: "event_id schema_name table_name action_tstamp_clk action row_data changed_fields"},
	{name: "PaperTrail", recipe: "paper_trail.sql", columns: "id item_type item_id event object created_at", model: "item_type"},
	{name: "audited", recipe: "audited.sql", columns: "id auditable_type auditable_id action audited_changes created_at", model: "auditable_type"},
	{name: "Laravel Auditing", recipe: "laravel.sql", columns: "id auditable_type auditable_id event old_values created_at", model: "auditable_type"},
	{name: "django-auditlog", recipe: "auditlog.sql", columns: "id content_type_id object_pk action changes timestamp", model: djangoModel},
	{name: "django-simple-history", recipe: "simple_history.sql", columns: "history_id history_date history_type"},
}

const djangoModel = "c.app_label || '_' || c.model"

// A trail fills a recipe for a whole audit table. Its fields are SQL.
type trail struct {
	Trail, Model string
	// Diff says that the table has PaperTrail's optional object_changes.
	Diff bool
	// Apart are the models that get a query of their own.
	Models, Apart []model
}

// A model fills a recipe for one table. Its fields are SQL: Name and Table are strings, the others names.
type model struct{ Name, Table, Trail, Live, Key string }

func newModel(name string, audit, live *table) model {
	return model{Name: literal(name), Table: literal(live.Name()), Trail: audit.sql(), Live: live.sql(), Key: live.schema.identifier(live.key())}
}

func (d *draft) findTrails(ctx context.Context, conn *pgx.Conn) error {
	for _, t := range d.tables {
		i := slices.IndexFunc(libraries, func(l library) bool { return t.has(strings.Fields(l.columns)...) })
		if i < 0 {
			continue
		}
		l := libraries[i]
		d.trails = append(d.trails, t)
		d.note("History ("+l.name+")", t)
		if l.recipe == "simple_history.sql" {
			d.addHistoricalTable(l, t)
			continue
		}
		names, err := modelNames(ctx, conn, l, t)
		if err != nil {
			return err
		}
		d.addTrail(l, t, names)
	}
	return nil
}

// modelNames reads the models of the newest audit rows.
func modelNames(ctx context.Context, conn *pgx.Conn, l library, t *table) ([]string, error) {
	if l.model == "" {
		return nil, nil
	}
	from := "(select * from " + t.SQL() + " order by id desc limit 10000) e"
	if l.model == djangoModel {
		from += " join django_content_type c on c.id = e.content_type_id"
	}
	return readSample[string](ctx, conn, t, fmt.Sprintf("select distinct %s::text from %s where %[1]s is not null order by 1", l.model, from))
}

func (d *draft) addTrail(l library, t *table, modelNames []string) {
	data, e := trail{Trail: t.sql(), Model: l.model, Diff: t.has("object_changes")}, entry{Name: l.name}
	for _, name := range modelNames {
		switch live := d.tableOf(name); {
		case live == nil:
			e.Marks = append(e.Marks, fmt.Sprintf("No table was found for the model %s. Name its table below, or leave its rows out.", name))
		case l.recipe == "laravel.sql" && live.has("deleted_at"):
			data.Apart = append(data.Apart, newModel(name, t, live))
		case live.Name() != name:
			data.Models = append(data.Models, newModel(name, t, live))
		}
	}
	if len(data.Apart) == 0 || len(data.Apart) < len(modelNames) { // or else it would have no rows
		e.SQL = render(l.recipe, data)
		d.Changes = append(d.Changes, e)
	}
	for _, m := range data.Apart {
		d.Changes = append(d.Changes, entry{Name: l.name + ", for a model with soft deletes", SQL: render("laravel_soft.sql", m)})
	}
	if created := t.Column("created_at"); l.model != "" && created != nil && created.BaseType == pgtype.TimestampOID {
		d.UTC = true
	}
}

var namespace = regexp.MustCompile(`^.*(::|\\)`)

// tableOf follows the frameworks' conventions: Shop::OrderItem lives in shop_order_items, or else in order_items.
func (s *schema) tableOf(model string) *table {
	for _, name := range []string{model, namespace.ReplaceAllString(model, "")} {
		for _, t := range s.tables {
			if text.Singular(t.Relation) == text.Singular(name) && t.key() != "" {
				return t
			}
		}
	}
	return nil
}

// addHistoricalTable pairs shop_historicalorder with shop_order.
func (d *draft) addHistoricalTable(l library, t *table) {
	e := entry{Name: l.name}
	data := model{Table: "'your_table'", Trail: t.sql(), Key: "id"}
	name := strings.TrimSuffix(strings.Replace(t.Relation, "historical", "", 1), "_history")
	if live := d.tableOf(name); live != nil && live != t && t.has(live.key()) {
		data = newModel("", t, live)
	} else {
		e.Marks = []string{"Name the table whose history " + t.Name() + " holds, and its key."}
	}
	e.SQL = render(l.recipe, data)
	d.Changes = append(d.Changes, e)
}

// IsTrail reports whether a table has the columns of a known audit trail.
func IsTrail(t *catalog.Table) bool {
	return slices.ContainsFunc(libraries, func(l library) bool { return (&table{Table: t}).has(strings.Fields(l.columns)...) })
}
