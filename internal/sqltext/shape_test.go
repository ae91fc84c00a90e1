package sqltext

import "testing"

func TestShape(t *testing.T) {
	for sql, want := range map[string]string{
		"DELETE  FROM users /* trace 7 */ WHERE id IN (1, 2, $3);": "delete from users where id in ( ? )",
		`update "Users" set note = 'ann@example.com'`:              `update "Users" set note = ?`,
	} {
		if got := Shape(sql); got != want {
			t.Errorf("%s gives %s, want %s", sql, got, want)
		}
	}
}
