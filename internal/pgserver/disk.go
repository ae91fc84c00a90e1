package pgserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sys/unix"
)

// Bytes is an amount of disk.
type Bytes int64

func (b Bytes) String() string {
	if b >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(b)/1e9)
	}
	return fmt.Sprintf("%.0f MB", float64(b)/1e6)
}

// A Disk holds a server's data.
type Disk struct {
	// Dir is the folder that holds the server's own, and Setting what moves that, unless TMPDIR does.
	Dir, Setting string
	Free         Bytes
}

// Disk looks at the server's disk. That of a container or a scratch server cannot be seen from here.
func (s *Server) Disk() (_ Disk, known bool) {
	var stat unix.Statfs_t
	if s.process == nil || unix.Statfs(s.process.dataDir(), &stat) != nil || stat.Blocks == 0 {
		return Disk{}, false
	}
	disk := Disk{Dir: filepath.Dir(s.process.dir), Free: Bytes(stat.Bavail) * Bytes(stat.Bsize)}
	if s.process.borrowed != nil {
		disk.Dir, disk.Setting = filepath.Dir(s.process.dataDir()), "cache.dir"
	}
	return disk, true
}

// SharesBlocks reports whether a copy from [Server.CopyDatabase] takes disk only where it is written to.
func (s *Server) SharesBlocks(ctx context.Context, conn *pgx.Conn) bool {
	if s.process == nil || !offersCloning(ctx, conn) {
		return false
	}
	probe := filepath.Join(filepath.Dir(s.process.dataDir()), "clone-probe-"+rand.Text())
	defer os.Remove(probe)
	return cloneFile(filepath.Join(s.process.dataDir(), "PG_VERSION"), probe) == nil
}

// offersCloning is true from PostgreSQL 18, if it was built with the system call.
func offersCloning(ctx context.Context, conn *pgx.Conn) (offered bool) {
	const offers = "select exists (select from pg_settings where name = 'file_copy_method' and 'clone' = any (enumvals))"
	return conn.QueryRow(ctx, offers).Scan(&offered) == nil && offered
}

// CopyStrategy ends a CREATE DATABASE statement. From PostgreSQL 15 the default goes block by block, which is slower.
func (s *Server) CopyStrategy() string {
	if s.Major() < 15 {
		return ""
	}
	return " strategy file_copy"
}

// CopyDatabase makes a database from a template in the quickest way that the server has. Both names are SQL.
func (s *Server) CopyDatabase(ctx context.Context, conn *pgx.Conn, name, template string) error {
	create := "create database " + name + " template " + template + s.CopyStrategy()
	if s.Major() >= 18 && offersCloning(ctx, conn) {
		if _, err := conn.Exec(ctx, "set file_copy_method = clone"); err != nil {
			return err
		}
		_, refused := conn.Exec(ctx, create) // by some file systems, and then a plain copy will do
		if _, err := conn.Exec(ctx, "set file_copy_method = copy"); err != nil || refused == nil {
			return err
		}
	}
	_, err := conn.Exec(ctx, create)
	return err
}
