package app

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

// An Instance is one worker's application.
type Instance struct {
	cfg       *config.Config
	taps      *tap.Taps
	ports     []port
	processes []process
}

type process struct {
	config.Process
	run  *agent.Process
	port int
}

// NewInstance finds ports and starts the taps, but no process yet. The caller must call [Instance.Close].
func (a *App) NewInstance(db *workerdb.DB) (*Instance, error) {
	if a == nil {
		return nil, nil
	}
	in := &Instance{cfg: a.cfg, taps: db.Taps}
	if err := in.listen(db, a.programs); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	for i, p := range a.cfg.Processes {
		wires := agent.Wires{Refused: func(to netip.AddrPort) { in.taps.RefusedTo(p.Name, to) }, Bypassed: in.taps.Bypassed(p.Name)}
		wires.Env, wires.Ports = in.taps.AppAccess(p.Name)
		run, err := a.programs[i].NewProcess(wires, in.ports[i].number)
		if in.processes = append(in.processes, process{p, run, in.ports[i].number}); err != nil {
			return nil, errors.Join(err, in.Close())
		}
	}
	return in, nil
}

func (in *Instance) listen(db *workerdb.DB, programs []*agent.Program) error {
	var processes []tap.Process
	for i, p := range in.cfg.Processes {
		port, err := claimPort(in.cfg.Network.Allow)
		if err != nil {
			return err
		}
		in.ports = append(in.ports, port)
		login, err := db.AppLogin(i)
		if err != nil {
			return err
		}
		processes = append(processes, tap.Process{
			Name: p.Name, Variable: p.Variable(), Port: port.number, HTTP: p.ReadyByHTTP(), TCP: p.Ready == "tcp",
			Hosts: p.Hosts, Webhooks: p.Webhooks, Login: login,
			FakeClock: programs[i].FollowsClock(),
		})
	}
	return in.taps.ListenForApp(processes)
}

// Ready has every process running and reset for a case, with its clock at now. Call it once the rows are rewound, as a process may read them.
func (in *Instance) Ready(ctx context.Context, now time.Time) error {
	if err := errors.Join(in.Alive(), in.SetClock(now)); err != nil {
		return err
	}
	due := slices.DeleteFunc(slices.Clone(in.processes), func(p process) bool { return p.run.Started() && p.Reset == "" })
	if len(due) == 0 {
		return nil
	}
	// What a process writes as it starts must last as long as the process does.
	keep := slices.ContainsFunc(due, func(p process) bool { return !p.run.Started() && !p.Restarts() })
	refused, err := in.taps.OutsideCase(ctx, now, keep, func() error {
		for _, p := range due {
			if err := in.ready(ctx, p, now); err != nil {
				return err
			}
		}
		return in.Alive()
	})
	if failed, ok := errors.AsType[failure](err); ok {
		failed.refused = refused
		return failed
	}
	for _, p := range in.processes {
		p.run.Output() // belongs to no case
	}
	return errors.Join(err, in.SetClock(now))
}

// SetClock moves the clock of each process that follows agent.fake_clock.
func (in *Instance) SetClock(now time.Time) (err error) {
	for _, p := range in.started() {
		err = errors.Join(err, p.run.Start(now))
	}
	return err
}

func (in *Instance) started() []process {
	if in == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.processes), func(p process) bool { return !p.run.Started() })
}

// Alive returns an error if a process has died. That is no result for the agent: it ends the run.
func (in *Instance) Alive() error {
	for _, p := range in.started() {
		if death := p.run.Death(); death != "" {
			return in.fail(p, "It must stay up for the whole run. Mend it, or its command and env; the agent is not judged for this", "the process %s", death)
		}
	}
	return nil
}

// Finish adds the application's output to a recording, and returns [Instance.Alive].
func (in *Instance) Finish(recording *recorder.Recording) error {
	if err := in.Alive(); err != nil {
		return err
	}
	for _, p := range in.started() {
		p.run.Finish(recording, "["+p.Name+"] ")
	}
	return nil
}

// Stop kills all processes, or else those that restart for each case. The last goes first, so that none sees another die.
func (in *Instance) Stop(all bool) {
	for _, p := range slices.Backward(in.started()) {
		if all || p.Restarts() {
			p.run.Stop()
			p.run.Output()
			in.taps.AppStopped(p.Name)
		}
	}
}

// Close kills the processes, and gives up their ports.
func (in *Instance) Close() (err error) {
	if in == nil {
		return nil
	}
	in.Stop(true)
	for _, p := range in.processes {
		err = errors.Join(err, p.run.Close())
	}
	for _, port := range in.ports {
		err = errors.Join(err, port.claim.Close())
	}
	return err
}
