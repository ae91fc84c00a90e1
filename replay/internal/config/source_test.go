package config

import (
	"path/filepath"
	"testing"
)

func TestSourceIsExpandedOnlyWhenAskedFor(t *testing.T) {
	c := load(t, minimal+"source:\n  dump: ${THE_DUMP}\n  exclude: ['${THE_DUMP}']")
	_, err := c.ExpandSource()
	wantError(t, err, "replaydiff.yaml:6: source.dump: the variable THE_DUMP is not set", ":7: source.exclude[0]")

	t.Setenv("THE_DUMP", "")
	_, err = c.ExpandSource()
	wantError(t, err, "source.dump: ${THE_DUMP} is empty")

	t.Setenv("THE_DUMP", "prod")
	source, err := c.ExpandSource()
	if err != nil || source.Dump != filepath.Join(c.Dir, "prod") || source.Exclude[0] != "prod" || c.Source.Exclude[0] != "${THE_DUMP}" {
		t.Errorf("got %+v, %v, leaving %+v", source, err, c.Source)
	}

	_, err = load(t, minimal).ExpandSource()
	wantError(t, err, "no database to copy")
}
