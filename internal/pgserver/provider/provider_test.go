package provider

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAutoMeansTheSameInATest(t *testing.T) {
	if got := (Request{Provider: "auto"}).candidates(); !slices.Equal(got, []string{"local", "docker", "download"}) {
		t.Errorf("got %q", got)
	}
}

func TestParseLogin(t *testing.T) {
	t.Setenv("PGHOST", "/production")
	for _, c := range []struct{ reason, address, want string }{
		{"TLS options stay, and others go", "postgres://a:p@h:1/x?sslmode=require&pool=2", "postgres://a:p@h:1/d?sslmode=require"},
		{"a socket's folder is no URL host", "postgres://a:p@/x?host=/s&port=1", "postgres://a:p@/d?sslmode=prefer&host=%2Fs&port=1"},
		{"PGHOST must not fill a gap", "postgres://a:p@/x", ""},
		{"only one of two hosts would be checked", "postgres://a:p@h:1,i:2/x", ""},
		{"a slash would make the password a port", "postgres://a:12/34@h/x", ""},
	} {
		login, err := parseLogin(c.address)
		if c.want == "" && !errors.Is(err, errMalformedURL) || c.want != "" && login.URL("d") != c.want {
			t.Errorf("%s: got %s, %v", c.reason, login.URL("d"), err)
		}
	}
}

func TestOnlyTheOutputIsMountedForWriting(t *testing.T) {
	dir := t.TempDir()
	got := strings.Join(mounts([]string{"--file", dir + "/new.dump", "--use-list=/a,b", "--file=-", "shop"}), " ")
	want := `--mount type=bind,"source=DIR","target=DIR" --mount type=bind,"source=/a,b","target=/a,b",readonly`
	if got != strings.ReplaceAll(want, "DIR", dir) {
		t.Errorf("got %s", got)
	}
}

func TestGatheredFilesGoWithTheProcess(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() { outerTempDir = "" })
	remove := GatherTempFiles()
	home, err := os.MkdirTemp("", "")
	if err := errors.Join(err, os.Mkdir(home+"/cache", 0o700), os.Chmod(home, 0o500)); err != nil {
		t.Fatal(err)
	}
	remove()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("got %v, %v", left, err)
	}
}
