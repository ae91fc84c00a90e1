package model

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

const cacheFormat = 1

// An entry is one file of the cache: a call and its reply.
type entry struct {
	Format   int    `json:"format"`
	Endpoint string `json:"endpoint"`
	// Request is in its stable form, and Readings are the real times that were taken out of it.
	Request  recorder.Fields `json:"request"`
	Readings []string        `json:"clock_readings,omitempty"`
	Tokens   int64           `json:"tokens"`
	Header   http.Header     `json:"header,omitempty"`
	Reply    json.RawMessage `json:"reply,omitempty"`
	Events   []string        `json:"events,omitempty"`
}

func (e entry) reply() reply {
	return reply{status: http.StatusOK, header: e.Header, body: e.Reply, events: e.Events}
}

// A slot names an entry: the digest of a request, and which of the equal requests of the trial it is.
type slot struct {
	digest     string
	occurrence int
}

func (s slot) file() string { return fmt.Sprintf("%s-%d.json", s.digest, s.occurrence) }

// A trialCache is the part of the cache that belongs to one trial of one case.
type trialCache struct {
	dir string

	mu    sync.Mutex
	taken map[string]bool // by file
}

var plainID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

func newTrialCache(cache, caseID string, trial int) *trialCache {
	if !plainID.MatchString(caseID) { // it may be no file name, or differ from another only in capitals
		caseID = "_" + digest([]byte(caseID))
	}
	return &trialCache{dir: filepath.Join(cache, caseID, fmt.Sprint("trial-", trial)), taken: map[string]bool{}}
}

func digest(data []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(data)) }

// claim gives a request the first slot that no equal one has.
func (s *trialCache) claim(e entry) slot {
	at := slot{digest(canonical([]any{e.Endpoint, e.Request})), 1}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.taken[at.file()] {
		at.occurrence++
	}
	s.taken[at.file()] = true
	return at
}

// release frees the slot of a call that failed, so that its retry is found where a replay will look first.
func (s *trialCache) release(at slot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.taken, at.file())
}

// load returns nil if there is no such file.
func (s *trialCache) load(file string) (*entry, error) {
	path := filepath.Join(s.dir, file)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, usererr.New("%w", err).At("models.cache").Fix("Name a folder that you can read")
	}
	var e entry
	err = json.Unmarshal(data, &e)
	if e.Format > cacheFormat {
		return nil, usererr.New("%s: format %d is newer than this replaydiff reads", path, e.Format).Fix("Upgrade replaydiff")
	}
	if err != nil || e.Format != cacheFormat || e.Reply == nil && e.Events == nil {
		return nil, usererr.New("%s: this is not a recorded model call", path).Fix("Delete the file, and run the case with models.mode: record")
	}
	return &e, nil
}

func (s *trialCache) store(at slot, e entry) error {
	err := os.MkdirAll(s.dir, 0o700)
	if err == nil {
		err = files.ReplaceJSON(filepath.Join(s.dir, at.file()), 0o600, e)
	}
	if err != nil {
		return usererr.New("%w", err).At("models.cache").Fix("Name a folder that you can write to")
	}
	return nil
}

// unused lists the files that no call of the trial has asked for.
func (s *trialCache) unused() (files []string) {
	all, _ := os.ReadDir(s.dir) // no folder is no files
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range all {
		if filepath.Ext(file.Name()) == ".json" && !s.taken[file.Name()] {
			files = append(files, file.Name())
		}
	}
	return files
}
