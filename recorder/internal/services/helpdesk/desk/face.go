package desk

import "net/http"

// A Face is all that sets one product apart: how its history is read, and how its API is spoken.
type Face interface {
	// NewReader starts on a history, which it adds to h.
	NewReader(h *History) Reader
	// Env gives the agent made-up credentials.
	Env() map[string]string
	// Owns reports whether a request is for one of the product's hosts.
	Owns(*http.Request) bool
	// Route finds what answers a request to those hosts, without reading the body. Nil leaves it to a stub, or to be blocked.
	Route(*http.Request) func(*Call)
	// WriteError answers with an error in the product's shape.
	WriteError(w http.ResponseWriter, status int, message string)
}

// A Reader is given each JSON object of each file: a line, a whole file, or a member of an array. Numbers are [encoding/json.Number].
// Objects may come in any order, and more than once. The manifest that pull writes is not among them.
type Reader interface {
	Read(file string, object map[string]any) error
	// Finish is called after the last file.
	Finish() error
}
