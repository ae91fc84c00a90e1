package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"strings"
)

// The scripts and styles in assets are bundled ahead of time, which keeps esbuild out of the binary.
//
//go:generate go test -run TestTheBundleIsCurrent -update
var (
	//go:embed assets/page.html
	pageHTML string
	//go:embed bundle/page.css
	pageStyle string
	//go:embed bundle/page.js
	pageScript string
)

// frame returns the page before its data, and after.
func frame(served bool) (head, tail string) {
	style, styleHash := Inline(pageStyle)
	script, scriptHash := Inline(pageScript)
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + styleHash + "; script-src " + scriptHash
	if served {
		policy += "; connect-src 'self'"
	}
	fill := strings.NewReplacer(
		"{{policy}}", policy,
		"<!-- style -->", "<style>"+style+"</style>",
		"<!-- script -->", `<script type="module">`+script+"</script>",
	)
	head, tail, _ = strings.Cut(pageHTML, "<!-- data -->")
	return fill.Replace(head), fill.Replace(tail)
}

// Inline gives a style or a script as a page holds it, and the hash by which the page's policy allows it.
func Inline(source string) (content, hash string) {
	content = strings.ReplaceAll(source, "\r\n", "\n") // a browser drops the carriage returns of a CRLF checkout before it hashes
	sum := sha256.Sum256([]byte(content))
	return content, "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
