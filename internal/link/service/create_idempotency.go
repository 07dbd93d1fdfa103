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

// errConcurrentRetry means that a simultaneous call with the same idempotency key saved its plan first.
var errConcurrentRetry = errors.New("another call changed the plan")

// idempotencyRecord says which code each input of a create is to get. Under an idempotency key it is saved
// before any link is inserted, and a code in it is replaced only once a stranger is known to
// hold it. So however many retries run or die, an input has one code that it can be stored under.
type idempotencyRecord struct {
	// ID stands for the caller and key. Without a key it is empty, and the plan is never saved.
	ID     []byte `bson:"_id"`
	Inputs []byte `bson:"inputs"`
	// Passwords are the hashes of the inputs' passwords, which Inputs leaves out.
	Passwords []string `bson:"passwords,omitempty"`
	// Nonce, plus an input's index, marks that input's link.
	Nonce int64  `bson:"nonce"`
	Slots []slot `bson:"slots"`
	// Version is the stored plan's, for compare-and-set. It is random, because a plan may be
	// dropped and made anew.
	Version   int64     `bson:"version"`
	ExpiresAt time.Time `bson:"expiresAt"`

	unsaved, savedHere bool
}

type slot struct {
	Key link.ID `bson:"key,omitempty"`
	// Reused means that Key is an existing link's.
	Reused bool `bson:"reused,omitempty"`
	// Twin is the position, from 1, of an earlier input whose link this one reuses.
	Twin int `bson:"twin,omitempty"`
}

func newRecord(caller auth.Caller, key string, inputs []link.Input, passwords callPasswords, now time.Time) *idempotencyRecord {
	p := &idempotencyRecord{Slots: make([]slot, len(inputs))}
	if key != "" {
		p.ID, p.Inputs = link.Digest(string(caller.Workspace), caller.ID, key), digestInputs(inputs, passwords)
		p.Passwords = passwords.hashes
		p.Nonce, p.ExpiresAt = 1+rand.Int64N(1<<62), now.Add(idempotencyWindow)
	}
	return p
}

func (p *idempotencyRecord) nonce(i int) int64 {
	if p.ID == nil {
		return 0
	}
	return p.Nonce + int64(i)
}

func (p *idempotencyRecord) assign(i int, s slot) { p.Slots[i], p.unsaved = s, true }

func digestInputs(inputs []link.Input, passwords callPasswords) []byte {
	digests := make([]string, len(inputs))
	for i, in := range inputs {
		digests[i] = string(in.Digest(passwords.placeholder(in.Password)))
	}
	return link.Digest(digests...)
}

// loadRecord takes up what other calls with the key have planned, in place of anything unsaved.
func (c *creation) loadRecord(ctx context.Context) error {
	p := c.record
	if p.ID == nil {
		return nil
	}
	switch stored, err := mongodb.FindOne[idempotencyRecord](ctx, c.store.Idempotency, bson.M{"_id": p.ID}, nil); {
	case err != nil:
		return err
	case !stored.ExpiresAt.After(c.at):
		// MongoDB removes an expired plan only some time later.
		p.Version, p.unsaved = stored.Version, true
	case !bytes.Equal(stored.Inputs, p.Inputs):
		return keyConflict()
	default:
		if same, err := c.samePasswords(ctx, stored.Passwords); !same {
			return cmp.Or(err, keyConflict())
		}
		stored.savedHere = p.savedHere
		c.record = &stored
	}
	return nil
}

func keyConflict() error {
	return fault.New(fault.IdempotencyConflict,
		"This idempotency key was used with other input in the last 24 hours. Send that input again, or use a new key.").On("idempotencyKey")
}

func (c *creation) saveRecord(ctx context.Context) error {
	p := c.record
	if p.ID == nil || !p.unsaved || !slices.ContainsFunc(c.drafts, (*draft).open) {
		return nil
	}
	filter := bson.M{"_id": p.ID, "version": p.Version}
	p.Version = rand.Int64()
	_, err := c.store.Idempotency.ReplaceOne(ctx, filter, p, options.Replace().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		return errConcurrentRetry
	}
	if err != nil {
		return fmt.Errorf("record an idempotency key: %w", err)
	}
	p.unsaved, p.savedHere = false, true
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
	if same := slices.Equal(hashes, c.secrets.hashes); same || len(hashes) != len(c.secrets.hashes) {
		return same, nil
	}
	ctx, done, err := c.store.Passwords.HoldTurn(ctx)
	if err != nil {
		return false, err
	}
	defer done()
	for i, hash := range hashes {
		if hash == c.secrets.hashes[i] {
			continue
		}
		if same, err := c.store.Passwords.Matches(ctx, c.secrets.clear[i], hash); !same {
			return false, err
		}
		c.secrets.hashes[i] = hash // The next round need not check it again.
	}
	return true, nil
}
