package snapshot

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A header is what the start of a dump says about it.
type header struct {
	byPgDump bool
	major    int
	created  time.Time
	locale   locale
}

var (
	plainBanner   = regexp.MustCompile(`(?m)^-- PostgreSQL database dump\r?$`)
	clusterBanner = regexp.MustCompile(`(?m)^-- PostgreSQL database cluster dump\r?$`)
	plainVersion  = regexp.MustCompile(`(?m)^-- Dumped from database version (\d+)`)
	plainStart    = regexp.MustCompile(`(?m)^-- Started on (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d \w+)`)
	leadingNumber = regexp.MustCompile(`^\d+`)
)

func plainHeader(head []byte) (header, error) {
	if clusterBanner.Match(head) {
		return header{}, usererr.New("it is a dump of a whole cluster, by pg_dumpall").Fix("Dump the one database with pg_dump")
	}
	h := header{byPgDump: plainBanner.Match(head), locale: localeIn(head)}
	if version := plainVersion.FindSubmatch(head); version != nil {
		h.major, _ = strconv.Atoi(string(version[1]))
	}
	if start := plainStart.FindSubmatch(head); start != nil { // written with --verbose
		h.created, _ = time.ParseInLocation(time.DateTime+" MST", string(start[1]), time.Local) // else the file's time serves
	}
	return h, nil
}

var archiveMagic = []byte("PGDMP")

// archiveHeader reads what pg_restore would list, as no installation has been chosen yet.
func archiveHeader(head []byte) (header, error) {
	if !bytes.HasPrefix(head, archiveMagic) {
		return header{}, errNotADump
	}
	r := archiveReader{rest: head[len(archiveMagic):]}
	fixed := r.take(6) // the format's major, minor and revision; the sizes of an integer and an offset; the kind
	if r.short {
		return header{}, io.ErrUnexpectedEOF
	}
	r.intSize = int(fixed[3])
	if minor := fixed[1]; minor >= 15 {
		r.take(1) // the compression method
	} else {
		r.int() // the compression level
	}
	second, minute, hour, day, month, year := r.int(), r.int(), r.int(), r.int(), r.int(), r.int()
	r.int()         // summer time
	r.take(r.int()) // the database's name
	r.take(r.int()) // the server's version, which pg_dump's is never below
	major, _ := strconv.Atoi(string(leadingNumber.Find(r.take(r.int()))))
	if r.short {
		return header{}, io.ErrUnexpectedEOF
	}
	// The archive names no time zone. Like pg_restore, take it to be ours.
	created := time.Date(1900+year, time.Month(month+1), day, hour, minute, second, 0, time.Local)
	return header{byPgDump: true, major: major, created: created, locale: localeIn(head)}, nil
}

type archiveReader struct {
	rest    []byte
	intSize int
	short   bool
}

func (r *archiveReader) take(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.short = true
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// int reads a sign, which no field of ours needs, and then the lowest byte first.
func (r *archiveReader) int() (value int) {
	r.take(1)
	for i, b := range r.take(r.intSize) {
		value |= int(b) << (8 * i)
	}
	return value
}
