package page

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

var (
	//go:embed assets/comparison/page.html
	comparisonHTML string
	//go:embed assets/comparison/page.css
	comparisonStyle string
	//go:embed assets/styles/base.css
	baseStyle string
)

// WriteComparison writes the page that sets two runs side by side. It has no script.
func WriteComparison(w io.Writer, c view.Comparison) error {
	style, hash := Inline(baseStyle + comparisonStyle)
	page, err := template.New("comparison").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
		"policy": func() string {
			return "default-src 'none'; base-uri 'none'; img-src data:; style-src " + hash
		},
		"count":  view.Count,
		"number": func(n int) string { return view.Sprintf("%d", n) },
	}).Parse(comparisonHTML)
	if err != nil {
		return err
	}
	return page.Execute(w, c)
}
