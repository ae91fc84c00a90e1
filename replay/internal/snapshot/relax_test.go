package snapshot

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestWhatIsLegalInProductionIsCopied(t *testing.T) {
	db := newSource(t, pgtest.Server(t), read(t, "testdata/lenient.sql"))
	eachWay(t, db, func(t *testing.T, source Source) {
		c := mustCopy(t, source)
		want(t, c.Conn, "select concat_ws(' ', (select slug from people), (table slugs), (table addresses), (select rate from coupons), (table orders))",
			"zoe t EU 90 404")
		want(t, c.Conn, "select string_agg(conname, ' ' order by conname) from pg_constraint where not convalidated and contypid = 0",
			"coupons_percent_check coupons_percent_check orders_person_fkey")
		for sql, code := range map[string]string{
			"insert into people values (2, 'ZOE')":          "23505",
			"insert into people values (2, 'far too long')": checkViolation,
			"insert into addresses values ('US')":           checkViolation,
			"insert into old_coupons values (90, 1)":        checkViolation,
			"insert into coupons values (1, 90)":            checkViolation,
			"insert into orders values (405)":               foreignKeyViolation,
		} {
			if _, err := c.Conn.Exec(t.Context(), sql); serverError(err).Code != code {
				t.Errorf("%s: got %v, want %s, as in production", sql, err, code)
			}
		}
	})
}
