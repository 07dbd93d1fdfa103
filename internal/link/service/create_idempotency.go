package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	idempotencyWindow = 24 * time.Hour
	maxIdempotencyKey = 255
)

// errConcurrentRetry means that a simultaneous call with the same idempotency key saved its record first.
var errConcurrentRetry = errors.New("another call changed the idempotency record")

// idempotencyRecord says which code each input of a create is to get. Under an idempotency key it is saved
// before any link is inserted, and a code in it is replaced only once another link is known to
// have it. So however many retries run or die, an input has one code that it can be stored under.
type idempotencyRecord struct {
	// ID is a digest of the caller and key. Without a key it is empty, and the record is never saved.
	ID     []byte `bson:"_id"`
	Inputs []byte `bson:"inputs"`
	// Passwords are the hashes of the inputs' passwords, which Inputs leaves out.
	Passwords []string `bson:"passwords,omitempty"`
	// Nonce, plus an input's index, marks that input's link.
	Nonce int64  `bson:"nonce"`
	Slots []slot `bson:"slots"`
	// Version is the stored record's, for compare-and-set. It is random, because a record may be
	// dropped and made anew.
	Version   int64     `bson:"version"`
	ExpiresAt time.Time `bson:"expiresAt"`

	unsaved, savedHere bool
}

// slot is the record's choice for one input.
type slot struct {
	Key link.ID `bson:"key,omitempty"`
	// Reused means that Key is an existing link's.
	Reused bool `bson:"reused,omitempty"`
	// SameAs is the position, from 1, of an earlier input whose link this one reuses.
	SameAs int `bson:"twin,omitempty"`
}

func newRecord(caller auth.Caller, key string, inputs []link.Input, passwords callPasswords, now time.Time) *idempotencyRecord {
	record := &idempotencyRecord{Slots: make([]slot, len(inputs))}
	if key != "" {
		record.ID, record.Inputs = link.Digest(string(caller.Workspace), caller.ID, key), digestInputs(inputs, passwords)
		record.Passwords = passwords.hashes
		record.Nonce, record.ExpiresAt = 1+rand.Int64N(1<<62), now.Add(idempotencyWindow)
	}
	return record
}

func (record *idempotencyRecord) nonce(i int) int64 {
	if record.ID == nil {
		return 0
	}
	return record.Nonce + int64(i)
}

func (record *idempotencyRecord) assign(i int, s slot) { record.Slots[i], record.unsaved = s, true }

func digestInputs(inputs []link.Input, passwords callPasswords) []byte {
	digests := make([]string, len(inputs))
	for i, in := range inputs {
		digests[i] = string(in.Digest(passwords.placeholder(in.Password)))
	}
	return link.Digest(digests...)
}

// loadRecord reads the codes that other calls with the key have chosen, and drops any unsaved choice.
func (c *creation) loadRecord(ctx context.Context) error {
	record := c.record
	if record.ID == nil {
		return nil
	}
	switch stored, err := mongodb.FindOne[idempotencyRecord](ctx, c.store.Idempotency, bson.M{"_id": record.ID}, nil); {
	case err != nil:
		return err
	case !stored.ExpiresAt.After(c.at):
		// MongoDB removes an expired record only some time later.
		record.Version, record.unsaved = stored.Version, true
	case !bytes.Equal(stored.Inputs, record.Inputs):
		return keyConflict()
	default:
		if same, err := c.samePasswords(ctx, stored.Passwords); !same {
			return cmp.Or(err, keyConflict())
		}
		stored.savedHere = record.savedHere
		c.record = &stored
	}
	return nil
}

func keyConflict() error {
	return fault.New(fault.IdempotencyConflict,
		"This idempotency key was used with other input in the last 24 hours. Send that input again, or use a new key.").On("idempotencyKey")
}

func (c *creation) saveRecord(ctx context.Context) error {
	record := c.record
	if record.ID == nil || !record.unsaved || !slices.ContainsFunc(c.drafts, (*draft).open) {
		return nil
	}
	filter := bson.M{"_id": record.ID, "version": record.Version}
	record.Version = rand.Int64()
	_, err := c.store.Idempotency.ReplaceOne(ctx, filter, record, options.Replace().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		return errConcurrentRetry
	}
	if err != nil {
		return fmt.Errorf("record an idempotency key: %w", err)
	}
	record.unsaved, record.savedHere = false, true
	return nil
}

// dropUnusedRecord frees the key of a call that was refused whole, for the corrected input.
func (c *creation) dropUnusedRecord(ctx context.Context) error {
	if !c.record.savedHere || slices.ContainsFunc(c.drafts, func(d *draft) bool { return d.stored != nil }) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	if _, err := c.store.Idempotency.DeleteOne(ctx, bson.M{"_id": c.record.ID, "version": c.record.Version}); err != nil {
		return fmt.Errorf("free an idempotency key: %w", err)
	}
	return nil
}

// samePasswords reports whether an earlier call's hashes are of this call's passwords.
func (c *creation) samePasswords(ctx context.Context, hashes []string) (bool, error) {
	if same := slices.Equal(hashes, c.passwords.hashes); same || len(hashes) != len(c.passwords.hashes) {
		return same, nil
	}
	ctx, done, err := c.store.Passwords.HoldTurn(ctx)
	if err != nil {
		return false, err
	}
	defer done()
	for i, hash := range hashes {
		if hash == c.passwords.hashes[i] {
			continue
		}
		if same, err := c.store.Passwords.Matches(ctx, c.passwords.clear[i], hash); !same {
			return false, err
		}
		c.passwords.hashes[i] = hash // The next round need not check it again.
	}
	return true, nil
}
