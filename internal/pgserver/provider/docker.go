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
	"strings"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
)

const (
	containerPort = "5432/tcp"
	readyTimeout  = time.Minute
)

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
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	created, err := testcontainers.GenericContainer(ctx, testcontainers.GenericContainerRequest{
		ContainerRequest: d.request(image), Logger: pullWatch(fail),
	})
	if err == nil {
		err = d.attach(ctx, created.GetContainerID(), fail)
	}
	if err == nil {
		err = d.run(ctx, created)
	}
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	return awaitReady(ctx, d.login)
}

func (d *dockerServer) request(image string) testcontainers.ContainerRequest {
	command := []string{pgserver.Superuser}
	for _, setting := range pgserver.Settings {
		command = append(command, "-c", setting)
	}
	return testcontainers.ContainerRequest{
		Image:        image,
		Entrypoint:   []string{"/bin/sh", "-c", containerScript, "replaydiff-postgres"},
		Cmd:          command,
		ExposedPorts: []string{containerPort},
		Labels:       map[string]string{folderLabel: d.folder.Dir},
		ConfigModifier: func(c *container.Config) {
			c.User, c.OpenStdin, c.StdinOnce = "postgres", true, true
		},
		HostConfigModifier: func(h *container.HostConfig) {
			h.AutoRemove = true
			h.PortBindings = network.PortMap{network.MustParsePort(containerPort): {{HostIP: netip.MustParseAddr(d.login.Host)}}}
			h.LogConfig.Type = "none" // the server's errors quote customer data
			h.ShmSize = 1 << 30       // parallel queries outgrow the default
			h.CapDrop, h.SecurityOpt = []string{"ALL"}, []string{"no-new-privileges"}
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

func (d *dockerServer) run(ctx context.Context, c testcontainers.Container) error {
	if err := c.Start(ctx); err != nil {
		return err
	}
	details, err := c.Inspect(ctx)
	if err != nil {
		return err
	}
	port, err := c.MappedPort(ctx, containerPort)
	d.imageID, d.login.Port = details.Image, int(port.Num())
	return err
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

// A pullWatch is a log that ends the start at the first failed pull, which testcontainers would retry for 15 minutes.
type pullWatch context.CancelCauseFunc

func (fail pullWatch) Printf(format string, args ...any) {
	if strings.HasPrefix(format, "Failed to pull image") {
		fail(fmt.Errorf("pull it: %s", fmt.Sprint(args...)))
	}
}
