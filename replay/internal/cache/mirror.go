package cache

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// untouched is the time of each file that mirror has finished. Any write replaces it, however coarse the file system's clock.
var untouched = time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)

const blockSize = 128 << 10

// mirror makes one folder equal to another. Of the files that were written to since it last did so, it writes the blocks that differ.
func mirror(ctx context.Context, from, to string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), 8))
	err := filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		target := filepath.Join(to, strings.TrimPrefix(path, from))
		if info.IsDir() {
			return mirrorFolder(path, target)
		}
		if now, err := os.Lstat(target); err != nil || now.Size() != info.Size() || !now.ModTime().Equal(untouched) {
			group.Go(func() error { return mirrorFile(path, target, info.Size()) })
		}
		return nil
	})
	if failure := group.Wait(); failure != nil {
		return failure
	}
	return err
}

// mirrorFolder makes the folder, and removes from it what the original lacks.
func mirrorFolder(from, to string) error {
	if err := errors.Join(os.MkdirAll(to, 0o700), os.Chmod(to, 0o700)); err != nil {
		return err
	}
	wanted, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	types := make(map[string]fs.FileMode, len(wanted))
	for _, f := range wanted {
		types[f.Name()] = f.Type()
	}
	present, err := os.ReadDir(to)
	for _, f := range present {
		if kind, ok := types[f.Name()]; !ok || kind != f.Type() {
			err = errors.Join(err, os.RemoveAll(filepath.Join(to, f.Name())))
		}
	}
	return err
}

func mirrorFile(from, to string, size int64) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	target, err := os.OpenFile(to, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(patch(original, target, size), target.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, untouched, untouched)
}

var blockPairs = sync.Pool{New: func() any { return new([2][blockSize]byte) }}

// patch compares as far as both files go. The kernel copies the rest, and shares the blocks where the file system can.
func patch(original, target *os.File, size int64) error {
	info, err := target.Stat()
	if err != nil {
		return err
	}
	pair := blockPairs.Get().(*[2][blockSize]byte)
	defer blockPairs.Put(pair)
	for at, common := int64(0), min(size, info.Size()); at < common; at += blockSize {
		length := min(blockSize, common-at)
		want, have := pair[0][:length], pair[1][:length]
		_, wantErr := io.ReadFull(original, want)
		_, haveErr := io.ReadFull(target, have)
		if err = errors.Join(wantErr, haveErr); err == nil && !bytes.Equal(want, have) {
			_, err = target.WriteAt(want, at)
		}
		if err != nil {
			return err
		}
	}
	if _, err := io.Copy(target, original); err != nil {
		return err
	}
	return target.Truncate(size)
}

// checksum covers the names and the bytes of all in a folder.
func checksum(ctx context.Context, dir string) (uint32, error) {
	sum, block := crc32.New(crc32.MakeTable(crc32.Castagnoli)), make([]byte, blockSize)
	err := filepath.WalkDir(dir, func(path string, f fs.DirEntry, err error) error {
		sum.Write([]byte(strings.TrimPrefix(path, dir)))
		if err := errors.Join(err, ctx.Err()); err != nil || f.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, block) // bare, or the file would choose a small buffer
		return err
	})
	return sum.Sum32(), err
}
