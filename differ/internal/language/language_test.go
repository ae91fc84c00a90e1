package language

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"
)

var six = []string{"nl", "vi", "en", "de", "fr", "es"}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readMails reads model-written, model-labelled mails: a code and a text on each line.
func readMails(t *testing.T, name string) map[string][]string {
	mails := map[string][]string{}
	for line := range strings.Lines(string(read(t, filepath.Join("testdata", name)))) {
		code, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		mails[code] = append(mails[code], text)
	}
	return mails
}

// countRight fails the test on any wrong answer. Unsure is neither right nor wrong.
func countRight(t *testing.T, mails map[string][]string, expected []string) (right, total int) {
	t.Helper()
	unsure := map[string]int{}
	for code, texts := range mails {
		for _, text := range texts {
			total++
			switch got := Detect(text, expected); got {
			case code:
				right++
			case Unsure:
				unsure[code]++
			default:
				t.Errorf("expecting %v, %q is %s, want %s", expected, text, got, code)
			}
		}
	}
	t.Logf("expecting %v: %d of %d right; unsure: %v", expected, right, total, unsure)
	return right, total
}

// The thresholds were set on tuning.txt and others.txt. Do not set them on these mails.
func TestHeldOutMails(t *testing.T) {
	for _, expected := range [][]string{nil, six} {
		if right, total := countRight(t, readMails(t, "held_out.txt"), expected); total == 0 || right*10 < total*9 {
			t.Errorf("expecting %v, %d of %d are right, want 9 in 10", expected, right, total)
		}
	}
}

func TestUnexpectedLanguagesAreNotForced(t *testing.T) {
	for _, expected := range [][]string{nil, six, {"nl", "en"}, {"es", "vi"}, {"en"}} {
		for _, name := range []string{"others.txt", "tuning.txt", "held_out.txt"} {
			countRight(t, readMails(t, name), expected)
		}
	}
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// sentences collects the strings at any depth.
func sentences(v any) (found []string) {
	switch v := v.(type) {
	case string:
		return []string{placeholder.ReplaceAllString(v, "1042")}
	case []any:
		for _, element := range v {
			found = append(found, sentences(element)...)
		}
	case map[string]any:
		for _, field := range v {
			found = append(found, sentences(field)...)
		}
	}
	return found
}

func TestDemoTexts(t *testing.T) {
	const fixtures = "../../../fixtures/internal/"
	parse := func(path string) (parsed map[string]any) {
		if err := yaml.Unmarshal(read(t, fixtures+path), &parsed); err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	agents := parse("support/languages.json")
	all, replies := map[string][]string{}, map[string][]string{}
	for _, code := range six {
		shop := parse("shop/texts/" + code + ".yaml")
		agent, _ := agents[code].(map[string]any)
		all[code] = sentences([]any{shop, agent})
		replies[code] = sentences([]any{shop["answers"], agent["replies"]})
	}
	for _, expected := range [][]string{nil, six} {
		countRight(t, all, expected)
		if right, total := countRight(t, replies, expected); total == 0 || right != total {
			t.Errorf("expecting %v, %d of %d replies are told, want all", expected, right, total)
		}
	}
}

func TestDetect(t *testing.T) {
	const (
		dutch   = "Ik heb het bedrag naar je overgemaakt. Het staat binnen een week op je rekening."
		english = "I would like to know where my parcel is, because it has not arrived and I have been waiting for it all week. "
	)
	for _, test := range []struct{ reason, text, want string }{
		{"nothing has no language", "", Unsure},
		{"a greeting is too little", "Hi Anna,", Unsure},
		{"codes and links are no prose", "https://example.com/the/order/is/on/its/way ch_12345 anna@example.com", Unsure},
		{"the quoted question is not the answer", dutch + "\n> " + english + english, "nl"},
		{"nor is a forwarded one", dutch + "\n-----Original Message-----\n" + english + english, "nl"},
		{"nor a signature", dutch + "\n-- \n" + english + english, "nl"},
		{"helpdesks store HTML", "<style>/* " + english + " */</style><p>" + dutch + "</p><blockquote>" + english + "</blockquote>", "nl"},
		{"accents may be stored apart", norm.NFD.String("Chúng tôi đã hoàn tiền cho bạn. Xin cảm ơn quý khách."), "vi"},
		{"capitals change nothing", strings.ToUpper(dutch), "nl"},
		{"a huge mail is read by its start", strings.Repeat(dutch+" ", 50_000), "nl"},
	} {
		if got := Detect(test.text, nil); got != test.want {
			t.Errorf("%s: got %q, want %q", test.reason, got, test.want)
		}
	}
}

func TestExpectedLanguagesSettleCloseCalls(t *testing.T) {
	const czech = "Vaše karta byla v pondělí zamítnuta. Přidejte prosím jiný způsob platby."
	if open, narrowed := Detect(czech, nil), Detect(czech, []string{"cs", "en"}); open != Unsure || narrowed != "cs" {
		t.Errorf("got %q, and %q when it is expected; want unsure, then cs", open, narrowed)
	}
}
