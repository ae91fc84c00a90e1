package search

import (
	"strings"
	"testing"
)

func TestMatches(t *testing.T) {
	fields := map[string]string{"amount": "500", "name": `Ann "O'Neil"`, "metadata/order id": "88"}
	for text, want := range map[string]bool{
		`amount:500`: true, `amount=500`: true, `amount>500`: false, `amount>=500`: true, `amount<501`: true, `amount<=499`: false,
		`name:"ann \"o'neil\""`: true, `name~'NEIL'`: true, `name:"Ann"`: false, `-name~"neil"`: false,
		`email:null`: true, `email:"null"`: false, `-name:null`: true, `email>1`: false,
		`metadata['order id']:'88' amount>1`: true, `amount>1 AND amount>500`: false,
		`amount>500 or name~"ann"`: true, `amount>500 OR amount<500`: false,
	} {
		query, err := Parse(text)
		got := query.Matches(func(c Clause) string { return fields[strings.TrimSuffix(c.Field+"/"+c.Key, "/")] })
		if err != nil || got != want {
			t.Errorf("%s: got %t, %v; want %t", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`ann`: "unable to parse", `email:ann@example.com`: "unable to parse", `metadata:"88"`: "unable to parse",
		`a:1 AND`: "unable to parse", `a:1 b:2 OR c:3`: "cannot mix", `name~"an"`: "at least 3", `amount>"x"`: "whole number",
		strings.Repeat("a:1 ", 11): "up to 10",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
