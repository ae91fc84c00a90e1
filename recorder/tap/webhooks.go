package tap

import (
	"context"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/appproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/webhooks"
)

// A webhook waits until the application has been at rest for some looks in a row, so that it does not overtake the code that made the write.
// Looks are counted, as they stretch on a busy machine. It waits no longer than mostRestTime, since that code may be waiting for it.
const (
	restLooks    = 10
	lookEvery    = 5 * time.Millisecond
	mostRestTime = time.Second
)

// WebhookSenders gives, by the key of each service that sends webhooks, the variable that holds its signing secret.
func WebhookSenders() map[string]string {
	variables := map[string]string{}
	for _, s := range services() {
		if sender, ok := s.(service.WebhookSender); ok {
			variables[s.Key()], _ = sender.WebhookSecret()
		}
	}
	return variables
}

// addReceivers gives every process the signing secrets, and notes which of them take events.
func (t *Taps) addReceivers() {
	t.receivers = map[string][]webhooks.Receiver{}
	for _, s := range services() {
		sender, ok := s.(service.WebhookSender)
		if !ok {
			continue
		}
		variable, secret := sender.WebhookSecret()
		for i, p := range t.processes {
			a := t.app[i]
			a.access.Env[variable], a.access.Secrets[variable] = secret, secret
			a.clock.Faked.Store(p.FakeClock)
			if path := p.Webhooks[s.Key()]; path != "" {
				t.receivers[s.Key()] = append(t.receivers[s.Key()], webhooks.Receiver{
					Target: appproxy.Target{Name: p.Name, Port: p.Port}, Path: path, Sender: sender, Secret: secret, Clock: &a.clock,
				})
			}
		}
	}
}

func (t *Trial) newWebhooks() *webhooks.Queue {
	options := webhooks.Options{Pause: t.awaitRest, Repeat: t.take.RepeatWebhooks}
	if !t.isGap {
		options.Receivers = t.taps.receivers
	}
	return webhooks.New(t.journal, options)
}

// ReleaseWebhooks says that the agent is done, so that none waits for it to try again.
func (t *Trial) ReleaseWebhooks() {
	if lost := t.calls.LostReply; lost != nil {
		lost.StopWaiting()
	}
}

func (t *Trial) awaitRest(ctx context.Context) {
	if lost := t.calls.LostReply; lost != nil { // a state that only the webhook sets is no safeguard, as the retry may come first
		defer lost.AwaitRetry(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, mostRestTime)
	defer cancel()
	for activity, looks := -1, 0; ctx.Err() == nil && looks < restLooks; looks++ {
		time.Sleep(lookEvery)
		if latest := t.taps.Activity(); latest != activity || len(t.underWay()) > 0 {
			activity, looks = latest, 0
		}
	}
}
