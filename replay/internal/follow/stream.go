package follow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/replay/internal/recorded"
)

const (
	// syncInterval leaves most of a second for the disk.
	syncInterval = 200 * time.Millisecond
	// maxSilence is long, as a server that sorts out a large transaction answers late.
	maxSilence = 5 * time.Minute
)

// A stream writes the slot's changes to the segment's log.
type stream struct {
	*session
	conn    *pgconn.PgConn
	segment *recorded.Writer
	// position is how far the write-ahead log has been heard, and at the time up to which nothing is missing.
	position pglogrepl.LSN
	at       time.Time
	// pending counts the changes of the open transaction.
	pending       int64
	inTransaction bool
	heard         time.Time
}

// stream returns nil once it was asked to stop and has caught up.
func (s *session) stream(ctx context.Context, conn *pgconn.PgConn, segment *recorded.Writer, start pglogrepl.LSN) error {
	options := pglogrepl.StartReplicationOptions{PluginArgs: []string{"proto_version '1'", "publication_names '" + publicationName + "'"}}
	if err := pglogrepl.StartReplication(ctx, conn, s.slot, start, options); err != nil {
		return fmt.Errorf("start replication: %w", err)
	}
	st := &stream{session: s, conn: conn, segment: segment, position: start, heard: time.Now()}
	for {
		if err := st.receiveUntil(time.Now().Add(syncInterval)); err != nil {
			return err
		}
		if caughtUp, err := st.settle(ctx); err != nil || caughtUp {
			return err
		}
	}
}

func (s *stream) receiveUntil(deadline time.Time) error {
	if err := s.conn.Conn().SetReadDeadline(deadline); err != nil {
		return err
	}
	for time.Now().Before(deadline) {
		message, err := s.conn.ReceiveMessage(context.Background()) // the session's end closes the socket
		if pgconn.Timeout(err) && time.Since(s.heard) < maxSilence {
			return nil
		} else if err != nil {
			return fmt.Errorf("the connection to the source was lost: %w", err)
		}
		s.heard = deadline
		switch message := message.(type) {
		case *pgproto3.CopyData:
			err = s.receive(message.Data)
		case *pgproto3.ErrorResponse:
			err = pgconn.ErrorResponseToPgError(message)
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			err = errors.New("the source ended the stream, as it does when it shuts down")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) receive(data []byte) error {
	if len(data) > 0 && data[0] == pglogrepl.PrimaryKeepaliveMessageByteID {
		// This is all that comes while only unpublished tables are written.
		keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data[1:])
		if !s.inTransaction {
			s.position = max(s.position, keepalive.ServerWALEnd)
		}
		return err
	}
	if len(data) == 0 || data[0] != pglogrepl.XLogDataByteID {
		return nil
	}
	wal, err := pglogrepl.ParseXLogData(data[1:])
	if err != nil {
		return err
	}
	message, err := pglogrepl.Parse(wal.WALData)
	if err != nil {
		return err
	}
	return s.write(message)
}

func (s *stream) write(message pglogrepl.Message) error {
	switch m := message.(type) {
	case *pglogrepl.BeginMessage:
		s.inTransaction = true
	case *pglogrepl.RelationMessage:
		layout := &recorded.Entry{Op: recorded.Layout, Part: m.RelationID}
		for i, column := range m.Columns {
			if layout.Columns = append(layout.Columns, column.Name); column.Flags&1 != 0 {
				layout.Key = append(layout.Key, i)
			}
		}
		return s.segment.Add(layout)
	case *pglogrepl.InsertMessage:
		return s.change(recorded.Insert, m.RelationID, nil, m.Tuple)
	case *pglogrepl.UpdateMessage:
		return s.change(recorded.Update, m.RelationID, m.OldTuple, m.NewTuple)
	case *pglogrepl.DeleteMessage:
		return s.change(recorded.Delete, m.RelationID, m.OldTuple, nil)
	case *pglogrepl.TruncateMessage:
		for _, id := range m.RelationIDs {
			if err := s.change(recorded.Truncate, id, nil, nil); err != nil {
				return err
			}
		}
	case *pglogrepl.CommitMessage:
		s.inTransaction, s.position = false, max(s.position, m.TransactionEndLSN)
		if s.pending > 0 { // before version 15, a transaction on unpublished tables comes too
			return s.commit(m.CommitTime)
		}
	}
	return nil
}

func (s *stream) change(op recorded.Op, part uint32, before, after *pglogrepl.TupleData) error {
	entry := &recorded.Entry{Op: op, Part: part}
	entry.Old, _ = values(before)
	entry.New, entry.Kept = values(after)
	s.pending++
	return s.segment.Add(entry)
}

func values(tuple *pglogrepl.TupleData) (row []*string, kept []int) {
	if tuple == nil {
		return nil, nil
	}
	row = make([]*string, len(tuple.Columns))
	for i, column := range tuple.Columns {
		switch column.DataType {
		case pglogrepl.TupleDataTypeText:
			row[i] = new(string(column.Data))
		case pglogrepl.TupleDataTypeToast:
			kept = append(kept, i)
		}
	}
	return row, kept
}

func (s *stream) commit(at time.Time) error {
	s.changes.Add(s.pending)
	if s.pending = 0; at.After(s.at) {
		s.at = at
	}
	return s.segment.Add(&recorded.Entry{Op: recorded.Commit, At: at.UTC()})
}

// settle notes how far the recording is whole, puts it on the disk, and only then lets the source forget it.
func (s *stream) settle(ctx context.Context) (caughtUp bool, err error) {
	migrations, passed := s.probes.take(s.position, !s.inTransaction)
	for _, migration := range migrations {
		err = errors.Join(err, s.segment.Add(migration))
	}
	if passed != nil && passed.at.After(s.at) {
		err = errors.Join(err, s.commit(passed.at))
	}
	if err == nil {
		err = s.segment.Sync()
	}
	if err != nil {
		return false, err
	}
	s.upTo.Store(max(s.upTo.Load(), s.at.UnixMicro()))
	status := pglogrepl.StandbyStatusUpdate{WALWritePosition: s.position, ReplyRequested: true}
	return passed != nil && passed.last, pglogrepl.SendStandbyStatusUpdate(ctx, s.conn, status)
}
