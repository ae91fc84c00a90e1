package mail

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// An apiHandler takes in the mail of one trial. It is safe for concurrent use.
type apiHandler struct {
	journal *journal.Journal
	gate    *writegate.Gate

	// These are used only while a send is held at the gate.
	serial int
	keys   map[string]sent
}

// sent is a request that went through under an idempotency key.
type sent struct {
	digest   [sha256.Size]byte
	messages []message
}

// newAPIHandler records in j what passes the gate.
func newAPIHandler(j *journal.Journal, gate *writegate.Gate) *apiHandler {
	return &apiHandler{journal: j, gate: gate, keys: map[string]sent{}}
}

// ServeHTTP answers a request for which [find] has a provider.
func (h *apiHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p := find(r)
	event := recorder.Event{Millis: h.journal.Millis(), Wire: recorder.WireMail, Summary: httpproxy.RequestLine(r)}
	body, err := httpproxy.ReadBody(h.journal, r)
	if err != nil {
		p.reject(w, http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	if err := large.CheckValues(body); err != nil {
		message := fmt.Sprintf("A request to a mail API could not be read: %v. Send less.", err)
		h.journal.Problem(recorder.Problem{Code: recorder.AgentError, Subject: "mail with too many values", Message: message})
		p.reject(w, http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	if text.TooDeep(body) {
		const text = "A request to a mail API passes the limit of JSON nested 200 deep. Flatten it."
		h.journal.Problem(recorder.Problem{Code: recorder.AgentError, Subject: "mail nested too deep", Message: text})
	}
	s := &submission{handler: h, provider: p, request: request{r, body}}
	if s.messages = p.read(s.request); len(s.messages) == 0 {
		s.messages = unreadable
	}
	s.messages = slices.Clone(s.messages)
	if p.idempotent {
		s.key = r.Header.Get("Idempotency-Key")
	}
	s.Plain = writegate.Plain{Journal: h.journal, Event: event, Accept: s.accept, Reject: p.reject}
	s.sort()
	h.gate.Pass(s).Send(w)
}

// newID depends only on the case's moment and on how many came before, so a prompt that quotes it is the same in every run.
func (h *apiHandler) newID() string {
	h.serial++
	sum := sha256.Sum256(fmt.Append(nil, h.journal.At().UnixMicro(), h.serial))
	sum[6], sum[8] = 0x40|sum[6]&0x0f, 0x80|sum[8]&0x3f // the marks of a version 4 UUID
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
