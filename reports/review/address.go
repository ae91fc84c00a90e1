package review

import (
	_ "embed"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/replaydiff/replaydiff/reports/internal/page"
)

// The ports that no service is assigned.
const firstPrivatePort, privatePorts = 49152, 16384

var (
	//go:embed token.html
	tokenHTML string
	//go:embed token.js
	tokenScript string
)

// listen prefers a port that follows from the paths, so that tabs and links outlive a restart. The token is new each time.
func listen(port int, paths ...string) (net.Listener, error) {
	if port == 0 {
		var sum uint32
		for _, path := range paths {
			absolute, _ := filepath.Abs(path) // any port will do
			sum = crc32.Update(sum, crc32.IEEETable, []byte(absolute))
		}
		if listener, err := listen(firstPrivatePort + int(sum%privatePorts)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
}

// askForToken refuses a request. A browser gets a page that holds nothing of the run, and leads on once it has the token.
func askForToken(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/" || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		send(w, http.StatusForbidden, reply{Error: "The token is missing or old. Open the address that replaydiff review printed."})
		return
	}
	script, hash := page.Inline(tokenScript)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "+
		"style-src 'unsafe-inline'; script-src "+hash)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusForbidden)
	html := strings.Replace(tokenHTML, "<!-- script -->", `<script type="module">`+script+"</script>", 1)
	_, _ = io.WriteString(w, html) // fails only if the browser has left
}
