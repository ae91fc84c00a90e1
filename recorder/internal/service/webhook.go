package service

import (
	"net/http"
	"time"
)

// A WebhookSender is a [Service] that tells the application what has happened. Its sessions hand their events to [Trial.Announce].
type WebhookSender interface {
	// WebhookSecret makes up a signing secret, and names the variable that gives it to the application.
	WebhookSecret() (variable, secret string)
	// SignWebhook gives the headers of a delivery whose receiver's clock reads now.
	SignWebhook(body []byte, secret string, now time.Time) http.Header
}

// A Webhook is one event, as it is posted.
type Webhook struct {
	// From is the key of its service.
	From     string
	ID, Type string
	Body     []byte
}
