// Package saved reads what people save of a Stripe account: API objects, list replies and events as JSON or JSON Lines,
// and the dashboard's CSV exports. All come out as API objects, one at a time.
package saved

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A sink takes each object. Its error ends the reading.
type sink func(map[string]any) error

var errStopped = errors.New("the caller has stopped")

// Read gives the objects of a file, or of a folder's files in the order of their names. Hidden files are passed over.
func Read(path string) iter.Seq2[map[string]any, error] {
	return func(yield func(map[string]any, error) bool) {
		count := 0
		err := walk(path, func(o map[string]any) error {
			tidy("", o)
			if count++; !yield(o, nil) {
				return errStopped
			}
			return nil
		})
		if err == nil && count == 0 {
			err = usererr.New("%s holds no Stripe object", path).Fix("Fill it with replaydiff pull stripe, or with the dashboard's exports.")
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func walk(path string, take sink) error {
	root, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return usererr.New("%s does not exist", path).Fix("Name a file or a folder, relative to the config.")
	} else if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != root && isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case path != root && isHidden(entry.Name()), entry.IsDir():
			return nil
		}
		if err := readFile(path, take); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}

// isHidden knows what editors, archivers and file managers leave in a folder.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini"
}

func readFile(path string, take sink) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return parse(file, take)
}

// parse goes by the content, whatever the file is called.
func parse(file io.Reader, take sink) error {
	r := bufio.NewReaderSize(text.NewReader(file, encoding.Nop), 1<<16)
	head, err := r.Peek(1 << 16)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0:
		return nil
	case start[0] == '{' || start[0] == '[':
		return readJSON(r, take)
	}
	return readCSV(r, head, take)
}

func unknown(why string) error {
	return usererr.New("not a file of Stripe's: %s", why).
		Fix("Keep only API objects and events as JSON or JSON Lines, and the dashboard's CSV exports, in stripe.history.")
}

// isCount knows the fields that the API gives as whole numbers, and that other tools write as "4900" or 4900.0.
var isCount = regexp.MustCompile(`^(created|quantity|total|(ending_)?balance|(unit_)?amount(_[a-z]+)?|` +
	`[a-z_]+_at|(current_period_|trial_)?(start|end))$`).MatchString

// tidy undoes what other tools do to values, and drops the NUL that Postgres cannot store. It changes hashes and arrays in place.
func tidy(field string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if field == "metadata" {
				value[key] = tidy("", inner)
			} else {
				value[key] = tidy(key, inner)
			}
		}
	case []any:
		for i, item := range value {
			value[i] = tidy("", item)
		}
	case json.Number:
		return json.Number(strings.TrimSuffix(string(value), ".0"))
	case string:
		if n, err := strconv.ParseInt(value, 10, 64); err == nil && isCount(field) && !strings.HasSuffix(field, "_decimal") {
			return json.Number(strconv.FormatInt(n, 10))
		}
		return strings.ReplaceAll(value, "\x00", "")
	}
	return value
}
