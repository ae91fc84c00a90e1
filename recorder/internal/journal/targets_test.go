package journal

import "testing"

func TestTargetsAreTheValuesThatMayBeIDs(t *testing.T) {
	got := Targets([]string{"cus_9", "7", "closed", "order 12 is late", "a@example.com", "7", "2025-03-01T10:00:00Z", ""})
	if want := "7 a@example.com cus_9"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
