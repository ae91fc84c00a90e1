package snapshot

import (
	"errors"
	"testing"
)

func TestParseAddress(t *testing.T) {
	for _, c := range []struct {
		reason, text string
		want         address
		err          error
	}{
		{"escapes are undone", "postgres://a:p%2Fw@h:1/d?sslmode=require", address{"postgres://a@h:1/d?sslmode=require", "p/w"}, nil},
		{"the last @ ends the password", "postgresql://a:p@w@h/d", address{"postgresql://a@h/d", "p@w"}, nil},
		{"pg_dump refuses an application's options", "postgres://h/d?schema=x&password=p+w", address{"postgres://h/d", "p+w"}, nil},
		{"a socket has no host", "postgres:///d?host=/run/pg", address{"postgres:///d?host=/run/pg", ""}, nil},
		{"several hosts", "postgres://a:p@h:1,i:2/d", address{"postgres://a@h:1,i:2/d", "p"}, nil},
		{"a quoted pair", `host=h password='a \'b' dbname='c d'`, address{"host=h dbname='c d'", "a 'b"}, nil},
		{"a slash would make the password the database's name", "postgres://a:12/34@h/d", address{}, errMalformedAddress},
		{"a question mark would make it an option", "postgres://a:12?34@h/d", address{}, errMalformedAddress},
		{"a hash would make it a fragment", "postgres://a:12#34@h/d", address{}, errMalformedAddress},
		{"an open quote", "host=h password='abc", address{}, errMalformedAddress},
		{"another kind of database", "mysql://a:p@h/d", address{}, errMalformedAddress},
		{"no variable can carry a key's password", "host=h sslpassword=p", address{}, errKeyPassword},
	} {
		got, err := parseAddress(c.text)
		if !errors.Is(err, c.err) || err == nil && got != c.want {
			t.Errorf("%s: got %+v, %v; want %+v, %v", c.reason, got, err, c.want, c.err)
		}
	}
}
