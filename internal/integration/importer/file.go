package importer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/admission"
)

// pieceSize is the length of every piece of a file but the last.
const pieceSize = 1 << 20

type piece struct {
	ID   string `bson:"_id"`
	Data []byte `bson:"data"`
}

func pieceID(id ID, offset int64) string { return fmt.Sprintf("%s/%d", id, offset/pieceSize) }

// file reads a stored file, one piece at a time. It is a [sheet.Meter].
type file struct {
	// Read has no other way to get a context.
	ctx          context.Context
	pieces       *mongo.Collection
	disk         Disk
	of           *storedImport
	offset, size int64
	unread       []byte
	// failure tells the server's trouble from the file's, whatever a parser has made of it.
	failure error
}

func (svc *Service) open(ctx context.Context, s *storedImport, size int64) *file {
	return &file{ctx: ctx, pieces: svc.pieces, disk: svc.disk, of: s, size: size}
}

func (f *file) Read(p []byte) (int, error) {
	if len(f.unread) == 0 {
		if f.offset >= f.size {
			return 0, io.EOF
		}
		ctx, cancel := context.WithTimeout(f.ctx, timeout)
		defer cancel()
		var next piece
		if err := f.pieces.FindOne(ctx, bson.M{"_id": pieceID(f.of.ID, f.offset)}).Decode(&next); err != nil {
			return 0, f.fail(fmt.Errorf("read an import's file: %w", err))
		}
		f.unread, f.offset = next.Data, f.offset+pieceSize
		// The start of a longer file ends with a whole line, and so with a whole character.
		if end := bytes.LastIndexAny(f.unread, "\r\n"); f.size < f.of.Size && end > 0 {
			f.unread = f.unread[:end]
		}
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// Hold counts a reader's memory against the request. It also ends the reading of a workbook when
// ctx does, since that goes on long after its last call to MongoDB.
func (f *file) Hold(bytes int) error {
	err := f.ctx.Err()
	if more := bytes - f.of.memory; err == nil && more > 0 {
		f.of.memory, err = bytes, admission.Keep(f.ctx, more)
	}
	return f.fail(err)
}

// RoomIn keeps a workbook's temporary files out of the disk's reserve.
func (f *file) RoomIn(dir string) error { return f.fail(f.disk.RoomIn(dir)) }

// fail returns the first failure, which err may be.
func (f *file) fail(err error) error {
	f.failure = cmp.Or(f.failure, err)
	return f.failure
}

// blame returns the failure to read the file if there was one, and else err.
func (f *file) blame(err error) error {
	if f.failure != nil {
		return f.failure
	}
	return err
}
