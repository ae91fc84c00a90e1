package tap

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder/internal/pgproxy"
)

// ListenAside returns the agent's variables and ports for a program that only looks on. Its way to the database and
// to the application is on no timeline. Call it once, after any [Taps.ListenForApp].
func (t *Taps) ListenAside(upstream *pgconn.Config) (env map[string]string, ports []int, err error) {
	login, redirect := pgproxy.Login{User: "settle", Password: rand.Text(), Database: "replay"}, t.network.redirect
	if t.aside, err = pgproxy.Listen(upstream, login, redirect.TLS()); err != nil {
		return nil, nil, err
	}
	env, ports = maps.Clone(t.access.Env), append(slices.Clone(t.access.Ports), t.aside.Port())
	maps.Copy(env, ownEnv(login, t.aside.Port(), redirect, t.web.URL()))
	for _, p := range t.processes {
		env[p.Variable+"_URL"], env[p.Variable+"_PORT"] = fmt.Sprintf("http://%s:%d", loopback, p.Port), strconv.Itoa(p.Port)
		ports = append(ports, p.Port)
	}
	return env, ports, nil
}

// Writes counts the trial's committed changes to rows, but for those in some tables, whose names are SQL.
func (t *Taps) Writes(ctx context.Context, except []string) (int, error) {
	return t.rows.Writes(ctx, except)
}

// Between runs f while no send is held. A send's notes and a drill's faults use the attached connection, so any other use during a trial goes here.
func (t *Trial) Between(f func() error) error { return t.gate.Between(f) }

// Now is the time on the case's clock.
func (t *Trial) Now() time.Time { return t.journal.Now() }

// QuietTime is how long the wires must be silent before a served agent is taken to be done. It is 0 for any other.
func (t *Trial) QuietTime() time.Duration {
	if !t.served() {
		return 0
	}
	return t.quietTime(t.eventCount())
}

// AgentPending is [Taps.Pending] for a served agent, which may work on after its reply.
func (t *Trial) AgentPending() (pending []string) {
	if t.served() && t.taps.requests.Load() > 0 {
		pending = append(pending, "a call by the agent")
	}
	if t.served() && t.taps.postgres.Busy() {
		pending = append(pending, "a transaction of the agent")
	}
	return pending
}

// awaitPoll keeps the end of a trial from falling within a poll of the agent's.
func (t *Trial) awaitPoll() {
	for deadline := time.Now().Add(time.Second); t.take.Polls && t.taps.postgres.Busy() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}
