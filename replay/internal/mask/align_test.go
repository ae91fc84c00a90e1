package mask

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func aligned(key *Key, human, agent any) any {
	recording := recorder.Recording{Actions: []recorder.Action{{Fields: recorder.Fields{"v": agent}}}}
	key.Align([]recorder.Action{{Fields: recorder.Fields{"v": human}}}, &recording)
	return recording.Actions[0].Fields["v"]
}

func TestAgentsConstantEqualsItsMaskAndNoOther(t *testing.T) {
	k, key := knownPeople(), &Key{secret: testSecret}
	for _, c := range []struct {
		as           kind
		right, wrong string
	}{
		{email, "xq@corp.example", "xq@corp.example.org"},
		{email, " Billing Team <XQ@Corp.example> ", " Billing Team <tom@corp.example> "},
		{none, "/u?e=xq%40corp.example", "/v?e=xq%40corp.example"},
		{name, "Xavier Quibble", "Quibble Xavier"},
		{name, "B. Lee", "b. lee"},
		{name, "王小明", "王小"},
		{phone, "+31 6 1234 5634", "+32 6 1234 5634"},
		{phone, "555 0199", "555 0198"},
		{redact, "ok", "OK"},
		{redact, "(Fraud: see note 7.)", "(Fraud: see note 7, and 8.)"},
		{prose, "Xavier will call 06-12345634 about 5 cups", "Xavier will call 06-12345634 about 7 cups"},
		{prose, "Paid to NL91 ABNA 0417 1643 00 at 12 Mill Lane", "Paid to NL91 ABNA 0417 1643 01 at 12 Mill Lane"},
		{none, "Xavier Quibble, signed Xavier", "Xavier Quibble, signed Zoë"},
	} {
		k.learn(c.right, c.as)
		human := k.mask(c.right, c.as)
		if human == c.right || aligned(key, human, c.right) != human || aligned(key, human, human) != human {
			t.Errorf("%q became %q, and the person's is %q", c.right, aligned(key, human, c.right), human)
		}
		if aligned(key, human, c.wrong) == human {
			t.Errorf("%q was taken for %q", c.wrong, c.right)
		}
	}
	human := json.Number(k.mask("31612345634", phone))
	if got := aligned(key, human, json.Number("31612345634")); got != human {
		t.Errorf("got the number %#v, want %s", got, human)
	}
}

func TestSnapshotKnowsOnlyTheProjectsValues(t *testing.T) {
	t.Setenv(SecretVariable, "")
	cfg := &config.Config{Dir: t.TempDir(), Mask: map[string]string{"t.email": "email"}}
	for file, text := range map[string]string{"agent.py": "TO = 'xq@corp.example'", "export.csv": "tom@corp.example"} {
		if err := os.WriteFile(filepath.Join(cfg.Dir, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	k := knownPeople()
	excerpt := (&Key{secret: testSecret, known: k}).Excerpt(cfg)
	agrees := func(address string) bool {
		return aligned(Reopen(cfg, excerpt), k.fake.address(address), address) == k.fake.address(address)
	}
	if !agrees("xq@corp.example") || agrees("tom@corp.example") {
		t.Error("without the secret, the agent's address must be known, and a guess at a customer's must fail")
	}
	t.Setenv(SecretVariable, testSecret)
	if !agrees("tom@corp.example") {
		t.Error("with the secret, any address must be known")
	}
}

func TestConfigFollowsTheRows(t *testing.T) {
	m := &masker{known: knownPeople(), codes: map[string]bool{"Open": true}}
	m.known.learn("Alice", name)
	m.known.learn("Open", name)
	const sql = "-- Pat's\nselect 'Alice' as kind, 'xq@corp.example' from t where a = 'Alice' and b in ('x', 'Pat O''Brien') and state = 'Open'"
	section := &struct {
		conf.NoSection
		Query  conf.Query
		Bodies []conf.Data
	}{Query: conf.Query{SQL: sql}, Bodies: []conf.Data{`{"owner": "xq@corp.example"}`}}
	cfg := &config.Config{Human: []config.Human{{Query: config.Query{SQL: sql}}}, Services: []conf.Section{section}}
	(&Key{excerpt: Excerpt{Literals: m.maskLiterals(cfg)}}).MaskConfig(cfg)
	fake := m.known.fake
	address := fake.address("xq@corp.example")
	want := strings.NewReplacer("xq@corp.example", address, "= 'Alice", "= '"+fake.name("Alice"), "Pat O''Brien", fake.name("Pat O''Brien")).Replace(sql)
	if cfg.Human[0].Query.SQL != want || section.Query.SQL != want || string(section.Bodies[0]) != `{"owner": "`+address+`"}` {
		t.Errorf("got %v and %v, want %s", cfg.Human, section, want)
	}
}
