// Package secret is the one rule by which a column is taken for a password, a token or a key.
package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

var (
	namesSecret = text.HasWord(`[a-z]*(password|passwd|secret|token)s? pass(phrase|code|hash) pwd? (hashed|encrypted|user|smtp|db)_pass salt pepper
		credentials? [th]?otp jwt bearer hmac encrypted ciphertext cvv cvc pin_(code|hash|digest) session_data security_answer
		(api|private|priv|access|signing|signature|encryption|crypto|auth|master|licen[cs]e|session|webhook|client|consumer)_?keys?
		(app|application|server|service|shared|ssh|deploy|aes|rsa|activation|reset|recovery|mfa|2fa)_keys?
		(key|remember|activation|reset)_(hash|digest) code_(verifier|challenge)
		(recovery|backup|verification|confirmation|reset|auth|authorization|access|login|mfa|2fa|two_factor)_(codes?|seed)`, text.Anywhere)
	namesNumericSecret = text.HasWord(`pin otp cvv cvc passcode (pin|otp|verification|reset|login)_code`, text.AtEnd)
	// describesSecret is true of token_type, which says something about a secret and is none.
	describesSecret = text.HasWord(`id type kind name label status state scopes? method algorithm version provider prefix last_?(4|four)
		at on date expires expiry expiration count used enabled required policy endpoint`, text.AtEnd)
	namesKey = text.HasWord(`keys?`, text.AtEnd)
	// looksRandomAnyway is true of what is made to look random, and opens nothing.
	looksRandomAnyway = text.HasWord(`ids? uu?id guid ref reference number slug url path sha commit revision checksum md5 etag fingerprint
		(content|file|commit|tx|transaction|block)_(hash|digest)
		(idempotency|dedupe?|unique|cache|public|publishable|object|storage|s3|file|blob|sort|lookup)_key`, text.AtEnd)

	// secretShape is a password's hash, a vendor's key, a JWT, a private key or a URL with a password.
	secretShape = text.LazyRegexp(`^(?:-----BEGIN [A-Z ]*PRIVATE KEY|(?:` + strings.Join([]string{
		`\$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|[156y]|P|H)\$`, `(?:pbkdf2|argon2|bcrypt|scrypt|SCRAM-SHA)[\w-]*[$:]`, `eyJ[\w-]{10}`,
		`[sr]k_(?:live|test)_`, `whsec_`, `\w+_secret_`, `sk-[\w-]{16}`, `xox[a-z]-`, `gh[opsur]_`, `github_pat_`, `glpat-`, `shp(?:at|ss)_`,
		`A[KS]IA[A-Z0-9]{8}`, `AIza`, `ya29\.`, `SG\.[\w-]{16}`, `https://hooks\.slack\.com/`, `\w[\w+]*://[^/@\s:]*:[^/@\s]+@`,
	}, "|") + `)\S+$)`)
	randomShape = text.LazyRegexp(`^(?:[a-z]+[_-])*(?:[0-9a-f]{32,}|[A-Z2-7]{32,}=*|[\w+/-]*[A-Za-z0-9+]{20}[\w+/-]{12,}=*)$`)
	shortCode   = text.LazyRegexp(`^.{1,15}$`)
	keyShape    = text.LazyRegexp(`^\S*(?:\d\S{15}|\S{15}\d)\S*$`)
)

// A Column is what is known of a table's column, or of a result's.
type Column struct {
	Name string
	// Category is pg_type.typcategory, and Bytes is set for bytea.
	Category string
	Bytes    bool
	// Joins is set for a table's key, and for either end of a link.
	Joins bool
	// Samples are some of its values that are not null.
	Samples []string
}

// Likely goes by the column's name, and by the look of most of its values.
func (c Column) Likely() bool {
	name := text.Snake(c.Name)
	switch {
	case c.Category == "N":
		return namesNumericSecret(name)
	case !strings.Contains("SUA", c.Category): // such as a time or a flag
		return false
	case c.holds(secretShape()):
		return true
	case describesSecret(name):
		return false
	case namesSecret(name), name == "pin", name == "pass":
		return true
	case looksRandomAnyway(name), c.Joins && !namesKey(name):
		return false
	}
	return c.holds(randomShape()) || namesKey(name) && (c.holds(keyShape()) || c.Bytes)
}

// Possible is also true of a secret among other values, as in a table of settings, and of a key that is not seen to be a short code.
func (c Column) Possible() bool {
	name := text.Snake(c.Name)
	mayBeKey := c.Category == "S" && strings.HasSuffix(name, "_key") && !looksRandomAnyway(name) && !c.Joins
	return c.Likely() || slices.ContainsFunc(c.Samples, secretShape().MatchString) || mayBeKey && !c.holds(shortCode())
}

func (c Column) holds(pattern *regexp.Regexp) bool {
	others := slices.DeleteFunc(slices.Clone(c.Samples), pattern.MatchString)
	return 2*len(others) < len(c.Samples)
}

var (
	jsonKey = text.LazyRegexp(`\\?"([^"\\]{1,64})\\?"\s*(?::|=>)\s*[\\"\[{]`)
	part    = text.LazyRegexp(`[^\s"\\,(){}\[\]]+`)
)

// Inside reports whether JSON, an array or a whole row, as text, has a secret in it.
func Inside(value string) bool {
	if value == "" || !strings.ContainsAny(value[:1], `{[("`) {
		return false
	}
	for _, match := range jsonKey().FindAllStringSubmatch(value, -1) {
		if (Column{Name: match[1], Category: "S"}).Likely() {
			return true
		}
	}
	return slices.ContainsFunc(part().FindAllString(value, -1), secretShape().MatchString)
}
