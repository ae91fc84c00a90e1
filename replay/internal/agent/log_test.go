package agent

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSecretsAreRedacted(t *testing.T) {
	t.Setenv("MODEL_KEY", `sk-"a/b"`)
	t.Setenv("CACHE_URL", "redis://u:p%40ssword@cache")
	t.Setenv("LEVEL", "1")
	cfg := script(t, `echo $KEY 'sk-\"a/b\"' p@ssword $LEVEL $DATABASE_URL $STRIPE_API_KEY $PGHOST`)
	cfg.Agent.Env = map[string]string{"KEY": "${MODEL_KEY}", "CACHE": "${CACHE_URL}", "LEVEL": "${LEVEL}"}
	wires := map[string]string{"DATABASE_URL": "postgres://agent:hunter2@db/shop", "STRIPE_API_KEY": "sk_test_1", "PGHOST": "127.0.0.1"}
	const want = "[redacted] [redacted] [redacted] 1 postgres://agent:[redacted]@db/shop [redacted] 127.0.0.1\n"
	if got := mustRun(t, mustNew(t, cfg), ticket, wires).Log; got != want {
		t.Errorf("got %q", got)
	}
}

func TestACutLeavesNoPartOfASecretOrOfACharacter(t *testing.T) {
	const secret = "SECRET"
	unit := secret + "é€\xff"
	for _, size := range []int{maxLog - 100, maxLog + 100, 5 * maxLog} {
		for shift := range len(unit) {
			l := newLog([]string{secret})
			padding := strings.Repeat("x", shift)
			for chunk := range slices.Chunk([]byte(padding+strings.Repeat(unit, size/len(unit))+padding), 4099) {
				_, _ = l.Write(chunk)
			}
			got := l.String()
			if strings.ContainsAny(got, secret) || !utf8.ValidString(got) || len(got) > maxLog || !strings.Contains(got, "is cut") {
				t.Errorf("%d bytes, shifted by %d: a bad log of %d bytes", size, shift, len(got))
			}
			if held := len(l.head) + len(l.tail); held > 2*maxLog {
				t.Errorf("%d bytes are held", held)
			}
		}
	}
}

func TestALogThatFitsIsWhole(t *testing.T) {
	text := strings.Repeat("é", maxLog/2)
	l := newLog(nil)
	_, _ = l.Write([]byte(text))
	if l.String() != text {
		t.Error("the log was changed")
	}
}
