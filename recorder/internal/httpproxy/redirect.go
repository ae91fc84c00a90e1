package httpproxy

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var (
	//go:embed preload/node.cjs
	nodePreload []byte
	//go:embed preload/sitecustomize.py
	pythonPreload []byte
)

// systemBundles are where systems keep the authorities that they trust.
var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}

// The files of a [Redirect].
const (
	authorityFile = "authority.pem"
	bundleFile    = "bundle.pem"
	nodeFile      = "node.cjs"
	pythonFile    = "sitecustomize.py"
)

// A Redirect is what sends an unmodified program to a proxy: a certificate
// authority, and preloads for the runtimes whose SDKs ignore a proxy or pin their own roots.
type Redirect struct {
	dir       string
	authority *authority
	// allow lists the host:port addresses that are left real.
	allow []string
}

// NewRedirect writes its files, none of them secret, to a temporary folder.
func NewRedirect(allow []string) (r *Redirect, err error) {
	r = &Redirect{}
	for _, address := range allow {
		r.allow = append(r.allow, strings.ToLower(address))
	}
	if r.authority, err = newAuthority(); err != nil {
		return nil, fmt.Errorf("make the run's certificate authority: %w", err)
	}
	if r.dir, err = os.MkdirTemp("", "replaydiff-redirect-"); err != nil {
		return nil, err
	}
	if err := r.writeFiles(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Redirect) writeFiles() (err error) {
	if r.dir, err = filepath.Abs(r.dir); err != nil { // the agent has another working directory
		return err
	}
	files := map[string][]byte{
		authorityFile: r.authority.pem(),
		bundleFile:    slices.Concat(r.authority.pem(), r.realRoots()),
		nodeFile:      nodePreload,
		pythonFile:    pythonPreload,
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.dir, name), content, 0o600))
	}
	return err
}

// realRoots are needed only to reach an allowed host. Without them each start of the agent has less to parse.
func (r *Redirect) realRoots() []byte {
	if len(r.allow) == 0 {
		return nil
	}
	for _, path := range slices.Insert(slices.Clone(systemBundles), 0, os.Getenv("SSL_CERT_FILE")) {
		if roots, err := os.ReadFile(path); err == nil {
			return roots
		}
	}
	return nil
}

// Close removes the files.
func (r *Redirect) Close() error { return os.RemoveAll(r.dir) }

// Env leads a program to the proxy at the given URL.
func (r *Redirect) Env(gateway string) map[string]string {
	bundle := filepath.Join(r.dir, bundleFile)
	env := map[string]string{
		"HTTP_PROXY":  gateway,
		"HTTPS_PROXY": gateway,
		"http_proxy":  gateway, // the only spelling that curl takes
		"https_proxy": gateway,

		"SSL_CERT_FILE":       bundle,
		"REQUESTS_CA_BUNDLE":  bundle,
		"CURL_CA_BUNDLE":      bundle,
		"NODE_EXTRA_CA_CERTS": filepath.Join(r.dir, authorityFile),

		"NODE_OPTIONS":       "--require " + strconv.Quote(filepath.Join(r.dir, nodeFile)),
		"PYTHONPATH":         r.dir,
		"REPLAYDIFF_GATEWAY": gateway,
		"REPLAYDIFF_ALLOW":   strings.Join(r.allow, ","),
	}
	if len(r.allow) == 0 {
		env["SSL_CERT_DIR"] = r.dir // or Go reads all of the system's roots at its first handshake
	}
	return env
}
