package follow

import (
	"io"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// redirectLog puts another file behind the descriptor to which the recorder writes its first log.
func (t *trial) redirectLog(to *os.File) {
	log := filepath.Join(t.options.Dir, "000001", "changes.log")
	descriptors, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Skip(err)
	}
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink("/proc/self/fd/" + descriptor.Name()); target == log {
			number, _ := strconv.Atoi(descriptor.Name())
			if err := unix.Dup2(int(to.Fd()), number); err != nil {
				t.Fatal(err)
			}
			return
		}
	}
	t.Fatal("the log is not open")
}

// stick gives the recorder a disk that takes no more until the test ends: a full pipe.
func (t *trial) stick() {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = writer.Write(make([]byte, 1<<20)) }()
	_, _ = reader.Read(make([]byte, 1))
	t.redirectLog(writer)
	t.Cleanup(func() {
		go func() { _, _ = io.Copy(io.Discard, reader) }()
		_ = writer.Close()
	})
}
