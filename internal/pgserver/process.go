package pgserver

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

var errExited = errors.New("the server exited")

// supervisor runs the server until its own standard input closes. That also
// happens when replaydiff is killed, so no copy of customer data is left running
// or lying around. $1 is the server's folder, and the rest is its command.
const supervisor = `
dir=$1; shift
exec 3<&0
"$@" 3<&- &
server=$!
{ read -r _ <&3; : >"$dir/stopping"; kill -QUIT $server; } &
watcher=$!
wait $server
status=$?
if [ -e "$dir/stopping" ]; then rm -rf "$dir"; else kill $watcher; fi
exit $status
`

// A process is the server's folder and, once started, its supervisor.
type process struct {
	dir   string
	lease *lease.Lease
	// account is who the server runs as when we are root, which PostgreSQL refuses to be.
	account  *syscall.Credential
	lifeline io.Closer
	exited   chan struct{}
	// failure is set, once it has exited, unless that was in good order.
	failure error
	// borrowed is the data folder, if that lies outside dir.
	borrowed *os.File
}

func newProcess() (*process, error) {
	account, err := unprivilegedAccount()
	if err != nil {
		return nil, err
	}
	folder, err := lease.New("pg")
	if err != nil {
		return nil, err
	}
	p := &process{dir: folder.Dir, lease: folder, account: account}
	if err := p.own(p.dir); err != nil {
		return nil, errors.Join(err, folder.Remove())
	}
	return p, nil
}

func unprivilegedAccount() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	// Not "postgres": that account can read and signal the machine's real servers.
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, usererr.New("PostgreSQL does not run as root, and there is no account to drop to (%w)", err).
			Fix("Run replaydiff as an ordinary user")
	}
	uid, uidErr := strconv.ParseInt(nobody.Uid, 10, 64)
	gid, gidErr := strconv.ParseInt(nobody.Gid, 10, 64)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func (p *process) dataDir() string {
	if p.borrowed != nil {
		return p.borrowed.Name()
	}
	return filepath.Join(p.dir, "data")
}

func (p *process) logPath() string { return filepath.Join(p.dir, "server.log") }

func (p *process) own(path string) error {
	if p.account == nil {
		return nil
	}
	return os.Lchown(path, int(p.account.Uid), int(p.account.Gid))
}

func (p *process) writeFile(path, text string) error {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	return p.own(path)
}

// reach returns an installation that the server's account can run: a copy, if need be.
func (p *process) reach(install Install) (Install, error) {
	if p.account == nil || !install.Private {
		return install, nil
	}
	home := filepath.Join(p.dir, "install")
	if err := os.CopyFS(home, os.DirFS(filepath.Dir(install.Bin))); err != nil {
		return install, err
	}
	install.Bin = filepath.Join(home, "bin")
	return install, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, p.own(path)) })
}

// accessHint explains the usual reason why a start fails under root.
func (p *process) accessHint() string {
	if p.account == nil {
		return ""
	}
	return "\nUnder root the server runs as nobody, who must be able to reach PostgreSQL's programs and " + filepath.Dir(p.dir) + " (TMPDIR)."
}

// command has a process group of its own: on Ctrl-C we end the agents first, then the server.
func (p *process) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	if libraries, ok := os.LookupEnv("LD_LIBRARY_PATH"); ok {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+libraries)
	}
	if p.borrowed != nil {
		cmd.ExtraFiles = []*os.File{nil, p.borrowed} // the supervisor has a use for 3
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: p.account}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func (p *process) start(program string, args ...string) error {
	log, err := os.Create(p.logPath())
	if err != nil {
		return err
	}
	defer log.Close()

	shellArgs := append([]string{"-c", supervisor, "replaydiff-postgres", p.dir, program}, args...)
	cmd := p.command(context.Background(), "/bin/sh", shellArgs...)
	cmd.Stdout, cmd.Stderr = log, log
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.lifeline, p.exited = lifeline, exited
	running.Store(p, nil)
	go func() {
		p.failure = cmd.Wait()
		running.Delete(p)
		close(exited)
	}()
	return nil
}

// running holds each *process whose supervisor has not exited.
var running sync.Map

// StopAll ends the local servers and waits for them. It is for a program that must exit before it can close each.
func StopAll() {
	for key := range running.Range {
		p := key.(*process)
		_ = p.lifeline.Close() // it may be stopping already
		<-p.exited
	}
}

func (p *process) log() string {
	text, err := os.ReadFile(p.logPath())
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (p *process) stop() error {
	if p.lifeline != nil {
		_ = p.lifeline.Close() // already closed if the server has died
		<-p.exited
	}
	if p.borrowed != nil {
		_ = p.borrowed.Close() // it was only read
	}
	return p.lease.Remove()
}
