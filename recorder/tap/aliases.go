package tap

// The packages go by the names under which testdata/api.txt pins their types.
import (
	web "github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	pgwire "github.com/replaydiff/replaydiff/recorder/internal/pgproxy"
	door "github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// A Fault is what a drill does to one send. The zero value lets it through.
type Fault = door.Fault

// Statements are the distinct SQL statements of a trial, in full.
type Statements = pgwire.Statements

// A Stub answers the HTTP requests that match it.
type Stub = web.Stub
