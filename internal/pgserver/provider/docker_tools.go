package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// toolVariables are passed by name, so that their values stay out of the arguments.
var toolVariables = []string{"PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGSSLMODE", "PGOPTIONS", "PGCONNECT_TIMEOUT", "TZ"}

// tool runs the image's own client program. On the host's network it reaches the source and the copy at the addresses that we use.
func (d *dockerServer) tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	user := fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
	if d.engine.rootless {
		user = "0:0" // which is us
	}
	run := []string{
		"--host", d.engine.DaemonHost(), "run", "--rm", "--interactive", "--pull=never", "--network=host", "--log-driver=none",
		"--label", folderLabel + "=" + d.folder.Dir, "--user", user, "--entrypoint", name,
	}
	for _, variable := range toolVariables {
		run = append(run, "--env", variable)
	}
	cmd := exec.CommandContext(ctx, "docker", slices.Concat(run, mounts(args), []string{d.imageID}, args)...)
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		cmd.Err = fmt.Errorf("found neither %s of the image's version nor the docker command, which would run the image's own", name)
	}
	return cmd
}

// mounts shows a program the paths among its arguments. It may write only where --file points.
func mounts(args []string) (options []string) {
	for i, arg := range args {
		path := arg
		if strings.HasPrefix(arg, "--") {
			_, path, _ = strings.Cut(arg, "=")
		}
		if !filepath.IsAbs(path) {
			continue
		}
		access := ",readonly"
		if strings.HasPrefix(arg, "--file=") || i > 0 && args[i-1] == "--file" {
			access = ""
			if _, err := os.Stat(path); err != nil {
				path = filepath.Dir(path)
			}
		}
		// The option is a line of CSV.
		options = append(options, "--mount", fmt.Sprintf(`type=bind,"source=%s","target=%[1]s"%s`, strings.ReplaceAll(path, `"`, `""`), access))
	}
	return options
}
