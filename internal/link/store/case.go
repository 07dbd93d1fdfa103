package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// All spellings of an alias meet at its key in small letters, so MongoDB's unique _id decides who gets them.
// An alias in small letters is stored there anyway. Any other has a pointer there, which is marked as a spelling.

// abandonedAfter is the age from which a spelling whose link does not exist is left from a create that failed.
const abandonedAfter = time.Minute

// SetAnyCase records whether a new code of d works in any letter case, unless its shape tells that.
func (d *Document) SetAnyCase(code string, anyCase bool) {
	if anyCase != d.inAnyCase(code) {
		d.OddCodes = append(slices.Clip(d.OddCodes), code)
	}
}

// inAnyCase reports whether one of d's codes is meant to work in any letter case.
func (d *Document) inAnyCase(code string) bool {
	return shortcode.LooksGenerated(code) == slices.Contains(d.OddCodes, code)
}

// oddCases returns the [link.Link.AnyCase] of d.
func (d *Document) oddCases() map[string]bool {
	if d.OddCodes == nil {
		return nil
	}
	cases := map[string]bool{}
	for _, code := range d.OddCodes {
		cases[code] = d.inAnyCase(code)
	}
	return cases
}

// Pointer returns the document that leads from one of d's further codes to d.
func (d *Document) Pointer(code string) *Document {
	pointer := &Document{ID: d.ID.Sibling(code), PointsTo: d.ID}
	pointer.SetAnyCase(code, d.inAnyCase(code))
	return pointer
}

// OwnerOfSpellings returns the link that the other spellings of a key in small letters lead to, or "" if they lead nowhere.
func (d *Document) OwnerOfSpellings() link.ID {
	if d.OtherSpellings == "" && (d.Spelling || d.inAnyCase(d.ID.Code())) {
		return cmp.Or(d.PointsTo, d.ID)
	}
	return d.OtherSpellings
}

// A NewCode is a key that a link is about to get.
type NewCode struct {
	Key, Link link.ID
	// AnyCase asks for the other spellings of the key too, and Forwards for the paths beneath it.
	AnyCase, Forwards bool
}

func (c NewCode) needsSpelling() bool { return c.AnyCase && c.Key.Folded() != c.Key }

// Claims returns the key that must not be [Store.ForeignKeys] for the link to have the code.
func (c NewCode) Claims() link.ID {
	if c.Forwards {
		return c.Key + "/"
	}
	return c.Key
}

func (c NewCode) spelling(now time.Time) bson.M {
	return bson.M{"_id": c.Key.Folded(), "link": c.Link, "spelling": true, "updatedAt": now}
}

// A Conflict says why a link cannot have a code.
type Conflict int

// The conflicts.
const (
	NoConflict Conflict = iota
	SameCode
	SameButForCase
)

// Conflicts reads which of the codes are another link's already. It is asked before anything is claimed for
// them, so that a refusal leaves nothing behind. A code that needs no claim is left to the insert of its key.
func (s *Store) Conflicts(ctx context.Context, codes []NewCode) (map[link.ID]Conflict, error) {
	var keys []link.ID
	for _, c := range codes {
		if c.needsSpelling() || c.Forwards {
			keys = append(keys, c.Key, c.Key.Folded())
		}
	}
	stored := map[link.ID]*Document{}
	err := EachByID(ctx, s.Collection, keys, mongodb.Keys("link", "spelling", "updatedAt"), func(d *Document) error {
		freed, err := s.FreeSpelling(ctx, d)
		if !freed {
			stored[d.ID] = d
		}
		return err
	})
	conflicts := map[link.ID]Conflict{}
	for _, c := range codes {
		switch exact, folded := stored[c.Key], stored[c.Key.Folded()]; {
		case exact != nil && exact.PointsTo != c.Link && !exact.Spelling:
			conflicts[c.Key] = SameCode
		case c.AnyCase && folded != nil && cmp.Or(folded.PointsTo, folded.ID) != c.Link:
			conflicts[c.Key] = SameButForCase
		}
	}
	return conflicts, err
}

// ReserveSpellings gives the codes their other spellings, and returns the conflicts of those that it could not.
func (s *Store) ReserveSpellings(ctx context.Context, codes []NewCode) (map[link.ID]Conflict, error) {
	lost, err := s.insertSpellings(ctx, slices.DeleteFunc(slices.Clone(codes), func(c NewCode) bool { return !c.needsSpelling() }))
	if err != nil {
		return nil, err
	}
	return s.Conflicts(ctx, lost)
}

// refusal returns the error for an alias with that conflict, or nil if there is none.
func (c Conflict) refusal(alias string) error {
	switch c {
	case SameCode:
		return link.AliasTaken(alias)
	case SameButForCase:
		return link.AliasTakenByCase(alias)
	default:
		return nil
	}
}

func (s *Store) insertSpellings(ctx context.Context, codes []NewCode) (lost []NewCode, err error) {
	if len(codes) == 0 {
		return nil, nil
	}
	pointers := make([]bson.M, len(codes))
	for i, c := range codes {
		pointers[i] = c.spelling(s.Now())
	}
	_, err = s.Collection.InsertMany(ctx, pointers, options.InsertMany().SetOrdered(false))
	taken, err := mongodb.Duplicates(err)
	for _, i := range taken {
		lost = append(lost, codes[i])
	}
	return lost, fault.Wrap(err, "store the spellings of codes")
}

// AddSpellings gives stored links the spellings that nobody has, of those codes that work in any letter case.
func (s *Store) AddSpellings(ctx context.Context, docs []*Document) error {
	var codes []NewCode
	var keys []link.ID
	for _, d := range docs {
		for _, key := range d.Keys() {
			if c := (NewCode{Key: key, Link: d.ID, AnyCase: true}); d.PointsTo == "" && c.needsSpelling() && d.inAnyCase(key.Code()) {
				codes, keys = append(codes, c), append(keys, key)
			}
		}
	}
	_, err := s.insertSpellings(ctx, codes)
	s.NotifyChanged(ctx, keys)
	return err
}

// FreeSpelling removes the spelling of a key if it is left from a create that failed, and reports whether it did.
func (s *Store) FreeSpelling(ctx context.Context, pointer *Document) (bool, error) {
	if !pointer.Spelling || s.Now().Sub(pointer.UpdatedAt) < abandonedAfter {
		return false, nil
	}
	if owner, err := s.findOne(ctx, pointer.PointsTo, mongodb.Keys("link")); owner != nil || err != nil {
		return false, err
	}
	_, err := s.Collection.DeleteOne(ctx, bson.M{"_id": pointer.ID, "link": pointer.PointsTo, "spelling": true, "updatedAt": pointer.UpdatedAt})
	return err == nil, fault.Wrap(err, "free a spelling")
}

// InsertOver stores a new link or further code in the place of another link's spelling, as an import does to keep a
// pair. The key's other spellings stay with that link. It reports false if the spelling is no longer there.
func (s *Store) InsertOver(ctx context.Context, d, spelling *Document) (bool, error) {
	d.OtherSpellings = spelling.PointsTo
	result, err := s.Collection.ReplaceOne(ctx, bson.M{"_id": d.ID, "link": spelling.PointsTo, "spelling": true}, d)
	return err == nil && result.MatchedCount > 0, fault.Wrap(err, "store a link in the place of a spelling")
}
