package initconfig

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// words tests whether a name in snake case has one of the alternatives as whole words, anywhere or atEnd.
func words(alternatives, end string) func(string) bool {
	pattern := text.LazyRegexp(`(^|_)(` + strings.Join(strings.Fields(alternatives), "|") + `)` + end)
	return func(name string) bool { return pattern().MatchString(name) }
}

const (
	anywhere = `\d*(_|$)`
	atEnd    = `\d*$`
)

var (
	namesSecret = words(`[a-z]*(password|passwd|secret|token)s? pass(phrase|code|hash) pwd? (hashed|encrypted|user|smtp|db)_pass salt pepper
		credentials? [th]?otp jwt bearer hmac encrypted ciphertext cvv cvc pin_(code|hash|digest) session_data security_answer
		(api|private|priv|access|signing|signature|encryption|crypto|auth|master|licen[cs]e|session|webhook|client|consumer)_?keys?
		(app|application|server|service|shared|ssh|deploy|aes|rsa|activation|reset|recovery|mfa|2fa)_keys?
		(key|remember|activation|reset)_(hash|digest) code_(verifier|challenge)
		(recovery|backup|verification|confirmation|reset|auth|authorization|access|login|mfa|2fa|two_factor)_(codes?|seed)`, anywhere)
	namesNumericSecret = words(`pin otp cvv cvc passcode (pin|otp|verification|reset|login)_code`, atEnd)
	// describesSecret is true of token_type, which says something about a secret and is none.
	describesSecret = words(`id type kind name label status state scopes? method algorithm version provider prefix last_?(4|four)
		at on date expires expiry expiration count used enabled required policy endpoint`, atEnd)
	namesKey = words(`keys?`, atEnd)
	// looksRandomAnyway is true of what is made to look random, and opens nothing.
	looksRandomAnyway = words(`ids? uu?id guid ref reference number slug url path sha commit revision checksum md5 etag fingerprint
		(content|file|commit|tx|transaction|block)_(hash|digest)
		(idempotency|dedupe?|unique|cache|public|publishable|object|storage|s3|file|blob|sort|lookup)_key`, atEnd)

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

// isSecret goes by the column's name, and by the look of most of its values.
func (t *table) isSecret(column catalog.Column) bool {
	name := snake(column.Name)
	switch {
	case column.Category == numbers:
		return namesNumericSecret(name)
	case !strings.Contains("SUA", column.Category): // such as a time or a flag
		return false
	case t.holds(column.Name, secretShape()):
		return true
	case describesSecret(name):
		return false
	case namesSecret(name), name == "pin", name == "pass":
		return true
	case looksRandomAnyway(name), t.joinsOn(column.Name) && !namesKey(name):
		return false
	}
	return t.holds(column.Name, randomShape()) || namesKey(name) && (t.holds(column.Name, keyShape()) || column.BaseType == pgtype.ByteaOID)
}

// hasSecret is what the role goes by. It is also true of a secret among other values, as in a table of settings,
// and of a key that is not seen to be a short code.
func (t *table) hasSecret(column catalog.Column) bool {
	name := snake(column.Name)
	mayBeKey := column.Category == "S" && strings.HasSuffix(name, "_key") && !looksRandomAnyway(name) && !t.joinsOn(column.Name)
	return t.isSecret(column) || slices.ContainsFunc(t.samples[column.Name], secretShape().MatchString) ||
		mayBeKey && !t.holds(column.Name, shortCode())
}

// secretMask is empty where no mask fits the column. The role is still not granted it.
func (t *table) secretMask(column catalog.Column) string {
	isJSON := column.BaseType == pgtype.JSONOID || column.BaseType == pgtype.JSONBOID
	switch {
	case column.Category == "S", isJSON, column.BaseType == pgtype.TextArrayOID, column.BaseType == pgtype.VarcharArrayOID:
		return "redact"
	case column.NotNull, t.joinsOn(column.Name):
		return ""
	}
	return "null"
}

// joinsOn reports whether the column is the table's key, or an end of a link.
func (t *table) joinsOn(column string) bool {
	return column == t.key() || slices.ContainsFunc(t.schema.tables, func(from *table) bool {
		return slices.ContainsFunc(from.links, func(l link) bool { return from == t && l.column == column || l.to == t && l.key == column })
	})
}
