package pgproxy

import (
	"slices"
	"strings"
	"sync"
)

// The limits keep a runaway agent from filling memory.
const (
	maxStatements     = 2000
	maxStatementBytes = 16 << 20
)

// Statements are the distinct statements that Postgres was asked to run, in full.
type Statements struct {
	// Types has the types of each statement's parameters, as far as they are known, by its SQL.
	Types map[string][]uint32
	// OwnSearchPath says that the agent may have set search_path, so a name could mean any schema's object.
	OwnSearchPath bool
	// Cut says that there were more.
	Cut bool
	// Values holds, as text, the parameters and what the results held. ValuesCut says that there were more.
	Values    map[Origin]map[string]bool
	ValuesCut bool
}

// A statementLog gathers Statements. It is safe for concurrent use.
type statementLog struct {
	mu    sync.Mutex
	seen  Statements
	bytes int
	// values counts repeats too, which bounds the time spent on them. shownBytes is what the events hold of results.
	values, valueBytes, shownBytes int
	secrets                        map[Origin]bool
	secretTypes                    map[uint32]bool
	// startupPath lasts, because a served agent's connections outlive a trial.
	startupPath bool
}

// TakeStatements returns those since it was last called.
func (p *Proxy) TakeStatements() Statements {
	l := &p.statements
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.seen
	taken.OwnSearchPath = taken.OwnSearchPath || l.startupPath
	l.seen, l.bytes = Statements{}, 0
	l.values, l.valueBytes, l.shownBytes = 0, 0, 0
	return taken
}

func (l *statementLog) add(x execution) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.seen.OwnSearchPath {
		l.seen.OwnSearchPath = setsSearchPath(x.sql) ||
			slices.ContainsFunc(x.arguments.kept, func(a argument) bool { return string(a.value) == "search_path" })
	}
	l.addArguments(x)
	if _, known := l.seen.Types[x.sql]; known {
		return
	}
	if len(l.seen.Types) >= maxStatements || l.bytes+len(x.sql) > maxStatementBytes {
		l.seen.Cut = true
		return
	}
	if l.seen.Types == nil {
		l.seen.Types = map[string][]uint32{}
	}
	l.seen.Types[strings.Clone(x.sql)] = x.types
	l.bytes += len(x.sql)
}

func (l *statementLog) noteStartup(parameters map[string]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, value := range parameters {
		l.startupPath = l.startupPath || strings.Contains(strings.ToLower(name+value), "search_path")
	}
}

func setsSearchPath(sql string) bool {
	sql = strings.ToLower(sql)
	return strings.Contains(sql, "set") && (strings.Contains(sql, "search_path") || strings.Contains(sql, " schema '"))
}
