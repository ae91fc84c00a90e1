package mask

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// A Key masks what does not come from the copy, the config's literals and the agent's constants, as the copy was masked.
// The nil Key masks nothing.
type Key struct {
	rules   map[string]string
	secret  string
	excerpt Excerpt
	// known and erased are nil for a snapshot, which must not tell whether a guess is right.
	known  *known
	erased map[cell]bool
	// codes are the masker's.
	codes     map[string]bool
	rewritten []uint32
}

// Rewritten lists the tables in which [Apply] replaced rows, and so left dead ones.
func (k *Key) Rewritten() []uint32 {
	if k == nil {
		return nil
	}
	return k.rewritten
}

// An Excerpt is the part of a key that a snapshot keeps. It covers only values
// that the project's own files spell out, and has their digests in their place.
type Excerpt struct {
	// Literals are the config's literals and stubs that change.
	Literals map[string]string `json:"literals,omitempty"`
	// Digests are those that the faker made with the secret.
	Digests map[string][]byte `json:"digests,omitempty"`
}

// Reopen gives a snapshot's key. It knows more if the secret is at hand.
func Reopen(cfg *config.Config, excerpt Excerpt) *Key {
	if len(cfg.Mask) == 0 {
		return nil
	}
	return &Key{rules: cfg.Mask, secret: existingSecret(cfg.Dir), excerpt: excerpt}
}

// Excerpt returns what is needed to mask the values that stand in the project's files.
func (k *Key) Excerpt(cfg *config.Config) Excerpt {
	if k == nil {
		return Excerpt{}
	}
	recording := *k.known
	recording.fake = newFaker(k.secret)
	recording.fake.made = map[string][]byte{}
	recording.mask(strings.Join(cfg.Agent.Command, "\n"), none)
	for text := range readTexts(projectFiles(cfg)) {
		recording.mask(text, none)
	}
	return Excerpt{Literals: k.excerpt.Literals, Digests: recording.fake.made}
}

func (k *Key) faker() faker {
	fake := newFaker(k.secret)
	fake.kept = k.excerpt.Digests
	return fake
}

func fingerprint(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// MaskConfig masks the literals of the config's queries, and its stubs, so that they agree with the rows.
func (k *Key) MaskConfig(cfg *config.Config) {
	if k == nil {
		return
	}
	editLiterals(cfg, func(literal string, _ kind) string {
		if masked, found := k.excerpt.Literals[fingerprint(literal)]; found {
			return masked
		}
		return literal
	})
}

// maskLiterals works out what [Key.MaskConfig] will do. Setup files are not masked, so what they spell out stays.
func (m *masker) maskLiterals(cfg *config.Config) map[string]string {
	literals := map[string]string{}
	w, setup := walker{change: m.known.mask}, slices.Collect(readTexts(cfg.Setup))
	editLiterals(cfg, func(literal string, k kind) string {
		inSetup := func(text string) bool { return strings.Contains(text, literal) }
		if masked := w.text(literal, k); masked != literal && !m.codes[literal] && !slices.ContainsFunc(setup, inSetup) {
			literals[fingerprint(literal)] = masked
		}
		return literal
	})
	return literals
}

var (
	sqlQuoted  = text.LazyRegexp(`(?s)--[^\n]*|/\*.*?\*/|"[^"]*"|'(?:[^']|'')*'`)
	comparison = text.LazyRegexp(`(?i)(=|<>|like|\bin\s*\([^()]*)\s*$`)
)

// editLiterals passes a query's literal as a label unless it is compared, so that 'refund' as kind is nobody's name.
func editLiterals(cfg *config.Config, change func(literal string, k kind) string) {
	for _, q := range cfg.Queries() {
		q.SQL = editMatches(sqlQuoted(), q.SQL, func(before, quoted string) string {
			if quoted[0] != '\'' {
				return quoted
			}
			literal, k := strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'"), label
			if comparison().MatchString(before) {
				k = none
			} else if start, end := nextWord(literal, 0); start == 0 && end == len(literal) {
				return quoted
			}
			return "'" + strings.ReplaceAll(change(literal, k), "'", "''") + "'"
		})
	}
	for _, data := range cfg.Data() {
		*data = conf.Data(change(string(*data), none))
	}
}

func editMatches(shape *regexp.Regexp, text string, change func(before, match string) string) string {
	var edits []edit
	for _, at := range shape.FindAllStringIndex(text, -1) {
		edits = append(edits, edit{from: at[0], to: at[1], with: change(text[:at[0]], text[at[0]:at[1]])})
	}
	return applyEdits(text, edits)
}
