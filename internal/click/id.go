package click

import (
	"context"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"sync"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/crypto/chacha20poly1305"

	"hopline/internal/platform/mongodb"
	"hopline/internal/visitor"
)

// maxIDBytes is more than the longest id has, whose every text is at its limit.
const maxIDBytes = 8 << 10

// IDs makes and reads click ids. An id is its click, packed as a row and sealed with XChaCha20-Poly1305, in
// URL-safe base64. So making one calls no store, reading one works before the click is stored, and nobody
// else can read or forge one. Like a stored click, it holds no address. It is safe for concurrent use.
type IDs struct {
	seal    cipher.AEAD
	find    finders
	packers sync.Pool
}

// OpenIDs reads the installation's key, which backups include.
func OpenIDs(ctx context.Context, db *mongo.Database, enricher *Enricher) (*IDs, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	key, err := mongodb.Secret(ctx, db, "click-ids")
	if err != nil {
		return nil, err
	}
	return NewIDs([chacha20poly1305.KeySize]byte(key), enricher), nil
}

// NewIDs does no I/O.
func NewIDs(key [chacha20poly1305.KeySize]byte, enricher *Enricher) *IDs {
	seal, _ := chacha20poly1305.NewX(key[:]) // The key has the right size.
	return &IDs{seal: seal, find: enricher.finders(), packers: sync.Pool{New: func() any { return new(Packer) }}}
}

// ForVisit returns a new id for the click that a visit will become. A visit that is not counted
// as a click, such as a prefetch, gets one like a bot's.
func (ids *IDs) ForVisit(v *Visit, counted bool) string {
	texts := v.texts()
	texts[networkColumn] = string(visitor.Network(v.Client).AsSlice())
	c := Click{At: v.Time.UnixMilli()}
	ids.find.describe(&c, func(column Column) string { return texts[column] })
	c.Bot = c.Bot || !counted
	return ids.For(&c)
}

// For returns a new id for a click.
func (ids *IDs) For(c *Click) string {
	// The nonce and the number must differ between ids and need not be secret, so the quicker generator serves.
	sealed := make([]byte, 0, 256)
	for len(sealed) < chacha20poly1305.NonceSizeX {
		sealed = binary.LittleEndian.AppendUint64(sealed, rand.Uint64())
	}
	packer := ids.packers.Get().(*Packer)
	defer ids.packers.Put(packer)
	packer.Add(&Click{At: c.At, Visitor: rand.Uint64(), Bot: c.Bot, Link: c.Link, Traits: c.Traits})
	return base64.RawURLEncoding.EncodeToString(ids.seal.Seal(sealed, sealed, packer.Take(), nil))
}

// Read returns the click of an id that this installation made. It has no Workspace, and its Visitor is a random
// number that tells it from other clicks.
func (ids *IDs) Read(id string) (c Click, ok bool) {
	if len(id) > maxIDBytes {
		return c, false
	}
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(id)
	if err != nil || len(sealed) < chacha20poly1305.NonceSizeX {
		return c, false
	}
	row, err := ids.seal.Open(nil, sealed[:chacha20poly1305.NonceSizeX], sealed[chacha20poly1305.NonceSizeX:], nil)
	if err != nil {
		return c, false
	}
	return unpackAndDerive(row)
}
