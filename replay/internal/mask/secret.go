package mask

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// SecretVariable names the secret under which values are masked.
const SecretVariable = "REPLAYDIFF_MASK_SECRET"

const shortestSecret = 16

var secretFile = filepath.Join(".replaydiff", "mask", "secret")

// Secret reads the variable. Without it, it keeps a random secret in the project's folder: a
// fixed one would let anyone test guesses, and a new one each time would void the baseline.
func Secret(project string) (secret string, warnings []string, err error) {
	if secret = strings.TrimSpace(os.Getenv(SecretVariable)); secret != "" {
		if len(secret) < shortestSecret {
			return "", nil, usererr.New("it is under %d characters, so it could be guessed", shortestSecret).At(SecretVariable).
				Fix("Make one with: openssl rand -hex 16")
		}
		return secret, nil, nil
	}
	if secret, err = keptSecret(filepath.Join(project, secretFile)); err != nil {
		return "", nil, usererr.New("%s is not set, and no secret can be kept: %w", SecretVariable, err).At("mask").Fix("Set the variable")
	}
	return secret, []string{fmt.Sprintf("mask: %s is not set, so the secret in %s was used; "+
		"a baseline holds only under the same secret, so set the variable to it on other machines", SecretVariable, secretFile)}, nil
}

// existingSecret makes none, and is empty if there is none.
func existingSecret(project string) string {
	kept, _ := os.ReadFile(filepath.Join(project, secretFile)) // a snapshot needs no secret
	return cmp.Or(strings.TrimSpace(os.Getenv(SecretVariable)), strings.TrimSpace(string(kept)))
}

func keptSecret(path string) (string, error) {
	kept, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createSecret(filepath.Dir(path), filepath.Base(path)); err != nil {
			return "", err
		}
		kept, err = os.ReadFile(path)
	}
	secret := strings.TrimSpace(string(kept))
	if err == nil && len(secret) < shortestSecret {
		err = fmt.Errorf("%s is damaged", path)
	}
	return secret, err
}

// createSecret links the file into place, so that of two runs at once both use the first one's.
func createSecret(dir, name string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft := filepath.Join(dir, rand.Text())
	defer os.Remove(draft)
	if err := errors.Join(os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600),
		os.WriteFile(draft, []byte(rand.Text()+"\n"), 0o600)); err != nil {
		return err
	}
	if err := os.Link(draft, filepath.Join(dir, name)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
