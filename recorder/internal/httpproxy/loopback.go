package httpproxy

import (
	"cmp"
	"crypto/tls"
)

// TLS is for the taps that speak other protocols than HTTP. An agent that trusts the proxy trusts them too.
func (r *Redirect) TLS() *tls.Config {
	return &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return r.authority.certificateFor(cmp.Or(hostOf(hello.ServerName), "127.0.0.1")) // clients send no name for an address
	}}
}
