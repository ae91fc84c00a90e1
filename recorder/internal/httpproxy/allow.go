package httpproxy

import (
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
)

// forward passes a proxied request on as it is.
var forward = &httputil.ReverseProxy{
	Rewrite:       func(*httputil.ProxyRequest) {},
	Transport:     &http.Transport{DisableCompression: true, DisableKeepAlives: true},
	FlushInterval: -1,
	ErrorLog:      log.New(io.Discard, "", 0),
}

func (r *Redirect) allows(target *url.URL) bool {
	port := cmp.Or(target.Port(), map[string]string{"http": "80", "https": "443"}[target.Scheme])
	return r.allowsAddress(net.JoinHostPort(target.Hostname(), port))
}

func (r *Redirect) allowsAddress(address string) bool {
	return slices.Contains(r.allow, strings.ToLower(address))
}

// tunnel joins the client to a real address, until either hangs up.
func (p *Proxy) tunnel(w http.ResponseWriter, address string) {
	far, err := new(net.Dialer).DialContext(p.ctx, "tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, ok := establish(w)
	if !ok {
		return
	}
	defer near.Close()
	ctx, hangUp := context.WithCancel(p.ctx)
	pipe := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from) // how it ended is between the two of them
		hangUp()
	}
	go pipe(far, near)
	go pipe(near, far)
	<-ctx.Done()
}
