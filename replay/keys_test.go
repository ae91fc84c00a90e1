package replay_test

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestProductionsKeysStopTheRunBeforeTheSourceIsTouched(t *testing.T) {
	// No server has this socket, so a run that got as far as the source would fail in other words.
	source := "postgres://reader:s3cr3t-s3cr3t@/shop?host=" + t.TempDir()
	t.Setenv("PRODUCTION_URL", source)
	t.Setenv("PAYMENTS", "rk_live_"+"s3cr3t")
	for _, test := range []struct{ agent, envFile, want string }{
		{`{command: ["true"], env: {KEY: "${PAYMENTS}"}}`, "", "agent.env.KEY: this would give the agent a live Stripe key"},
		{`{command: ["true", "--db=${PRODUCTION_URL}"]}`, "", "agent.command[1]: this would give the agent the source's URL"},
		{`{command: ["true"]}`, "A=1\nDB_PASS='s3cr3t-s3cr3t'", ".env.local:2: this would give the agent the source's password"},
	} {
		project := casesOf(projecttest.Project{URL: "${PRODUCTION_URL}", Config: "agent: " + test.agent})
		project.Files = map[string]string{".env.local": test.envFile}
		_, err := project.Try(t, replay.Options{})
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("want %q, got %v", test.want, err)
		}
	}
}
