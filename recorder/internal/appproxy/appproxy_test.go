package appproxy

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// front returns the address at which the agent calls a backend.
func front(t *testing.T, backend http.HandlerFunc) (url string, calls *Calls, j *journal.Journal) {
	server := httptest.NewServer(backend)
	t.Cleanup(server.Close)
	calls, j = New(nil), journal.New(time.Now()).As(recorder.ActorAgent)
	to := Target{"shop", server.Listener.Addr().(*net.TCPAddr).Port}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { calls.Serve(j, to, w, r) }))
	t.Cleanup(proxy.Close)
	t.Cleanup(calls.End)
	return proxy.URL, calls, j
}

func TestACallPassesWholeAndIsKeptBoundedWithoutCredentials(t *testing.T) {
	url, calls, j := front(t, func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusConflict)
		_, _ = io.WriteString(w, r.Header.Get("Authorization")+r.URL.RawQuery+string(sent))
	})
	sent := `{"order": 7, "password": "SECRET\"SECRET", "note": "` + strings.Repeat("é", 1<<20) + `"}`
	request, _ := http.NewRequest(http.MethodPost, url+"/refunds?api_key=SECRET&dry=1&", strings.NewReader(sent))
	request.Header.Set("Authorization", "Bearer SECRET-of-the-agent ?")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if got, _ := io.ReadAll(reply.Body); string(got) != "Bearer SECRET-of-the-agent ?api_key=SECRET&dry=1&"+sent {
		t.Errorf("the call was changed: %.200s", got)
	}
	calls.End()
	recording, _ := j.Recording()
	kept, _ := json.Marshal(recording)
	if strings.Contains(string(kept), "SECRET") || len(kept) > 3*4<<10 || !strings.Contains(string(kept), `\"order\": 7`) {
		t.Errorf("kept %d bytes: %.900s", len(kept), kept)
	}
	if len(recording.Actions) != 1 || recording.Actions[0].Status != recorder.Refused || recording.Events[0].Summary != "POST shop/refunds" {
		t.Errorf("got %.900s", kept)
	}
}

func TestAWriteIsUnderWayAfterItsCallerHasLeft(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	url, calls, j := front(t, func(_ http.ResponseWriter, r *http.Request) {
		leave()
		<-r.Context().Done()
	})
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+"/slow", nil)
	if reply, err := http.DefaultClient.Do(request); err == nil {
		reply.Body.Close()
		t.Fatal("got a reply")
	}
	time.Sleep(50 * time.Millisecond)
	if pending := calls.Pending(); len(pending) != 1 || pending[0] != "POST shop/slow" {
		t.Errorf("under way: %q", pending)
	}
	calls.End()
	if recording, _ := j.Recording(); len(recording.Events) != 1 || !recording.Events[0].Failed || len(recording.Actions) > 0 {
		t.Errorf("a call with no reply has failed, but was not refused: %+v", recording)
	}
}

func TestAnOpenStreamIsNoWork(t *testing.T) {
	url, calls, _ := front(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	reply, err := http.Get(url + "/events")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if pending := calls.Pending(); len(pending) > 0 {
		t.Errorf("under way: %q", pending)
	}
}
