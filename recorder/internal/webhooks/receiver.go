package webhooks

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/appproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// A Receiver is the path at which a process of the application takes one service's events.
type Receiver struct {
	appproxy.Target
	Path   string
	Sender service.WebhookSender
	Secret string
	Clock  *Clock
}

// A Clock tells which time a process reads: the real one or, under fake_clock, the case's.
type Clock struct{ Faked atomic.Bool }

// Learn goes by the Date of a reply, since a program that a script starts may not follow fake_clock though the script does.
func (c *Clock) Learn(reply *http.Response) {
	if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
		c.Faked.Store(time.Since(date).Abs() > time.Minute)
	}
}

func (r Receiver) post(ctx context.Context, body []byte, caseTime time.Time) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprint("http://localhost:", r.Port, r.Path), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	if r.Clock.Faked.Load() {
		now = caseTime
	}
	request.Header = r.Sender.SignWebhook(body, r.Secret, now)
	request.Header.Set("X-Forwarded-Proto", "https") // or an application that insists on TLS would redirect
	reply, err := appproxy.Transport.RoundTrip(request)
	if err == nil {
		r.Clock.Learn(reply)
	}
	return reply, err
}
