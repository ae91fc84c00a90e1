package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/authconfig"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	// folderLabel ties a container to the leased folder of its run.
	folderLabel = "replaydiff.folder"
	// engineFile, in that folder, names the engine. So a sweep asks Docker only after a run that used it.
	engineFile    = "docker-host"
	engineTimeout = 10 * time.Second
)

// An engine is the Docker engine that testcontainers chose. Containers are made with its plain client:
// they remove themselves, and testcontainers' reaper can be turned off only for the whole process.
type engine struct {
	client.APIClient
	rootless bool
}

func findEngine(ctx context.Context) (_ *engine, err error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	if err := checkNamedEngine(ctx); err != nil {
		return nil, err
	}
	docker, err := testcontainers.NewDockerClientWithOpts(ctx)
	if err != nil {
		return nil, usererr.New("found no Docker engine (%s)", oneLine(err)).Fix("Start Docker, or name its socket with DOCKER_HOST")
	}
	if err := checkLocal(docker.DaemonHost()); err != nil {
		return nil, errors.Join(err, docker.Close())
	}
	info, err := docker.Info(ctx, client.InfoOptions{})
	if err != nil {
		return nil, errors.Join(usererr.New("%w", err).Fix("Start Docker, and check that this user may use it"), docker.Close())
	}
	return &engine{APIClient: docker, rootless: slices.Contains(info.Info.SecurityOptions, "name=rootless")}, nil
}

// checkNamedEngine keeps testcontainers from quietly taking another engine when the named one is down.
func checkNamedEngine(ctx context.Context) error {
	host := os.Getenv("DOCKER_HOST")
	if host == "" {
		return nil
	}
	if err := checkLocal(host); err != nil {
		return err
	}
	docker, err := client.New(client.FromEnv)
	if err == nil {
		defer docker.Close()
		_, err = docker.Info(ctx, client.InfoOptions{})
	}
	if err != nil {
		return usererr.New("DOCKER_HOST: %w", err).Fix("Start that engine, or unset the variable")
	}
	return nil
}

func checkLocal(host string) error {
	for _, local := range []string{"unix://", "tcp://127.0.0.1:", "tcp://localhost:", "tcp://[::1]:"} {
		if strings.HasPrefix(host, local) {
			return nil
		}
	}
	return usererr.New("the Docker engine at %s is on another machine, and the copy listens on loopback only", host).
		Fix("Use an engine on this machine, or run PostgreSQL there and name it with provider: server")
}

// pull fetches an image that the engine lacks, with the login that Docker has stored for its registry.
func (e *engine) pull(ctx context.Context, image string) error {
	if _, err := e.ImageInspect(ctx, image); !errdefs.IsNotFound(err) {
		return err
	}
	var options client.ImagePullOptions
	if _, login, err := testcontainers.DockerImageAuth(ctx, image); err == nil { // a public image needs none
		options.RegistryAuth, _ = authconfig.Encode(login)
	}
	pulling, err := e.ImagePull(ctx, image, options)
	if err == nil {
		err = pulling.Wait(ctx)
	}
	if err != nil {
		return fmt.Errorf("pull it: %w", err)
	}
	return nil
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }

// sweepContainers removes the containers of the run that leased a folder.
func sweepContainers(ctx context.Context, dir string) ([]string, error) {
	host, _ := os.ReadFile(filepath.Join(dir, engineFile)) // no file, no containers
	if len(host) == 0 {
		return nil, nil
	}
	docker, err := client.New(client.FromEnv, client.WithHost(string(host)))
	if err != nil {
		return nil, err
	}
	defer docker.Close()
	removed, err := removeContainers(ctx, docker, dir)
	if err != nil {
		return removed, usererr.New("remove a run's containers: %w", err).
			Fix("Start Docker and run replaydiff clean; if that engine is gone, delete %s", dir)
	}
	return removed, nil
}

// removeContainers returns once they are gone: the engine may be removing them already.
func removeContainers(ctx context.Context, docker client.APIClient, dir string) (removed []string, err error) {
	ours := client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", folderLabel+"="+dir)}
	for {
		found, err := docker.ContainerList(ctx, ours)
		if err != nil || len(found.Items) == 0 {
			return removed, err
		}
		for _, c := range found.Items {
			_, err := docker.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
			if err == nil {
				removed = append(removed, fmt.Sprintf("container %.12s", c.ID))
			} else if !errdefs.IsNotFound(err) && !errdefs.IsConflict(err) {
				return removed, err
			}
		}
		if err := pause(ctx); err != nil {
			return removed, err
		}
	}
}
