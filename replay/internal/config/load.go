package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// version is the newest config format that this program reads.
const version = 1

var defaultSettings = map[string]string{"statement_timeout": "5s", "lock_timeout": "2s"}

func defaults() *Config {
	return &Config{
		Version:  version,
		Postgres: Postgres{Provider: "auto"},
		Cases:    Cases{Last: 200, Grace: 10 * time.Minute},
		Agent:    Agent{Timeout: 2 * time.Minute, Sandbox: "auto"},
		Services: tap.Sections(),
	}
}

// Load reads the config for a replay, and reports all that it finds wrong at once.
// It does not insist on source or agent.command, which not every command uses.
func Load(path string) (*Config, error) {
	c, d, err := read(path, "")
	if err != nil {
		return nil, err
	}
	c.complete()
	c.Processes = d.processes(c.App)
	d.validate(c)
	c.Hash = d.hash(c)
	if err := d.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// LoadRules reads the compare section. Of the others it checks only the keys, so
// their variables need not be set. A missing file wraps [fs.ErrNotExist].
func LoadRules(path string) (differ.Rules, error) {
	c, d, err := read(path, "compare")
	if err != nil {
		return differ.Rules{}, err
	}
	d.validateRules(c.Compare)
	if err := d.Err(); err != nil {
		return differ.Rules{}, err
	}
	return c.Compare, nil
}

// LoadSource reads the source section in the same way, so a config that is not finished will do.
func LoadSource(path string) (Source, error) {
	c, d, err := read(path, "source")
	if err == nil {
		err = d.Err()
	}
	if err != nil {
		return Source{}, err
	}
	return c.ExpandSource()
}

// read decodes the file. Mistakes that do not stop the reading are left in the decoder.
func read(path, only string) (*Config, *decoder, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, usererr.New("cannot read the config %s: %w", path, reason(err)).
			Fix("Write one with replaydiff init, or name yours with --config")
	}
	root, err := parse(path, data)
	if err != nil {
		return nil, nil, err
	}
	c, d := defaults(), newDecoder(path, only)
	d.sections = c.Services
	d.decode(root, reflect.ValueOf(c).Elem(), spot{})
	c.Compare.Previews = slices.Compact(slices.Sorted(maps.Values(c.Safeguards.Preview)))
	if c.Version > version { // its keys are not ours to find fault with
		return nil, nil, usererr.New("the config has version %d, and this replaydiff reads only version %d", c.Version, version).At(d.Place("version")).
			Fix("Upgrade replaydiff")
	}
	if c.Path, err = filepath.Abs(path); err != nil {
		return nil, nil, err
	}
	d.Dir = filepath.Dir(c.Path)
	c.Dir, c.file = d.Dir, d.File
	return c, d, nil
}

// reason strips the operation and the path from a file's error.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// complete fills in what follows from the values that were read.
func (c *Config) complete() {
	c.defaultCases()
	c.Postgres.Bin = c.file.Absolute(c.Postgres.Bin)
	if c.Cache != nil {
		c.Cache.Dir = c.file.Absolute(cmp.Or(c.Cache.Dir, DefaultCacheDir))
	}
	c.Safeguards.Tools = c.file.Absolute(c.Safeguards.Tools)
	for name, file := range c.Imports {
		file.File = c.file.Absolute(file.File)
		c.Imports[name] = file
	}
	for i, file := range c.Setup {
		c.Setup[i] = c.file.Absolute(file)
	}
	for i, human := range c.Human {
		label := fmt.Sprintf("human[%d]", i)
		if human.From != "" {
			label += " (from " + human.From + ")"
			c.Human[i].Query.Place = c.Place(fmt.Sprintf("human[%d]", i))
		} else if human.Kind != "" {
			label += " (" + human.Kind + ")"
		}
		c.Human[i].Query.Place.Path = label
	}
	settings := maps.Clone(defaultSettings)
	for name := range c.Role.Settings {
		delete(settings, strings.ToLower(name)) // Postgres ignores the case of a setting's name
	}
	maps.Copy(settings, c.Role.Settings)
	c.Role.Settings = settings
}

// hash digests the values outside compare and cache, and what the setup files hold.
func (d *decoder) hash(c *Config) string {
	digest := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(d.written)) {
		if !conf.Within(path, "compare") && !conf.Within(path, "cache") {
			fmt.Fprintf(digest, "%q %q\n", path, strings.TrimRight(d.written[path], "\n"))
		}
	}
	for i, file := range c.Setup {
		sql, err := os.ReadFile(file)
		d.Require(err == nil, fmt.Sprintf("setup[%d]", i),
			"cannot read %q: %v.\nName a file of SQL, relative to the config's folder", file, reason(err))
		fmt.Fprintf(digest, "%q\n", strings.ReplaceAll(string(sql), "\r\n", "\n"))
	}
	return hex.EncodeToString(digest.Sum(nil))
}
