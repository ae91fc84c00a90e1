package agent

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// distinctiveLength is the length from which a password is looked for anywhere. A shorter one, such as postgres, is a word too.
const distinctiveLength = 12

var (
	liveKey = regexp.MustCompile(`(?:^|[^A-Za-z0-9])(?:[sr]k_live_[A-Za-z0-9]|sk_org)`)
	// A Zendesk token is known only by its variable's name. An Intercom token is "tok:…" in base64.
	deskToken = regexp.MustCompile(`(?i:(?:zendesk|\bzd_)\w*(?:token|key|secret|password)\w*)\s*[=:]\s*["']?(?:[A-Za-z0-9]{40}|[0-9a-f]{64})\b|` +
		`\bdG9rO[A-Za-z0-9+/]{40}`)
	postgresURL = regexp.MustCompile(`postgres[\w+]*(://[^\s"']+)`)
)

// A source is the production database or a restored backup of it, to which the agent must have no way in.
type source struct {
	*pgconn.Config
	url, name string
}

// readSources returns the servers to guard. A run from dumps or a snapshot has none.
func readSources(cfg *config.Config) (sources []*source) {
	add := func(name, written string) {
		address, err := config.Expand(written, os.LookupEnv)
		if err != nil || address == "" {
			return
		}
		parsed, err := pgconn.ParseConfig(address)
		if err != nil {
			parsed = &pgconn.Config{}
		}
		sources = append(sources, &source{parsed, address, name})
	}
	add("the source", cfg.Source.URL)
	for _, backup := range cfg.Rewind.Backups {
		add("a backup", backup.URL)
	}
	return sources
}

// refuseSecrets looks through all that the agent is given, and the .env files that it may load. It never quotes what it finds.
func (a *Agent) refuseSecrets(provided []string) error {
	command, env, err := expand(a.cfg, a.key, func(name string) (string, bool) {
		if slices.Contains(provided, name) {
			return "\x00", true // stands for a wire's value, which is never production's
		}
		return a.fixed[name], true
	})
	if err != nil {
		return err
	}
	var found []error
	check := func(place any, text, remedy string) {
		if secret := a.secretIn(text); secret != "" {
			found = append(found, usererr.New("this would give %s %s", a.name(), secret).At(place).Fix("%s", remedy))
		}
	}
	const remove = "Remove it. Every process gets ${DATABASE_URL} and ${STRIPE_API_KEY}, which lead to the copy"
	for i, word := range command {
		check(a.cfg.Place(fmt.Sprintf("%s.command[%d]", a.key, i)), word, remove)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		check(a.cfg.Place(a.key+".env."+name), name+"="+env[name], remove)
	}
	for _, path := range envFiles(a.cfg.Dir) {
		text, _ := os.ReadFile(path) // what we cannot read, the agent cannot
		for i, line := range strings.Split(string(text), "\n") {
			check(fmt.Sprintf("%s:%d", path, i+1), line, "Many programs load such files by themselves. Move it out of the agent's folder")
		}
	}
	return errors.Join(found...)
}

func envFiles(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), ".env") {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (a *Agent) secretIn(text string) string {
	if liveKey.MatchString(text) {
		return "a live Stripe key"
	}
	if holdsDeskToken(text) {
		return "a live help desk token"
	}
	for _, s := range a.sources {
		if s.urlIn(text) {
			return s.name + "'s URL"
		} else if s.passwordIn(text) {
			return s.name + "'s password"
		}
	}
	return ""
}

// holdsDeskToken also knows, under any name, the tokens with which this shell would pull.
func holdsDeskToken(text string) bool {
	const shortest = 32
	return deskToken.MatchString(text) || slices.ContainsFunc([]string{"ZENDESK_API_TOKEN", "INTERCOM_TOKEN"}, func(name string) bool {
		return len(os.Getenv(name)) >= shortest && strings.Contains(text, os.Getenv(name))
	})
}

// urlIn finds the source under another login or other options too.
func (s *source) urlIn(text string) bool {
	urls := postgresURL.FindAllStringSubmatch(text, -1)
	for _, match := range urls {
		other, err := pgconn.ParseConfig("postgres" + match[1])
		if match[0] == s.url || err == nil && other.Port == s.Port && other.Database == s.Database && sameHost(other.Host, s.Host) {
			return true
		}
	}
	return urls == nil && strings.Contains(text, s.url)
}

func sameHost(a, b string) bool { return strings.EqualFold(a, b) || isLoopback(a) && isLoopback(b) }

func (s *source) passwordIn(text string) bool {
	if s.Password == "" {
		return false
	}
	for _, spelling := range []string{s.Password, url.QueryEscape(s.Password), url.User(s.Password).String()} {
		pattern := regexp.QuoteMeta(spelling)
		if len(s.Password) < distinctiveLength {
			pattern = `(?i:pass\w*|pwd?)\s*[=:]\s*["']?` + pattern + `(?:$|[\s"'&;])|:` + pattern + `@`
		}
		if found, _ := regexp.MatchString(pattern, text); found {
			return true
		}
	}
	return false
}

// postgresSocket returns the Unix socket of the source, or of another server on this machine, if there is one.
func (a *Agent) postgresSocket() string {
	dirs := []string{"/var/run/postgresql", "/tmp"}
	for _, s := range a.sources {
		if filepath.IsAbs(s.Host) {
			dirs = slices.Insert(dirs, 0, s.Host)
		}
	}
	for _, dir := range dirs {
		if sockets, _ := filepath.Glob(filepath.Join(dir, ".s.PGSQL.*[0-9]")); len(sockets) > 0 {
			return sockets[0]
		}
	}
	return ""
}
