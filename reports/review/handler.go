package review

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/replaydiff/replaydiff/differ/gate"
)

// maxEdit leaves room to decide the largest run at once.
const maxEdit = 256 << 20

// A reply is any answer but the page.
type reply struct {
	Error string `json:"error,omitempty"`
	// Baseline is the file as it is now. Beside an error, it says that sending the edit again is of no use.
	Baseline *gate.Baseline `json:"baseline,omitempty"`
	File     string         `json:"file,omitempty"`
	Author   string         `json:"author,omitempty"`
	// Case is the one for which an edit was refused.
	Case string `json:"case,omitempty"`
	// Already lists the cases that a saved edit left as they were.
	Already []string `json:"already,omitempty"`
}

func (s *Server) handler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.getPage)
	routes.HandleFunc("GET /baseline", s.onOneRun(s.getBaseline))
	routes.HandleFunc("PATCH /baseline", s.onOneRun(s.patchBaseline))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		switch {
		case !isLoopbackName(r.Host):
			send(w, http.StatusForbidden, reply{Error: "The review answers only to 127.0.0.1 and localhost."})
		case subtle.ConstantTimeCompare([]byte(tokenOf(r)), []byte(s.token)) != 1:
			askForToken(w, r)
		default:
			routes.ServeHTTP(w, r)
		}
	})
}

// isLoopbackName keeps out a site whose own name resolves to loopback. Any port will do, so that a tunnel works.
func isLoopbackName(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "127.0.0.1" || host == "localhost"
}

// tokenOf takes the token from the address only for the page. No form on another site can send the header.
func tokenOf(r *http.Request) string {
	if r.URL.Path == "/" {
		return r.URL.Query().Get("token")
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (s *Server) getPage(w http.ResponseWriter, _ *http.Request) {
	page, err := s.currentPage()
	if err != nil {
		http.Error(w, "The run cannot be read: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(page) // fails only if the browser has left
}

func (s *Server) getBaseline(w http.ResponseWriter, r *http.Request) {
	version := s.file.version() // taken first, so that it is never newer than the content
	if version != "" && version == r.Header.Get("If-None-Match") {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("ETag", version)
	baseline, err := s.file.read()
	if err != nil {
		send(w, http.StatusInternalServerError, reply{Error: err.Error()})
		return
	}
	send(w, http.StatusOK, reply{Baseline: baseline, File: s.file.path, Author: s.author})
}

func (s *Server) patchBaseline(w http.ResponseWriter, r *http.Request) {
	var e edit
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxEdit))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&e); err != nil {
		send(w, http.StatusBadRequest, reply{Error: fmt.Sprintf("The request is not an edit: %v.", err)})
		return
	}
	already, err := s.file.apply(e)
	if refused, ok := errors.AsType[refusal](err); ok {
		current, _ := s.file.read() // without it, the page keeps the edit and says that it is not saved
		send(w, http.StatusConflict, reply{Error: refused.Error(), Baseline: current, Case: refused.caseID})
	} else if err != nil {
		send(w, http.StatusInternalServerError, reply{Error: err.Error()})
	} else {
		send(w, http.StatusOK, reply{Already: already})
	}
}

func send(w http.ResponseWriter, status int, body reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the browser has left
}
