package stripe

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/stripe/stripe-go/v76/webhook"

	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// WebhookSecret implements [service.WebhookSender].
func (*section) WebhookSecret() (variable, secret string) {
	return "STRIPE_WEBHOOK_SECRET", "whsec_" + rand.Text()
}

// SignWebhook implements [service.WebhookSender].
func (*section) SignWebhook(body []byte, secret string, now time.Time) http.Header {
	return http.Header{
		"Content-Type":     {"application/json; charset=utf-8"},
		"User-Agent":       {"Stripe/1.0 (+https://stripe.com/docs/webhooks)"},
		"Stripe-Signature": {fmt.Sprintf("t=%d,v1=%x", now.Unix(), webhook.ComputeSignature(now, body, secret))},
	}
}

// asWebhooks indents the events as Stripe does, so that a receiver which checks a body that it has encoded again fails here too.
func asWebhooks(made []object) (webhooks []service.Webhook) {
	for _, event := range made {
		body, _ := json.MarshalIndent(event.public().with(object{"pending_webhooks": 1}), "", "  ") // it was decoded from JSON
		webhooks = append(webhooks, service.Webhook{From: new(section).Key(), ID: event.id(), Type: event.text("type"), Body: body})
	}
	return webhooks
}
