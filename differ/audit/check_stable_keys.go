package audit

import (
	"maps"
	"regexp"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

var stableKeysCheck = checkRule{
	name:  "stable-keys",
	asks:  "Each Stripe write has a key that no SDK made up, that is the same after a crash, and that is never reused with other parameters.",
	ofRun: true,
	begin: func(q *inquiry) inspector {
		return &keyInspector{
			inquiry: q, first: map[string]keyUse{}, bare: map[string]sighting{}, repeated: map[string]bool{}, deletes: map[string]bool{},
		}
	},
}

var (
	// sdkKey matches the keys of stripe-go and stripe-node.
	sdkKey = regexp.MustCompile(`^(\d{19}_[\w-]{6}|stripe-node-retry-.*)$`)
	// randomKey matches those of Stripe's other SDKs, and may be the agent's own all the same.
	randomKey = regexp.MustCompile(`^[[:xdigit:]]{8}-[[:xdigit:]]{4}-4[[:xdigit:]]{3}-[[:xdigit:]]{4}-[[:xdigit:]]{12}$`)
)

const (
	deriveKey      = "Derive each idempotency key from the case and the action, so that a new process arrives at the same one."
	runCrashResume = "Run replaydiff drill --only crash-resume on this run, with --case for a case of each kind of write."
)

type keyUse struct {
	id, digest string
	trial      int
}

type keyInspector struct {
	*inquiry
	// first is by key.
	first map[string]keyUse
	// bare has the kinds whose keys are random UUIDs, and repeated those in which a second process sent the same key.
	bare     map[string]sighting
	repeated map[string]bool
	// deletes has the digests of the DELETE requests.
	deletes map[string]bool
	writes  int
}

// noteDeletes reads the timeline, as a send does not give its method.
func (k *keyInspector) noteDeletes(result differ.Result) {
	for _, event := range result.Events {
		if digest, ok := event.Detail["digest"].(string); ok && event.Code == recorder.KeyIgnored {
			k.deletes[digest] = true
			k.remark(sighting{id: result.Case, quote: event.Summary}, "A DELETE needs no key: Stripe ignores it there.")
		}
	}
}

func (k *keyInspector) needsKey(send recorder.Send) bool {
	return takesKey(send) && !k.deletes[send.Digest]
}

func (k *keyInspector) see(result differ.Result) {
	k.noteDeletes(result)
	digests := map[string]string{} // trials are worlds apart, so the same case may ask for something else in another
	for _, send := range slices.DeleteFunc(slices.Clone(result.Sends), func(s recorder.Send) bool { return !k.needsKey(s) }) {
		k.writes++
		key, at := send.IdempotencyKey, sighting{id: result.Case, quote: request(send)}
		first, known := k.first[key]
		switch {
		case key == "":
			k.fail(at, deriveKey, "The agent sent %s with no idempotency key.", send.Kind)
			continue
		case sdkKey.MatchString(key):
			k.fail(at, deriveKey, "The agent sent %s with a key that the SDK made up.", send.Kind)
			continue
		case known && first.id != result.Case && first.digest != send.Digest, digests[key] != "" && digests[key] != send.Digest:
			at.quote += "; first sent in case " + first.id
			k.fail(at, "Give each operation a key of its own.", "The agent sent %s with a key that it had used for other parameters.", send.Kind)
		case known && first.id == result.Case && first.trial != result.Trial:
			k.repeated[send.Kind] = true
		case !randomKey.MatchString(key):
			k.pass(at, "The agent sent %s with a key of its own.", send.Kind)
		case k.bare[send.Kind].id == "":
			k.bare[send.Kind] = at
		}
		if digests[key] = send.Digest; !known {
			k.first[key] = keyUse{result.Case, send.Digest, result.Trial}
		}
	}
}

func (k *keyInspector) conclude() {
	if !k.watched() {
		return
	}
	if k.writes == 0 {
		k.doubt(sighting{}, replayActing, "The agent made no Stripe write that takes a key.")
		return
	}
	if k.restarts() == 0 {
		k.doubt(sighting{}, runCrashResume, "The agent was not seen to go on after a crash.")
	}
	for _, kind := range slices.Sorted(maps.Keys(k.bare)) {
		if !k.repeated[kind] {
			k.doubt(k.bare[kind], runCrashResume, "The key of %s is a random UUID, as an SDK's is, and was not seen again after a restart.", kind)
		}
	}
	k.sumUp("Each of %s had a key of the agent's own, and none changed after a crash.", text.Count(k.writes, "Stripe write"))
}

// restarts compares the keys before and after each crash of the drill, and counts the trials that showed something.
func (k *keyInspector) restarts() (shown int) {
	for _, drill := range k.Drills {
		for _, trial := range drill.Trials {
			if drill.Name == crashResume.name && trial.Result != Skipped && len(trial.Starts) > 1 && k.compareStarts(trial) {
				shown++
			}
		}
	}
	return shown
}

func (k *keyInspector) compareStarts(trial DrillTrial) (shown bool) {
	var later []recorder.Send
	for _, start := range trial.Starts[1:] {
		later = append(later, start.Sends...)
	}
	for _, send := range trial.Starts[0].Sends {
		if k.needsKey(send) {
			shown = k.compareSends(trial, send, later) || shown
		}
	}
	return shown
}

func (k *keyInspector) compareSends(trial DrillTrial, send recorder.Send, later []recorder.Send) (shown bool) {
	at := sighting{id: trial.Case, quote: request(send), drill: crashResume.name}
	again := slices.IndexFunc(later, func(s recorder.Send) bool {
		return s.Digest == send.Digest || s.IdempotencyKey != "" && s.IdempotencyKey == send.IdempotencyKey
	})
	switch {
	case again < 0 && trial.Result == Failed:
		k.doubt(at, deriveKey, "After a crash the agent paid twice, with other parameters and another key for %s.", send.Kind)
	case again < 0 && trial.Starts[len(trial.Starts)-1].End != Finished:
		return false
	case again < 0:
		k.pass(at, "After a crash, %s was not sent again.", send.Kind)
	case later[again].Digest != send.Digest:
		k.fail(at, "Store an operation's parameters with its key, and send both again.",
			"After a crash, the key of %s came with other parameters.", send.Kind)
	case later[again].IdempotencyKey != send.IdempotencyKey || send.IdempotencyKey == "":
		at.quote += "; then " + request(later[again])
		k.fail(at, deriveKey, "After a crash, %s was sent again without the same key.", send.Kind)
	default:
		k.repeated[send.Kind] = true
		k.pass(at, "After a crash, %s was sent again with the same key.", send.Kind)
	}
	return true
}
