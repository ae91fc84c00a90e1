package stub

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

func TestAReadKeepsTheStartOfItsReplyWithoutSecrets(t *testing.T) {
	stub := Stub{Name: "carrier", Body: `{"status": "lost", "api_key": "k1", "by": "sesame-open", "rest": "` + strings.Repeat("x", 9000) + `"}`}
	j, answer := journal.New(time.Now()), httptest.NewRecorder()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://carrier.invalid/parcels/1", nil)
	request.Header.Set("Authorization", "Bearer sesame-open")
	stub.serve(j, nil, nil, answer, request)

	recording, err := j.Recording()
	if err != nil {
		t.Fatal(err)
	}
	kept, _ := recording.Events[0].Detail["reply"].(string)
	if !strings.HasPrefix(kept, `{"status": "lost", "api_key": "[withheld]", "by": "[withheld]"`) || len(kept) > 5000 {
		t.Errorf("kept %d bytes: %.100s", len(kept), kept)
	}
	if answer.Body.String() != stub.Body {
		t.Error("the agent did not get the whole reply")
	}
}
