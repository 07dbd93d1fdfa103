package click

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
	"hopline/internal/visitor"
)

// An id is a random nonce and then, sealed with AES-256-GCM:
//
//	1 byte   idVersion
//	uvarint  the time in milliseconds, times 2, plus 1 for a bot
//	texts    the link, and the value in each dimension that is not [Derived]: each as its length and bytes
//
// All of it is in URL-safe base64. Among a trillion ids, two share a nonce with a chance of 1 in 150,000.
const (
	idVersion  = 1
	nonceBytes = 12
	// maxIDBytes is more than the longest id has, whose every text is at its limit.
	maxIDBytes = 8 << 10
)

// IDs makes and reads click ids. An id carries its click, so making one calls no store, and reading one works
// before the click is stored. Nobody else can read or forge one, and like a stored click it holds no address.
// It is safe for concurrent use.
type IDs struct {
	seal cipher.AEAD
	find finders
}

// OpenIDs reads the installation's key, which backups include.
func OpenIDs(ctx context.Context, db *mongo.Database, enricher *Enricher) (*IDs, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	key, err := mongodb.Secret(ctx, db, "click-ids")
	if err != nil {
		return nil, err
	}
	return NewIDs([32]byte(key), enricher), nil
}

// NewIDs does no I/O.
func NewIDs(key [32]byte, enricher *Enricher) *IDs {
	block, _ := aes.NewCipher(key[:]) // Neither can fail with a key of this size.
	seal, _ := cipher.NewGCM(block)
	return &IDs{seal: seal, find: enricher.finders()}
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
	// A nonce need not be secret, so the quicker generator serves.
	id := appendFixed(appendFixed(make([]byte, 0, 160), rand.Uint64(), 8), rand.Uint64(), nonceBytes-8)
	id = binary.AppendUvarint(append(id, idVersion), uint64(c.At)<<1|rowFlags(c.Bot, false))
	id = appendText(id, string(c.Link))
	for d := range (EveryDimension &^ Derived).All {
		id = appendText(id, c.Traits[d])
	}
	return base64.RawURLEncoding.EncodeToString(ids.seal.Seal(id[:nonceBytes], id[:nonceBytes], id[nonceBytes:], nil))
}

// Read returns the click of an id that this installation made. It has no Workspace, and its Visitor is a random
// number that tells it from other clicks.
func (ids *IDs) Read(id string) (Click, bool) {
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(id[:min(len(id), maxIDBytes)])
	if err != nil || len(sealed) < nonceBytes {
		return Click{}, false
	}
	opened, err := ids.seal.Open(nil, sealed[:nonceBytes], sealed[nonceBytes:], nil)
	if err != nil || opened[0] != idVersion {
		return Click{}, false
	}
	in := reader{rest: opened[1:]}
	at := in.uvarint()
	c := Click{At: int64(at >> 1), Bot: at&flagBot != 0, Visitor: visitorAt(sealed), Link: link.ID(in.bytes(in.uvarint()))}
	for d := range (EveryDimension &^ Derived).All {
		c.Traits[d] = string(in.bytes(in.uvarint())) // An id from before a dimension ends early, which reads as empty.
	}
	return *c.Derived(), true
}
