package transfer

import (
	"context"
	"fmt"
	"io"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// pieceSize is the length of every piece of a file but the last.
const pieceSize = 1 << 20

type piece struct {
	ID   string `bson:"_id"`
	Data []byte `bson:"data"`
}

func pieceID(id ID, offset int64) string { return fmt.Sprintf("%s/%d", id, offset/pieceSize) }

// file reads a stored file, one piece at a time.
type file struct {
	// Read has no other way to get a context.
	ctx          context.Context
	pieces       *mongo.Collection
	id           ID
	offset, size int64
	unread       []byte
	// failure tells MongoDB's trouble from the file's, whatever a parser has made of it.
	failure error
}

func (t *Transfers) open(ctx context.Context, id ID, size int64) *file {
	return &file{ctx: ctx, pieces: t.pieces, id: id, size: size}
}

func (f *file) Read(p []byte) (int, error) {
	if len(f.unread) == 0 {
		if f.offset >= f.size {
			return 0, io.EOF
		}
		ctx, cancel := context.WithTimeout(f.ctx, patience)
		defer cancel()
		var next piece
		if err := f.pieces.FindOne(ctx, bson.M{"_id": pieceID(f.id, f.offset)}).Decode(&next); err != nil {
			f.failure = fmt.Errorf("read an import's file: %w", err)
			return 0, f.failure
		}
		f.unread, f.offset = next.Data, f.offset+pieceSize
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// blame returns the failure to read the file if there was one, and else err.
func (f *file) blame(err error) error {
	if f.failure != nil {
		return f.failure
	}
	return err
}
