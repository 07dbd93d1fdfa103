package service

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

const (
	// claimLifetime outlasts every call that looked for the link before it was made. Later calls find the link itself.
	claimLifetime = time.Hour
	// claimAbandoned is the age from which the call that saved a claim has surely ended.
	claimAbandoned = 30 * time.Second
	// claimPause is the wait for another call to insert the link that it has claimed.
	claimPause = 50 * time.Millisecond
)

var errClaimed = fault.New(fault.Conflict,
	"Another call has begun to make the link with this external id, with another alias, domain, prefix or code style. Send this one again in %s.",
	fault.Duration(claimAbandoned)).On("externalId")

// externalIDClaim says which key the link of an external id is to get. It is saved before the link is inserted, and
// replaced once the key is taken and no link has the external id. So all simultaneous upserts insert the same key, and
// MongoDB lets one succeed. It is no lock: if its call dies, the next one inserts the key. Claims are kept
// with the records of idempotency keys, and expire as those do.
type externalIDClaim struct {
	// ID is a digest of the workspace and the external id.
	ID  []byte  `bson:"_id"`
	Key link.ID `bson:"key"`
	// Shape is a digest of what the input asked of the key. An input that asks otherwise cannot use it.
	Shape []byte `bson:"shape"`
	// Version is for compare-and-set. It is zero for a claim that is not stored.
	Version   int64     `bson:"version"`
	ExpiresAt time.Time `bson:"expiresAt"`
}

// upsertCreation makes the links that an upsert has not found. Draft i belongs to wish i and claim i.
type upsertCreation struct {
	*creation
	wishes []*wish
	claims []externalIDClaim
}

func (s *Service) draftMissing(ctx context.Context, caller auth.Caller, wishes []*wish) (*upsertCreation, error) {
	inputs := sliceutil.Map(wishes, func(w *wish) link.Input { return w.Input })
	c := &creation{Service: s, caller: caller, at: s.store.Now(), quota: s.store.LinkQuota(caller)}
	err := c.draftAll(ctx, inputs)
	c.record = newRecord(caller, "", inputs, c.passwords, c.at)
	return &upsertCreation{c, wishes, make([]externalIDClaim, len(wishes))}, err
}

// makeAll gives each wish its result, but for those that it returns, whose link another call has made first.
func (u *upsertCreation) makeAll(ctx context.Context) (overtaken []*wish, err error) {
	if !u.finished() {
		u.noteCreation(ctx)
	}
	defer func() { u.store.NotifyChanged(ctx, u.createdKeys()) }()
	for round := 0; round < maxRounds && !u.finished(); round++ {
		if err := mongodb.Pause(ctx, time.Duration(min(round, 1))*claimPause); err != nil {
			return nil, err
		}
		if err := u.round(ctx); err != nil {
			return nil, err
		}
	}
	for i, d := range u.drafts {
		switch w := u.wishes[i]; {
		case w.existing != nil:
			overtaken = append(overtaken, w)
		case d.stored != nil:
			w.result = UpsertResult{Link: d.stored.Link(u.store.Home), Outcome: Created}
		case d.refusal != nil:
			w.result.Err = d.refusal
		default:
			w.result.Err = errClaimed
		}
	}
	return overtaken, nil
}

// round tries once to insert each open draft. A draft takes part for as long as its slot has a key.
func (u *upsertCreation) round(ctx context.Context) error {
	var open []int
	for i, d := range u.drafts {
		if u.record.assign(i, slot{}); d.open() {
			open = append(open, i)
		}
	}
	waiting, err := u.followClaims(ctx, open)
	if err != nil {
		return err
	}
	if err := u.chooseCodes(ctx); err != nil {
		return err
	}
	for _, i := range waiting {
		u.record.assign(i, slot{})
	}
	if err := u.resolveChosenCodes(ctx); err != nil {
		return err
	}
	if err := u.findOvertaken(ctx, open); err != nil {
		return err
	}
	fresh, err := u.saveClaims(ctx)
	if err != nil {
		return err
	}
	if err := u.claimSegments(ctx); err != nil {
		return err
	}
	if err := u.dropRefusedClaims(ctx, fresh); err != nil {
		return err
	}
	return u.insertAll(ctx)
}

// followClaims gives the drafts the keys that are claimed for them and still free.
// It returns those that must wait, since the key does not suit them and another call may be about to insert it.
func (u *upsertCreation) followClaims(ctx context.Context, open []int) (waiting []int, err error) {
	ids, draftOf := make([][]byte, len(open)), make(map[string]int, len(open))
	for n, i := range open {
		ids[n] = link.Digest("external id", string(u.caller.Workspace), u.wishes[i].ExternalID, "")
		u.claims[i], draftOf[string(ids[n])] = externalIDClaim{ID: ids[n]}, i
	}
	stored, err := mongodb.FindAll[externalIDClaim](ctx, u.store.Idempotency, bson.M{"_id": bson.M{"$in": ids}})
	if err != nil {
		return nil, err
	}
	taken := map[link.ID]bool{}
	keys := sliceutil.Map(stored, func(c externalIDClaim) link.ID { return c.Key })
	err = store.EachByID(ctx, u.store.Durable, keys, mongodb.Keys("_id"), func(d *store.Document) error {
		taken[d.ID] = true
		return nil
	})
	for _, claim := range stored {
		i := draftOf[string(claim.ID)]
		switch u.claims[i] = claim; {
		case taken[claim.Key]:
		case bytes.Equal(claim.Shape, u.drafts[i].shape()):
			u.record.assign(i, slot{Key: claim.Key})
		case u.store.Now().Sub(claim.ExpiresAt.Add(-claimLifetime)) < claimAbandoned:
			waiting = append(waiting, i)
		}
	}
	return waiting, err
}

func (d *draft) shape() []byte { return link.Digest(d.host, d.alias, d.prefix, string(d.style)) }

// findOvertaken looks again for the links that another call may have made: it has left a claim, or taken the alias.
func (u *upsertCreation) findOvertaken(ctx context.Context, open []int) error {
	suspects := slices.DeleteFunc(slices.Clone(open), func(i int) bool { return u.claims[i].Version == 0 && u.drafts[i].open() })
	err := u.findByExternalID(ctx, u.caller.Workspace, sliceutil.Map(suspects, func(i int) *wish { return u.wishes[i] }))
	for _, i := range suspects {
		if existing := u.wishes[i].existing; existing != nil {
			u.drafts[i].stored, u.drafts[i].reused = existing, true
		}
	}
	return err
}

// saveClaims claims the key of each pending draft, and returns the drafts whose key was not claimed before.
// One whose claim has changed since it was read waits for the next round.
func (u *upsertCreation) saveClaims(ctx context.Context) (fresh []int, err error) {
	pending := u.pending()
	if len(pending) == 0 {
		return nil, nil
	}
	writes := make([]mongo.WriteModel, len(pending))
	for n, i := range pending {
		was := u.claims[i]
		u.claims[i] = externalIDClaim{was.ID, u.record.Slots[i].Key, u.drafts[i].shape(), 1 + rand.Int64N(1<<62), u.store.Now().Add(claimLifetime)}
		if was.Key != u.claims[i].Key {
			fresh = append(fresh, i)
		}
		if writes[n] = mongo.NewInsertOneModel().SetDocument(u.claims[i]); was.Version != 0 {
			writes[n] = mongo.NewReplaceOneModel().SetFilter(was.unchanged()).SetReplacement(u.claims[i]).SetUpsert(true)
		}
	}
	_, err = u.store.Idempotency.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	lost, err := mongodb.Duplicates(err)
	for _, n := range lost {
		u.record.assign(pending[n], slot{})
	}
	return fresh, fault.Wrap(err, "claim the codes of external ids")
}

// dropRefusedClaims deletes the fresh claims whose key has been refused, which would hold up the corrected input.
func (u *upsertCreation) dropRefusedClaims(ctx context.Context, fresh []int) error {
	var refused bson.A
	for _, i := range fresh {
		if u.drafts[i].refusal != nil {
			refused = append(refused, u.claims[i].unchanged())
		}
	}
	if len(refused) == 0 {
		return nil
	}
	_, err := u.store.Idempotency.DeleteMany(ctx, bson.M{"$or": refused})
	return fault.Wrap(err, "give up the codes of external ids")
}

func (c externalIDClaim) unchanged() bson.M { return bson.M{"_id": c.ID, "version": c.Version} }
