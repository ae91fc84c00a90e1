package claims

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed phrases/*.yaml
var phraseFiles embed.FS

var builtIn = []string{Refund, Credit, Cancel}

// A form is a way in which a phrase speaks of an action.
type form string

const (
	own    form = "own"    // "we have refunded"
	done   form = "done"   // "has been refunded"
	state  form = "state"  // "is refunded", which may also be a rule or a promise
	denial form = "denial" // "we cannot refund"
	label  form = "label"  // "Refunded: $49", at the start of a line or a clause
)

// A phrasebook is one language's file. phrases/en.yaml says what each key means.
type phrasebook struct {
	Language string
	Words    map[string]string
	Cues     map[string]string
	Kinds    map[string]struct {
		Stems   []string
		Phrases map[string][]string `yaml:",inline"`
	}

	// patterns are compiled when a text first has one of the language's stems.
	patterns func() *patterns
}

type patterns struct {
	phrases map[string][]phrase

	joint, not, unsure, general, partly, earlier, subscription, inexact, otherAmount *regexp.Regexp
	total, filler, asks, tag, sameSum, otherSum                                      *regexp.Regexp
}

type phrase struct {
	form       form
	expression *regexp.Regexp
}

// phrasebooks panics on a mistake in an embedded file, which the tests would have met.
var phrasebooks = sync.OnceValue(func() (books []*phrasebook) {
	entries, _ := phraseFiles.ReadDir("phrases")
	for _, entry := range entries {
		data, _ := phraseFiles.ReadFile("phrases/" + entry.Name())
		book := &phrasebook{}
		if err := yaml.Unmarshal(data, book); err != nil {
			panic(entry.Name() + ": " + err.Error())
		}
		book.patterns = sync.OnceValue(book.compile)
		books = append(books, book)
	}
	return books
})

// phrasebookFor takes English for a text too short to tell, and nil for a language that is not built in.
func phrasebookFor(code string) *phrasebook {
	for _, book := range phrasebooks() {
		if book.Language == code || code == "" && book.Language == "en" {
			return book
		}
	}
	return nil
}

func (b *phrasebook) mentions(text, kind string) bool {
	return slices.ContainsFunc(b.Kinds[kind].Stems, func(stem string) bool { return strings.Contains(text, stem) })
}

func (b *phrasebook) compile() *patterns {
	cue := func(name string) *regexp.Regexp { return b.expression(b.Cues[name]) }
	p := &patterns{
		phrases: map[string][]phrase{}, joint: b.expression(",|" + b.Cues["joint"]),
		not: cue("not"), unsure: cue("unsure"), general: cue("general"), partly: cue("partly"), earlier: cue("earlier"),
		subscription: b.expression("{subscription}"), inexact: b.expression("%|" + b.Cues["inexact"]), otherAmount: cue("other_amount"),
		filler: cue("filler"), total: regexp.MustCompile("^ ," + cue("total").String()),
		asks: startingClause(cue("asks")), tag: cue("tag"), sameSum: startingClause(cue("same_sum")), otherSum: cue("other_sum"),
	}
	if b.Cues["inverted"] != "" {
		p.unsure = regexp.MustCompile(p.unsure.String() + "|^" + cue("inverted").String())
	}
	for kind, entry := range b.Kinds {
		for _, f := range []form{own, done, state, denial} {
			if list := entry.Phrases[string(f)]; len(list) > 0 {
				p.phrases[kind] = append(p.phrases[kind], phrase{f, b.expression(strings.Join(list, "|"))})
			}
		}
		if list := entry.Phrases[string(label)]; len(list) > 0 {
			p.phrases[kind] = append(p.phrases[kind], phrase{label, startingClause(b.expression(strings.Join(list, "|")))})
		}
	}
	return p
}

func startingClause(expression *regexp.Regexp) *regexp.Regexp {
	return regexp.MustCompile("(?:^| ,)" + expression.String())
}

var (
	wordName  = regexp.MustCompile(`\{[a-z_]+\}`)
	shorthand = strings.NewReplacer("~", `(?:[^ ,]+ |, ¤ , ){0,10}?`, "@", `(?:[^ ,]+ ){0,3}?`, "\n", "")
)

// expression matches whole words, as each has a space on either side.
func (b *phrasebook) expression(source string) *regexp.Regexp {
	for wordName.MatchString(source) {
		source = wordName.ReplaceAllStringFunc(source, func(name string) string {
			words, ok := b.Words[strings.Trim(name, "{}")]
			if !ok {
				panic(b.Language + ".yaml has no words named " + name)
			}
			return "(?:" + words + ")"
		})
	}
	return regexp.MustCompile(" (?:" + shorthand.Replace(source) + ") ")
}
