package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io/fs"
	"regexp"
	"strings"
)

//go:embed assets
var assets embed.FS

// A frame is the page around its data.
type frame struct{ head, tail string }

// moduleSyntax matches what makes the scripts separate modules. They are
// checked as modules and shipped as one, so they import by name, on one line,
// and no two declare the same name at the top level.
var moduleSyntax = regexp.MustCompile(`(?m)^import \{.*\} from "\./.*";\n|^export `)

func loadFrame(served bool) (frame, error) {
	html, err := concat("assets/page.html")
	if err != nil {
		return frame{}, err
	}
	style, err := concat("assets/styles/*.css")
	if err != nil {
		return frame{}, err
	}
	script, err := concat("assets/scripts/*.js")
	if err != nil {
		return frame{}, err
	}
	script = moduleSyntax.ReplaceAllString(script, "") + "\nawait start();\n"

	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
		"style-src " + hashSource(style) + "; script-src " + hashSource(script)
	if served {
		policy += "; connect-src 'self'"
	}
	fill := strings.NewReplacer(
		"{{policy}}", policy,
		"<!-- style -->", "<style>"+style+"</style>",
		"<!-- script -->", `<script type="module">`+script+"</script>",
	)
	head, tail, _ := strings.Cut(html, "<!-- data -->")
	return frame{head: fill.Replace(head), tail: fill.Replace(tail)}, nil
}

// concat joins the assets that match a pattern, in the order of their names.
func concat(pattern string) (string, error) {
	names, err := fs.Glob(assets, pattern)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(content)
	}
	// A browser drops the carriage returns of a CRLF checkout before it hashes.
	return strings.ReplaceAll(all.String(), "\r\n", "\n"), nil
}

func hashSource(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
