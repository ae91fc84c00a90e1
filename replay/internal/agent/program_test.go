package agent

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestNewRefusesWhatCannotRun(t *testing.T) {
	for want, command := range map[string][]string{
		"no agent to run":                     nil,
		"name is empty":                       {""},
		`no program "absent-program" on PATH`: {"absent-program"},
		"relative to the config's folder":     {"./absent"},
		"commas between":                      {"node agent.js"},
		"chmod +x":                            {"src/agent.py"},
		"is a folder":                         {"./src"},
		"only set once a case starts":         {"./${REPLAYDIFF_CASE}"},
		"command[1]: the variable UNSET_WORD": {"sh", "${UNSET_WORD}"},
	} {
		cfg := project(t, command...)
		writeFile(t, filepath.Join(cfg.Dir, "src/agent.py"), "", 0o600)
		if _, err := New(cfg, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", command, want, err)
		}
	}
}

func TestTheProgramIsFoundFromTheConfigsFolder(t *testing.T) {
	for name, file := range map[string]string{"./bin/mine": "bin/mine", "mine": "mine", "cat": "venv/cat"} {
		cfg := project(t, name)
		cfg.Agent.Env = map[string]string{"PATH": "venv:${PATH}"}
		writeFile(t, filepath.Join(cfg.Dir, file), "#!/bin/sh\ntest -f "+file+" && echo mine", 0o700)
		if exit := mustRun(t, mustNew(t, cfg), ticket, nil); exit.Log != "mine\n" {
			t.Errorf("%s: got %+v", name, exit)
		}
	}
}
