package link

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
	"hopline/internal/platform/fault"
)

const (
	idempotencyWindow = 24 * time.Hour
	maxIdempotencyKey = 255
)

// errOutrun means that a simultaneous call with the same idempotency key saved its plan first.
var errOutrun = errors.New("another call changed the plan")

// plan says which code each input of a create is to get. Under an idempotency key it is saved
// before any link is inserted, and a code in it is replaced only once a stranger is known to
// hold it. So however many retries run or die, an input has one code that it can be stored under.
type plan struct {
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
	Key ID `bson:"key,omitempty"`
	// Reused means that Key is an existing link's.
	Reused bool `bson:"reused,omitempty"`
	// Twin is the position, from 1, of an earlier input whose link this one reuses.
	Twin int `bson:"twin,omitempty"`
}

func newPlan(caller auth.Caller, key string, inputs []Input, passwords secrets, now time.Time) *plan {
	p := &plan{Slots: make([]slot, len(inputs))}
	if key != "" {
		p.ID, p.Inputs = Digest(string(caller.Workspace), caller.ID, key), digestInputs(inputs, passwords)
		p.Passwords = passwords.hashes
		p.Nonce, p.ExpiresAt = 1+rand.Int64N(1<<62), now.Add(idempotencyWindow)
	}
	return p
}

func (p *plan) nonce(i int) int64 {
	if p.ID == nil {
		return 0
	}
	return p.Nonce + int64(i)
}

func (p *plan) assign(i int, s slot) { p.Slots[i], p.unsaved = s, true }

func digestInputs(inputs []Input, passwords secrets) []byte {
	digests := make([]string, len(inputs))
	for i, in := range inputs {
		digests[i] = string(in.Digest(passwords.spell(in.Password)))
	}
	return Digest(digests...)
}

// loadPlan takes up what other calls with the key have planned, in place of anything unsaved.
func (c *creation) loadPlan(ctx context.Context) error {
	p := c.plan
	if p.ID == nil {
		return nil
	}
	var stored plan
	err := c.plans.FindOne(ctx, bson.M{"_id": p.ID}).Decode(&stored)
	switch {
	case err != nil && !errors.Is(err, mongo.ErrNoDocuments):
		return fmt.Errorf("read an idempotency key: %w", err)
	case err != nil || !stored.ExpiresAt.After(c.at):
		// MongoDB removes an expired plan only some time later.
		p.Version, p.unsaved = stored.Version, true
	case !bytes.Equal(stored.Inputs, p.Inputs):
		return keyConflict()
	default:
		if same, err := c.samePasswords(ctx, stored.Passwords); !same {
			return cmp.Or(err, keyConflict())
		}
		stored.savedHere = p.savedHere
		c.plan = &stored
	}
	return nil
}

func keyConflict() error {
	return fault.New(fault.IdempotencyConflict,
		"This idempotency key was used with other input in the last 24 hours. Send that input again, or use a new key.").On("idempotencyKey")
}

func (c *creation) savePlan(ctx context.Context) error {
	p := c.plan
	if p.ID == nil || !p.unsaved || !slices.ContainsFunc(c.drafts, (*draft).open) {
		return nil
	}
	filter := bson.M{"_id": p.ID, "version": p.Version}
	p.Version = rand.Int64()
	_, err := c.plans.ReplaceOne(ctx, filter, p, options.Replace().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		return errOutrun
	}
	if err != nil {
		return fmt.Errorf("record an idempotency key: %w", err)
	}
	p.unsaved, p.savedHere = false, true
	return nil
}

// dropUnusedPlan frees the key of a call that was refused whole, for the corrected input.
func (c *creation) dropUnusedPlan(ctx context.Context) error {
	if !c.plan.savedHere || slices.ContainsFunc(c.drafts, func(d *draft) bool { return d.stored != nil }) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := c.plans.DeleteOne(ctx, bson.M{"_id": c.plan.ID, "version": c.plan.Version}); err != nil {
		return fmt.Errorf("free an idempotency key: %w", err)
	}
	return nil
}
