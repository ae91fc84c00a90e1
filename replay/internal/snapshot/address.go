package snapshot

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// An address is a connection string with its password kept apart, so that the
// rest can stand in arguments and messages.
type address struct {
	public   string
	password string
}

// urlKey is the place of every error about a live source.
const urlKey = "source.url"

// It quotes nothing: in a malformed string there is no telling which part is the password.
var errMalformedAddress = usererr.New("this is not a PostgreSQL connection string").At(urlKey).
	Fix("Write postgres://user:password@host:5432/database, with any of @ / : ? # %% in the password percent-encoded")

var errKeyPassword = usererr.New("it has an sslpassword, which pg_dump would show among its arguments").At(urlKey).
	Fix("Put it in a connection service file, and name that with service=")

// libpqOption matches the options that pg_dump understands. Applications' URLs
// often carry others, such as pool_max_conns and schema.
var libpqOption = regexp.MustCompile(`^(host|hostaddr|port|dbname|user|passfile|service|options|application_name|connect_timeout|` +
	`channel_binding|require_auth|target_session_attrs|keepalives\w*|ssl\w+|gss\w+|krbsrvname)$`)

func parseAddress(text string) (address, error) {
	text = strings.TrimSpace(text)
	if isURL(text) {
		return parseURL(text)
	}
	return parsePairs(text)
}

func parseURL(text string) (a address, err error) {
	u, err := url.Parse(text)
	if err != nil || u.Fragment != "" || strings.Contains(u.EscapedPath(), "@") {
		return a, errMalformedAddress
	}
	if u.User != nil {
		a.password, _ = u.User.Password()
		u.User = url.User(u.User.Username())
	}
	var kept []string
	for option := range strings.SplitSeq(u.RawQuery, "&") {
		switch key, value, _ := strings.Cut(option, "="); {
		case strings.Contains(key, "@"):
			return a, errMalformedAddress
		case key == "sslpassword":
			return a, errKeyPassword
		case key == "password":
			if a.password, err = url.PathUnescape(value); err != nil {
				return a, errMalformedAddress
			}
		case libpqOption.MatchString(key):
			kept = append(kept, option)
		}
	}
	u.RawQuery = strings.Join(kept, "&")
	if u.Path == "" {
		u.Path = "/" // or a URL with no host would lose its slashes
	}
	a.public = u.String()
	return a, nil
}

var (
	pairPattern = regexp.MustCompile(`^(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)\s*`)
	escaped     = regexp.MustCompile(`\\(.)`)
)

func parsePairs(text string) (a address, err error) {
	for text != "" {
		pair := pairPattern.FindStringSubmatch(text)
		switch {
		case pair == nil:
			return a, errMalformedAddress
		case pair[1] == "sslpassword":
			return a, errKeyPassword
		case pair[1] == "password":
			a.password = escaped.ReplaceAllString(pair[2]+pair[3], "$1")
		case libpqOption.MatchString(pair[1]):
			a.public += pair[0]
		}
		text = text[len(pair[0]):]
	}
	if a.public = strings.TrimSpace(a.public); a.public == "" {
		return a, errMalformedAddress
	}
	return a, nil
}

// named returns the address with an application_name, which wins over any that it has.
func (a address) named(application string) string {
	if !isURL(a.public) {
		return a.public + " application_name=" + application
	}
	if strings.Contains(a.public, "?") {
		return a.public + "&application_name=" + application
	}
	return a.public + "?application_name=" + application
}

func isURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}
