package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWordDiffKeepsWordsAndAmountsWhole(t *testing.T) {
	got := wordDiff("Chúng tôi đã hoàn 47.00 cho bạn", "Chúng tôi đã hoàn 47.50 cho bạn")
	want := []Span{{"Chúng tôi đã hoàn ", ""}, {"47.00", "human"}, {"47.50", "agent"}, {" cho bạn", ""}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("spans (-want +got):\n%s", diff)
	}
}

func TestWordDiffLosesNothingOfAMailWithManyWords(t *testing.T) {
	var mail strings.Builder
	for i := range 70_000 { // more than there are runes below the surrogates
		fmt.Fprintf(&mail, "w%d ", i)
	}
	got := wordDiff(mail.String(), mail.String()+"Bye")
	if want := []Span{{mail.String(), ""}, {"Bye", "agent"}}; !cmp.Equal(want, got) {
		t.Errorf("got %d spans, want the shared text and the added word", len(got))
	}
}
