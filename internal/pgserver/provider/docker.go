package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
)

const readyTimeout = time.Minute

var containerPort = network.MustParsePort("5432/tcp")

//go:embed container.sh
var containerScript string

// A dockerServer is a container with a new cluster in it.
type dockerServer struct {
	engine   *engine
	folder   *lease.Lease
	login    pgserver.Login
	imageID  string
	lifeline io.Closer
}

func startContainer(ctx context.Context, r Request) (*pgserver.Server, error) {
	engine, err := findEngine(ctx)
	if err != nil {
		return nil, err
	}
	d := &dockerServer{engine: engine, login: pgserver.Login{Host: "127.0.0.1", User: pgserver.Superuser, Password: rand.Text()}}
	if d.folder, err = lease.New("docker"); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	image := cmp.Or(r.Image, fmt.Sprintf("postgres:%d", max(cmp.Or(r.Major, newestMajor), oldestMajor)))
	r.Progress(fmt.Sprintf("Starting a container of %s, which is pulled if it is not there", image))
	major, err := d.launch(ctx, image)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start a container of %s: %w.\n"+
			"Check that docker run %[1]s works here, and that it has a user postgres with initdb on its PATH", image, err), d.stop())
	}
	parts := pgserver.Parts{Login: d.login, Major: major, Tools: d.tool, Dir: d.folder.Dir, Stop: d.stop}
	if install, found := pgserver.FindTools(ctx, r.Bin, major, major); found {
		parts.Tools = install.Tool
	}
	return pgserver.Adopt(parts), nil
}

func (d *dockerServer) launch(ctx context.Context, image string) (major int, err error) {
	if err := os.WriteFile(filepath.Join(d.folder.Dir, engineFile), []byte(d.engine.DaemonHost()), 0o600); err != nil {
		return 0, err
	}
	if err := d.engine.pull(ctx, image); err != nil {
		return 0, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	created, err := d.engine.ContainerCreate(ctx, d.request(image))
	if err == nil {
		err = d.attach(ctx, created.ID, fail)
	}
	if err == nil {
		err = d.run(ctx, created.ID)
	}
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	return awaitReady(ctx, d.login)
}

func (d *dockerServer) request(image string) client.ContainerCreateOptions {
	command := []string{pgserver.Superuser}
	for _, setting := range pgserver.Settings {
		command = append(command, "-c", setting)
	}
	return client.ContainerCreateOptions{
		Config: &container.Config{
			Image:        image,
			Entrypoint:   []string{"/bin/sh", "-c", containerScript, "replaydiff-postgres"},
			Cmd:          command,
			ExposedPorts: network.PortSet{containerPort: {}},
			Labels:       map[string]string{folderLabel: d.folder.Dir},
			User:         "postgres",
			OpenStdin:    true,
			StdinOnce:    true,
		},
		HostConfig: &container.HostConfig{
			AutoRemove:   true,
			PortBindings: network.PortMap{containerPort: {{HostIP: netip.MustParseAddr(d.login.Host)}}},
			LogConfig:    container.LogConfig{Type: "none"}, // the server's errors quote customer data
			ShmSize:      1 << 30,                           // parallel queries outgrow the default
			CapDrop:      []string{"ALL"},
			SecurityOpt:  []string{"no-new-privileges"},
		},
	}
}

// attach takes hold of the container's standard input and sends the password there, where docker inspect does not show it.
func (d *dockerServer) attach(ctx context.Context, id string, fail context.CancelCauseFunc) error {
	stream, err := d.engine.ContainerAttach(ctx, id, client.ContainerAttachOptions{Stream: true, Stdin: true, Stderr: true})
	if err != nil {
		return err
	}
	d.lifeline = stream.Conn
	go func() {
		var log strings.Builder
		_, _ = stdcopy.StdCopy(&log, &log, io.LimitReader(stream.Reader, 1<<14)) // it ends with the container
		_, _ = io.Copy(io.Discard, stream.Reader)
		if log.Len() > 0 { // else it never started, and the engine says why
			fail(fmt.Errorf("it exited: %s", strings.TrimSpace(log.String())))
		}
	}()
	_, err = fmt.Fprintln(stream.Conn, d.login.Password)
	return err
}

func (d *dockerServer) run(ctx context.Context, id string) error {
	if _, err := d.engine.ContainerStart(ctx, id, client.ContainerStartOptions{}); err != nil {
		return err
	}
	for { // the engine may publish the port a moment later
		details, err := d.engine.ContainerInspect(ctx, id, client.ContainerInspectOptions{})
		if err != nil {
			return err
		}
		if published := details.Container.NetworkSettings.Ports[containerPort]; len(published) > 0 {
			d.imageID = details.Container.Image
			d.login.Port, err = strconv.Atoi(published[0].HostPort)
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func (d *dockerServer) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	if d.lifeline != nil {
		_ = d.lifeline.Close() // already closed if the container has died
	}
	_, err := sweepFolder(ctx, d.folder)
	return errors.Join(err, d.engine.Close())
}

func awaitReady(ctx context.Context, login pgserver.Login) (major int, err error) {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		conn, err := login.Connect(ctx, "postgres")
		if err == nil {
			err = conn.QueryRow(ctx, "select current_setting('server_version_num')::int / 10000").Scan(&major)
			return major, errors.Join(err, conn.Close(ctx))
		}
		if err := pause(ctx); errors.Is(err, context.DeadlineExceeded) {
			return 0, fmt.Errorf("nothing answers on port %d of loopback, as happens when replaydiff is itself in a container", login.Port)
		} else if err != nil {
			return 0, err
		}
	}
}
