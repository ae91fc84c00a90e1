package main

import (
	"os"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

func deepJSON(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestLimitsThatNeedNoCopy(t *testing.T) {
	p := newFaultyProject(t)
	refused := func(args, says string) {
		output := p.exits(2, args)
		if p.says(output, says); strings.Contains(output, "Copying") {
			t.Errorf("%s was refused only after the copy", args)
		}
	}
	refused("run --last 100001", "limited to 100,000 cases")
	refused("run --repeat 1001", "limited to 1,000 trials")
	refused("run --shard 1/1001", "at most 1,000")

	p.write("huge.csv", "id\n")
	p.check(os.Truncate(p.path("huge.csv"), 1<<30+1)) // which takes no room
	p.replace("replaydiff.yaml", "cases:", "imports: {desk: {file: huge.csv}}\ncases:")
	refused("run", "limit of 1 GiB")
}

func TestEachWireNamesItsLimit(t *testing.T) {
	needs.Program(t, "curl")
	p := newFaultyProject(t)
	p.replace("replaydiff.yaml", "compare:", `network: {stubs: [{name: hook, match: "POST hook.invalid/*", status: 200}]}`+"\ncompare:")
	big := strings.Repeat(strings.Repeat("x", 63)+"\n", 11<<20/64)
	p.write("big", big)
	p.write("big.sql", "select '"+big+"'")
	p.write("big.eml", "Subject: big\n\n"+big)
	p.write("deep", `{"kind": "note", "fields": {"a": `+deepJSON(20_000)+"}}\n")
	p.write("deep.sql", "insert into notes (data) values ('"+deepJSON(12_000)+"')")
	const hook = `curl -sx "$HTTP_PROXY" -H 'Content-Type: application/json' http://hook.invalid/ --data-binary `
	tests := map[string]struct{ agent, says string }{
		"40": {"sql -f big.sql", "10 MiB"},
		"39": {`curl -s --noproxy '*' -u "$STRIPE_API_KEY:" --data-binary @big "$STRIPE_API_BASE/v1/refunds"`, "10 MiB"},
		"38": {`curl -s --noproxy '*' --crlf --mail-from a@example.com --mail-rcpt b@example.com -T big.eml "smtp://$SMTP_HOST:$SMTP_PORT"`, "10 MiB"},
		"37": {hook + "@big", "10 MiB"},
		"36": {`tr -d '\n' <big >>"$REPLAYDIFF_ACTIONS"`, "10 MiB"},
		"35": {`cat deep >>"$REPLAYDIFF_ACTIONS"`, "200 deep"},
		"34": {"sql -f deep.sql", "200 deep"},
		"33": {`yes '{"kind": "note"}' | head -n 10001 >>"$REPLAYDIFF_ACTIONS"`, "10,000 actions"},
		"32": {`sql -c "insert into notes (body) select n from generate_series(1, 10001) n"`, "10,000 actions"},
	}
	for id, test := range tests {
		p.write("case-"+id+".sh", "{ "+test.agent+"; } >/dev/null 2>&1 || true")
	}
	p.exits(0, "run --workers 2 --out out")
	for result, err := range p.open("out").Results() {
		p.check(err)
		test, planted := tests[result.Case]
		if planted == (result.Verdict == differ.Match) {
			t.Errorf("case %s (%s): the verdict is %s", result.Case, test.agent, result.Verdict)
		}
		said := "case " + result.Case + ": "
		for _, problem := range result.Problems {
			said += problem.Message + "\n"
		}
		for _, action := range result.Agent {
			said += action.Refusal
		}
		p.says(said, test.says)
	}
}
