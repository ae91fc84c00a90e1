package tap

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/services/mail/mailapi"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
)

const loopback = "127.0.0.1"

// addresses is all that an agent needs to find the taps.
type addresses struct {
	postgresPort, mailPort   int
	mailTLSPort              int
	user, password, database string
	webURL, stripeKey        string
	actionsFile              string
	redirect                 *httpproxy.Redirect
}

// EnvNames lists what [Trial.Env] sets.
func EnvNames() []string {
	return slices.Sorted(maps.Keys(addresses{redirect: &httpproxy.Redirect{}}.env()))
}

// Env holds the variables that lead an agent to the taps. They are the same in each of a worker's trials.
func (t *Trial) Env() map[string]string {
	return addresses{
		postgresPort: t.taps.postgres.Port(),
		mailPort:     t.taps.mail.Port(),
		mailTLSPort:  t.taps.mail.TLSPort(),
		user:         t.taps.login.User,
		password:     t.taps.login.Password,
		database:     t.taps.login.Database,
		webURL:       t.taps.web.URL(),
		redirect:     t.taps.network.redirect,
		stripeKey:    t.taps.stripeKey,
		actionsFile:  t.taps.actionsFile,
	}.env()
}

func (a addresses) env() map[string]string {
	env := map[string]string{
		"DATABASE_URL": fmt.Sprintf("postgresql://%s:%s@%s:%d/%s?sslmode=disable", a.user, a.password, loopback, a.postgresPort, a.database),
		"PGHOST":       loopback,
		"PGPORT":       strconv.Itoa(a.postgresPort),
		"PGUSER":       a.user,
		"PGPASSWORD":   a.password,
		"PGDATABASE":   a.database,

		"STRIPE_API_KEY":    a.stripeKey,
		"STRIPE_SECRET_KEY": a.stripeKey,
		"STRIPE_API_BASE":   a.webURL,

		"SMTP_URL":   fmt.Sprintf("smtp://%s:%d", loopback, a.mailPort),
		"SMTP_HOST":  loopback,
		"SMTP_PORT":  strconv.Itoa(a.mailPort),
		"SMTPS_PORT": strconv.Itoa(a.mailTLSPort),

		"REPLAYDIFF_ACTIONS": a.actionsFile,
	}
	maps.Copy(env, a.redirect.Env(a.webURL))
	maps.Copy(env, model.Env(a.webURL))
	maps.Copy(env, mailapi.Env())
	return env
}

// Ports are the loopback ports on which the taps listen.
func (t *Trial) Ports() []int {
	return []int{t.taps.postgres.Port(), t.taps.mail.Port(), t.taps.mail.TLSPort(), t.taps.web.Port()}
}
