package mailapi

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"github.com/replaydiff/replaydiff/internal/nesting"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/door"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/web"
)

// An Office takes in the mail of one trial. It is safe for concurrent use.
type Office struct {
	journal *journal.Journal
	door    *door.Door

	// These are used only while a send is held at the door.
	serial int
	keys   map[string]sent
}

// sent is a request that went through under an idempotency key.
type sent struct {
	digest  [sha256.Size]byte
	letters []letter
}

// NewOffice records in j what passes d.
func NewOffice(j *journal.Journal, d *door.Door) *Office {
	return &Office{journal: j, door: d, keys: map[string]sent{}}
}

// ServeHTTP answers a request for which [Serves] is true.
func (o *Office) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p := find(r)
	event := recorder.Event{Millis: o.journal.Millis(), Wire: recorder.WireMail, Summary: web.RequestLine(r)}
	body, err := web.ReadBody(o.journal, r)
	if err != nil {
		p.reject(w, http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	if nesting.TooDeep(body) {
		const message = "A request to a mail API passes the limit of JSON nested 200 deep. Flatten it."
		o.journal.Problem(recorder.Problem{Code: recorder.AgentError, Subject: "mail nested too deep", Message: message})
	}
	s := &posting{office: o, provider: p, request: request{r, body}}
	if s.letters = p.read(s.request); len(s.letters) == 0 {
		s.letters = unreadable
	}
	s.letters = slices.Clone(s.letters)
	if p.idempotent {
		s.key = r.Header.Get("Idempotency-Key")
	}
	s.Plain = door.Plain{Journal: o.journal, Event: event, Accept: s.accept, Reject: p.reject}
	s.sort()
	o.door.Pass(s).Send(w)
}

// newID depends only on the case's moment and on how many came before, so a prompt that quotes it is the same in every run.
func (o *Office) newID() string {
	o.serial++
	sum := sha256.Sum256(fmt.Append(nil, o.journal.At().UnixMicro(), o.serial))
	sum[6], sum[8] = 0x40|sum[6]&0x0f, 0x80|sum[8]&0x3f // the marks of a version 4 UUID
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
