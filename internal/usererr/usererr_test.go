package usererr_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

func TestAnErrorKeepsItsPartsWhenWrapped(t *testing.T) {
	err := fmt.Errorf("setup[0]: %w", usererr.New("cannot read: %w", fs.ErrNotExist).At("a.sql").Fix("Name a file in %s", "sql/"))
	if want := "setup[0]: a.sql: cannot read: file does not exist.\nName a file in sql/"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
	if !errors.Is(err, fs.ErrNotExist) || usererr.Remedy(err) != "Name a file in sql/" {
		t.Errorf("the cause or the remedy is lost in %#v", err)
	}
	if remedy := usererr.Remedy(errors.New("one.\nTwo")); remedy != "" {
		t.Errorf("a plain error has the remedy %q", remedy)
	}
}
