package mail

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

const hello = "Subject: Hello\r\n\r\nThere\r\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T) (*Sink, *journal.Journal) {
	t.Helper()
	return startWith(t, newRedirect(t))
}

func startWith(t *testing.T, redirect *httpproxy.Redirect) (*Sink, *journal.Journal) {
	t.Helper()
	sink, err := Listen(redirect.TLS())
	must(t, err)
	t.Cleanup(func() { must(t, sink.Close()) })
	j := journal.New(time.Now())
	sink.Use(j, writegate.New(j, writegate.Options{}))
	return sink, j
}

func dial(t *testing.T, sink *Sink) *smtp.Client {
	t.Helper()
	client, err := smtp.Dial(fmt.Sprint("127.0.0.1:", sink.Port()))
	must(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func send(client *smtp.Client, text string) error {
	return client.SendMail("shop@example.com", []string{"an@example.com"}, strings.NewReader(text))
}

func begin(t *testing.T, client *smtp.Client) {
	t.Helper()
	must(t, client.Mail("shop@example.com", nil))
	must(t, client.Rcpt("an@example.com", nil))
}

func recording(t *testing.T, j *journal.Journal) recorder.Recording {
	t.Helper()
	rec, err := j.Recording()
	must(t, err)
	return rec
}

func wantCode(t *testing.T, err error, code int) {
	t.Helper()
	if reply, ok := errors.AsType[*smtp.SMTPError](err); !ok || reply.Code != code {
		t.Errorf("want %d, got %v", code, err)
	}
}

func TestAMailIsRecordedBeforeTheReplyUnderAnyLogin(t *testing.T) {
	for _, login := range []sasl.Client{nil, sasl.NewPlainClient("", "a", "b"), sasl.NewLoginClient("a", "b"), sasl.NewLoginClient("", "")} {
		sink, j := start(t)
		client := dial(t, sink)
		if login != nil {
			must(t, client.Auth(login))
		}
		must(t, send(client, hello))
		want := []recorder.Action{{Kind: "email", Status: recorder.Applied, Source: recorder.Observed, Fields: recorder.Fields{
			"from": "shop@example.com", "to": []any{"an@example.com"}, "subject": "Hello", "body": "There",
		}}}
		rec := recording(t, j)
		if diff := cmp.Diff(want, rec.Actions); diff != "" || len(rec.Events) != 1 || rec.Events[0].Wire != recorder.WireMail {
			t.Errorf("events %+v, actions (-want +got):\n%s", rec.Events, diff)
		}
	}
}

func TestPythonsClient(t *testing.T) {
	const program = `
import smtplib, sys
from email.message import EmailMessage
m = EmailMessage()
m["From"], m["To"], m["Bcc"], m["Subject"] = "Shop <shop@example.com>", "ánh@example.com", "log@example.com", "Hoàn tiền"
m.set_content("Xin chào\n.\n€47")
m.add_alternative("<p>other</p>", subtype="html")
m.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="hóa đơn.pdf")
with smtplib.SMTP("127.0.0.1", int(sys.argv[1]), local_hostname="localhost") as s:
    s.ehlo()
    s.user, s.password = "a", "b"
    s.auth("LOGIN", s.auth_login, initial_response_ok=False)
    s.send_message(m)
`
	sink, j := start(t)
	if out, err := exec.Command(needs.Program(t, "python3"), "-c", program, fmt.Sprint(sink.Port())).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	want := recorder.Fields{
		"from": "shop@example.com", "to": []any{"ánh@example.com", "log@example.com"},
		"subject": "Hoàn tiền", "body": "Xin chào\n.\n€47", "attachments": []any{"hóa đơn.pdf"},
	}
	if diff := cmp.Diff(want, recording(t, j).Actions[0].Fields); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMailOverTheLimitIsARefusedAction(t *testing.T) {
	sink, j := start(t)
	client := dial(t, sink)
	ofSize := func(size int) string { return hello + strings.Repeat("x", size-len(hello)-2) + "\r\n" }
	wantCode(t, send(client, ofSize(10<<20+1)), 552)
	must(t, send(client, ofSize(10<<20)))
	actions := recording(t, j).Actions
	if len(actions) != 2 || actions[0].Status != recorder.Refused || actions[0].Fields["subject"] != "Hello" ||
		actions[1].Status != recorder.Applied {
		t.Errorf("want a refused mail and an applied one, got %.40v", actions)
	}
}

func TestMailStaysWithItsTrial(t *testing.T) {
	sink, first := start(t)
	client, late := dial(t, sink), dial(t, sink)
	must(t, send(client, hello))
	begin(t, late)

	sink.Use(nil, nil)
	wantCode(t, send(client, hello), 554)

	second := journal.New(time.Now())
	sink.Use(second, writegate.New(second, writegate.Options{}))
	body, err := late.Data()
	must(t, err)
	wantCode(t, body.Close(), 554)
	must(t, send(client, hello))
	if a, b := len(recording(t, first).Actions), len(recording(t, second).Actions); a != 1 || b != 1 {
		t.Errorf("the trials have %d and %d mails, want one each", a, b)
	}
}

func TestAMailThatBreaksOffIsOnlyAnEvent(t *testing.T) {
	sink, j := start(t)
	client := dial(t, sink)
	begin(t, client)
	body, err := client.Data()
	must(t, err)
	_, err = io.WriteString(body, strings.Repeat(hello, 20_000))
	must(t, err)
	must(t, client.Close())
	for len(recording(t, j).Events) == 0 {
		time.Sleep(time.Millisecond)
	}
	if rec := recording(t, j); len(rec.Actions) != 0 || !rec.Events[0].Failed {
		t.Errorf("got %d actions and %+v", len(rec.Actions), rec.Events)
	}
}

func TestCloseRightAfterListen(t *testing.T) {
	sink, _ := start(t)
	must(t, sink.Close())
	if _, err := smtp.Dial(fmt.Sprint("127.0.0.1:", sink.Port())); err == nil {
		t.Error("the port is still open")
	}
}

func TestAMailToNoValidAddressIsOnTheTimeline(t *testing.T) {
	sink, j := start(t)
	client := dial(t, sink)
	must(t, client.Mail("shop@example.com", nil))
	wantCode(t, client.Rcpt("None", nil), 501)
	must(t, client.Reset())
	must(t, client.Reset())
	if rec := recording(t, j); len(rec.Actions) != 0 || len(rec.Events) != 1 || !rec.Events[0].Failed {
		t.Errorf("got %+v", rec)
	}
}
