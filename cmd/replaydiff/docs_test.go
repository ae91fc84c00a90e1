package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/replaydiff/replaydiff/replay"
)

// manual holds the text of each page, by path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	parts, _ := filepath.Glob("../../docs/*/*.md")
	front, _ := filepath.Glob("../../*.md")
	pages := map[string]string{}
	for _, path := range slices.Concat(front, paths, parts) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

var (
	commandLine = regexp.MustCompile(`(?m)(?:^|[ /])replaydiff ((?:\\\n|[^#|>&;\n])+)`)
	shellWord   = regexp.MustCompile(`(?:\$\{\{.*?\}\}|\$\(\(.*?\)\)|"[^"]*"|'[^']*'|[^\s\\])+`)
)

func TestCommandsInTheManualAndTheHelpAreValid(t *testing.T) {
	scripts := map[string]string{}
	for path, page := range manual(t) {
		scripts[path] = strings.Join(blocks(page, "sh"), "\n")
	}
	for _, cmd := range rootCommand().Commands() {
		if scripts[cmd.Name()+" --help"] = cmd.Example; cmd.Example == "" && !cmd.Hidden {
			t.Errorf("the help of %s has no example", cmd.Name())
		}
	}
	checked := 0
	for where, script := range scripts {
		for _, line := range commandLine.FindAllStringSubmatch(script, -1) {
			if err := parseCommand(shellWord.FindAllString(line[1], -1)); err != nil {
				t.Errorf("%s: replaydiff %s: %v", where, line[1], err)
			}
			checked++
		}
	}
	if checked < len(scripts) {
		t.Errorf("found only %d commands in %d texts", checked, len(scripts))
	}
}

func parseCommand(words []string) error {
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestEveryCommandAndFlagIsListed(t *testing.T) {
	lines := strings.Split(manual(t)["../../docs/reference/commands.md"], "\n")
	for _, cmd := range rootCommand().Commands() {
		row := slices.IndexFunc(lines, regexp.MustCompile("^\\| `"+cmd.Name()+"\\b").MatchString)
		if row < 0 {
			if !cmd.Hidden {
				t.Errorf("docs/reference/commands.md lacks %s", cmd.Name())
			}
			continue
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(lines[row], "--"+flag.Name) {
				t.Errorf("docs/reference/commands.md lacks %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
}

var forOtherPrograms = regexp.MustCompile(`(?m)^jobs:`)

func TestConfigsInTheManualAreRead(t *testing.T) {
	for path, page := range manual(t) {
		for _, config := range slices.DeleteFunc(blocks(page, "yaml"), forOtherPrograms.MatchString) {
			file := filepath.Join(t.TempDir(), defaultConfig)
			if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := replay.ReadRules(file); err != nil { // which checks the keys of every section
				t.Errorf("%s: %v\n%s", path, err, config)
			}
		}
	}
}

func TestTheManualStaysShort(t *testing.T) {
	words := 0
	for path, page := range manual(t) {
		if strings.Contains(path, "/docs/") {
			words += len(strings.Fields(page))
		}
	}
	if words > 20_000 {
		t.Errorf("the manual has %d words: make room, or leave a rare case to its error message", words)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			heading := regexp.MustCompile("(?im)^#+ `?" + strings.ReplaceAll(link[2], "-", `\W+`))
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.MatchString(pages[target]) {
				t.Errorf("%s links to %s, which is not there", path, link[0])
			}
		}
		if name := strings.TrimPrefix(path, "../../"); name != "README.md" && !strings.Contains(pages["../../README.md"], name) {
			t.Errorf("the README does not list %s", name)
		}
	}
}
