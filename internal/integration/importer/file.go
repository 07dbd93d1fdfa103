package importer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"io"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/admission"
)

// chunkSize is the length of every stored chunk of a file but the last.
const chunkSize = 1 << 20

type chunk struct {
	ID   string `bson:"_id"`
	Data []byte `bson:"data"`
}

func chunkID(id ID, offset int64) string { return fmt.Sprintf("%s/%d", id, offset/chunkSize) }

// crypt encrypts or decrypts, in place, the chunk at an offset. It does nothing for a file that has no key.
func (s *storedImport) crypt(data []byte, offset int64) error {
	if s.Key == nil {
		return nil
	}
	block, err := aes.NewCipher(s.Key)
	if err == nil {
		counter := binary.BigEndian.AppendUint64(make([]byte, 8), uint64(offset/aes.BlockSize))
		cipher.NewCTR(block, counter).XORKeyStream(data, data)
	}
	return err
}

// file reads an uploaded file from MongoDB, one chunk at a time. It is a [sheet.Meter].
type file struct {
	// Read has no other way to get a context.
	ctx          context.Context
	chunks       *mongo.Collection
	disk         Disk
	owner        *storedImport
	offset, size int64
	unread       []byte
	// failure is the first error of the server, as opposed to the file. It is kept because a parser may wrap or hide it.
	failure error
}

func (svc *Service) open(ctx context.Context, s *storedImport, size int64) *file {
	return &file{ctx: ctx, chunks: svc.chunks, disk: svc.opts.Disk, owner: s, size: size}
}

func (f *file) Read(p []byte) (int, error) {
	if len(f.unread) == 0 {
		if f.offset >= f.size {
			return 0, io.EOF
		}
		ctx, cancel := context.WithTimeout(f.ctx, timeout)
		defer cancel()
		var next chunk
		err := f.chunks.FindOne(ctx, bson.M{"_id": chunkID(f.owner.ID, f.offset)}).Decode(&next)
		if err := cmp.Or(err, f.owner.crypt(next.Data, f.offset)); err != nil {
			return 0, f.fail(fmt.Errorf("read an import's file: %w", err))
		}
		f.unread, f.offset = next.Data, f.offset+chunkSize
		// When only the start of a file is read, end it at a line break, so that no character is cut in half.
		if end := bytes.LastIndexAny(f.unread, "\r\n"); f.size < f.owner.Size && end > 0 {
			f.unread = f.unread[:end]
		}
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// Reserve counts a reader's memory against the request's limit. It also fails once ctx has ended,
// because parsing a workbook continues long after the last call to MongoDB.
func (f *file) Reserve(bytes int) error {
	err := f.ctx.Err()
	if more := bytes - f.owner.memory; err == nil && more > 0 {
		f.owner.memory, err = bytes, admission.UseMemory(f.ctx, more)
	}
	return f.fail(err)
}

// RoomIn keeps a workbook's temporary files out of the disk's reserve.
func (f *file) RoomIn(dir string) error { return f.fail(f.disk.RoomIn(dir)) }

// fail records err unless an earlier failure is recorded, and returns the first failure.
func (f *file) fail(err error) error {
	f.failure = cmp.Or(f.failure, err)
	return f.failure
}

// preferReadError returns the server's failure if there was one, and otherwise the parser's err.
func (f *file) preferReadError(err error) error { return cmp.Or(f.failure, err) }
