package page_test

import (
	"errors"
	"io"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/page"
)

func TestWriteReturnsTheErrorOfTheResults(t *testing.T) {
	damaged := errors.New("line 3 is damaged")
	d := page.Data{Results: func(yield func(differ.Result, error) bool) { yield(differ.Result{}, damaged) }}
	if err := (page.Page{Data: d}).Write(io.Discard); !errors.Is(err, damaged) {
		t.Errorf("error = %v, want %v", err, damaged)
	}
}

func TestWriteReturnsTheErrorOfTheWriter(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := (page.Page{Data: judged(shop(1))}).Write(writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("error = %v, want %v", err, io.ErrClosedPipe)
	}
}
