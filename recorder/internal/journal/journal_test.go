package journal

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/recorder"
)

func recording(t *testing.T, j *Journal) recorder.Recording {
	t.Helper()
	r, err := j.Recording()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLargeActionsAreCutAndTooManyAreAnError(t *testing.T) {
	j := New(time.Now())
	add := func(count, size int) recorder.Recording {
		for range count {
			j.Action(recorder.Action{Kind: "note", Fields: recorder.Fields{"text": strings.Repeat("x", size)}})
		}
		recording, _ := j.Recording()
		return recording
	}
	if got := add(5, 9<<20); len(got.Actions) != 5 || len(got.Problems) > 0 || large.Size(got.Actions[0]) > large.Limit {
		t.Errorf("five large values gave %d actions and %v", len(got.Actions), got.Problems)
	}
	if got := add(200, large.Limit); len(got.Actions) > 5+large.Budget/large.Limit || len(got.Problems) != 1 {
		t.Errorf("200 that are not cut gave %d actions and %v", len(got.Actions), got.Problems)
	}
}

func TestClockTicksOnFromTheCase(t *testing.T) {
	at := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	j := New(at)
	time.Sleep(time.Millisecond)
	if now := j.Now(); !now.After(at) || now.Year() != 2020 || !j.At().Equal(at) {
		t.Errorf("the clock reads %s and started at %s", now, j.At())
	}
}

func TestEventsAreInOrderOfTimeAndMarkedWhenCut(t *testing.T) {
	j := New(time.Time{})
	j.Event(recorder.Event{Millis: 2, Summary: "second"})
	j.Event(recorder.Event{Millis: 1, Summary: "first"})
	for range maxEvents - 2 {
		j.Event(recorder.Event{Millis: 3})
	}
	if events := recording(t, j).Events; len(events) != maxEvents || events[0].Summary != "first" || events[1].Summary != "second" {
		t.Fatalf("got %d events, which start with %v", len(events), events[:2])
	}
	j.Event(recorder.Event{Millis: 4})
	if events := recording(t, j).Events; len(events) != maxEvents+1 || !strings.Contains(events[maxEvents].Summary, "cut") {
		t.Errorf("got %d events, which end with %v", len(events), events[len(events)-1])
	}
}

func TestDroppedActionsMakeAnError(t *testing.T) {
	j := New(time.Time{})
	var wires sync.WaitGroup
	for range 4 {
		wires.Go(func() {
			for range maxActions / 4 {
				j.Action(recorder.Action{})
			}
		})
	}
	wires.Wait()
	if r := recording(t, j); len(r.Actions) != maxActions || len(r.Problems) > 0 {
		t.Fatalf("at the limit: got %d actions and the problems %v", len(r.Actions), r.Problems)
	}
	j.Action(recorder.Action{})
	j.Action(recorder.Action{})
	if r := recording(t, j); len(r.Actions) != maxActions || len(r.Problems) != 1 || r.Problems[0].Code != recorder.AgentError {
		t.Errorf("past the limit: got %d actions and the problems %v", len(r.Actions), r.Problems)
	}
}

func TestOneSortOfProblemCannotCrowdOutAnother(t *testing.T) {
	j := New(time.Time{})
	for i := range 4 * maxProblems {
		j.Problem(recorder.Problem{Code: recorder.Denied, Subject: strconv.Itoa(i / 2)})
	}
	j.Problem(recorder.Problem{Code: recorder.Blocked, Subject: "0"})
	problems := recording(t, j).Problems
	if len(problems) != maxProblems+1 || problems[1].Subject != "1" || problems[maxProblems].Code != recorder.Blocked {
		t.Errorf("got %v, want each denial once up to the limit, and then the blocked call", problems)
	}
}

func TestOnlyMintedIDsAreMinted(t *testing.T) {
	j := New(time.Time{})
	j.Mint("re_new")
	if !j.Minted("re_new") || j.Minted("re_old") {
		t.Errorf("re_new is minted: %t; re_old is: %t", j.Minted("re_new"), j.Minted("re_old"))
	}
}

func TestFirstFaultIsKept(t *testing.T) {
	j, first := New(time.Time{}), errors.New("first")
	j.Fail(first)
	j.Fail(errors.New("second"))
	if _, err := j.Recording(); !errors.Is(err, first) {
		t.Errorf("got %v, want the first fault", err)
	}
}
