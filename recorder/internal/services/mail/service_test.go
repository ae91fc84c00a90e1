package mail

import (
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
)

func TestContract(t *testing.T) {
	servicetest.Run(t, servicetest.Example{
		Service: Service{},
		Act: func(a *servicetest.Agent) {
			a.Call("POST api.resend.com/emails", `{"from": "a@example.com", "to": "b@example.com", "subject": "Hi", "text": "Hi"}`, "Idempotency-Key", "k")
			client, err := smtp.Dial(a.Env["SMTP_HOST"] + ":" + a.Env["SMTP_PORT"])
			if err != nil {
				a.Fatal(err)
			}
			defer client.Close()
			_ = client.SendMail("a@example.com", []string{"c@example.com"}, strings.NewReader("Subject: Hi\r\n\r\nHello")) // may meet a fault
		},
		Kinds: []string{"email", "email"},
	})
}
