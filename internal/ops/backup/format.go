package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/fault"
)

// A file is one line of text, which has the format's version, and then a Zstandard stream of
// records. A record is a byte for its kind and a BSON document. First comes the header, then each
// collection followed by its documents, and last the SHA-256 of all the records before.
const (
	signature = "hopline-backup "
	firstLine = signature + "1\n"

	kindHeader     = 'H'
	kindCollection = 'C'
	kindDocument   = 'D'
	kindEnd        = 'E'

	// maxDocument is MongoDB's limit, with the margin that it allows itself.
	maxDocument = 16<<20 + 16<<10
)

var errDamaged = errors.New("the backup is damaged or cut short")

type header struct {
	TakenAt time.Time       `bson:"takenAt"`
	Schemas []schemaVersion `bson:"schemas"`
}

type schemaVersion struct {
	Name    string `bson:"_id"`
	Version int    `bson:"version"`
}

type section struct {
	Name string `bson:"name"`
}

type trailer struct {
	SHA256 []byte `bson:"sha256"`
}

type writer struct {
	packed    *zstd.Encoder
	sum       hash.Hash
	documents int64
}

func newWriter(to io.Writer) (*writer, error) {
	if _, err := io.WriteString(to, firstLine); err != nil {
		return nil, fmt.Errorf("write the backup: %w", err)
	}
	// One core at most: the others are serving.
	packed, err := zstd.NewWriter(to, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, fmt.Errorf("compress the backup: %w", err)
	}
	return &writer{packed: packed, sum: sha256.New()}, nil
}

func (w *writer) encode(kind byte, value any) error {
	document, err := bson.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode a record: %w", err)
	}
	return w.write(kind, document)
}

func (w *writer) write(kind byte, document bson.Raw) error {
	for _, part := range [][]byte{{kind}, document} {
		w.sum.Write(part)
		if _, err := w.packed.Write(part); err != nil {
			return fmt.Errorf("write the backup: %w", err)
		}
	}
	if kind == kindDocument {
		w.documents++
	}
	return nil
}

func (w *writer) finish() error {
	if err := w.encode(kindEnd, trailer{SHA256: w.sum.Sum(nil)}); err != nil {
		return err
	}
	return fault.Wrap(w.packed.Close(), "write the backup")
}

// contents is what a file holds, but for the documents themselves.
type contents struct {
	header
	documents int64
}

// scan calls visit with each document, which it may keep. The checksum comes last, so the documents
// are known to be intact only if scan returns nil.
func scan(from io.Reader, visit func(collection string, document bson.Raw) error) (contents, error) {
	buffered := bufio.NewReader(from)
	if err := readFirstLine(buffered); err != nil {
		return contents{}, err
	}
	unpacked, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return contents{}, fmt.Errorf("decompress the backup: %w", err)
	}
	defer unpacked.Close()

	var found contents
	var current section
	sum := sha256.New()
	for first := true; ; first = false {
		kind, document, err := readRecord(unpacked)
		switch {
		case err != nil:
		case first != (kind == kindHeader):
			err = errors.New("its header is out of place")
		case kind == kindHeader:
			err = bson.Unmarshal(document, &found.header)
		case kind == kindCollection:
			err = bson.Unmarshal(document, &current)
		case kind == kindDocument && current.Name != "":
			found.documents++
			if err := visit(current.Name, document); err != nil {
				return contents{}, err
			}
		case kind == kindEnd:
			if err = checkEnd(document, sum, unpacked); err == nil {
				return found, nil
			}
		default:
			err = fmt.Errorf("a record of kind %q is out of place", kind)
		}
		if err != nil {
			return contents{}, fmt.Errorf("%w: %w", errDamaged, err)
		}
		sum.Write([]byte{kind})
		sum.Write(document)
	}
}

func readFirstLine(from *bufio.Reader) error {
	line, err := from.ReadSlice('\n')
	version, signed := strings.CutPrefix(string(line), signature)
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
		return fmt.Errorf("read the backup: %w", err)
	case !signed:
		return errors.New("that file was not made by `hopline backup`")
	case err != nil:
		return errDamaged
	case string(line) != firstLine:
		return fmt.Errorf("the backup has format %.10q, which this Hopline cannot read: upgrade it", strings.TrimSpace(version))
	}
	return nil
}

func readRecord(from io.Reader) (kind byte, document bson.Raw, err error) {
	var start [5]byte
	if _, err := io.ReadFull(from, start[:]); err != nil {
		return 0, nil, err
	}
	size := binary.LittleEndian.Uint32(start[1:])
	if size < 5 || size > maxDocument {
		return 0, nil, fmt.Errorf("a record claims %d bytes", size)
	}
	document = make(bson.Raw, size)
	_, err = io.ReadFull(from, document[copy(document, start[1:]):])
	return start[0], document, err
}

func checkEnd(document bson.Raw, sum hash.Hash, rest io.Reader) error {
	var end trailer
	if err := bson.Unmarshal(document, &end); err != nil {
		return err
	}
	if !bytes.Equal(end.SHA256, sum.Sum(nil)) {
		return errors.New("its checksum differs")
	}
	if _, err := io.ReadFull(rest, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return errors.New("it does not end with its checksum")
	}
	return nil
}
