package service

import (
	"cmp"
	"context"
	"slices"

	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/sliceutil"
)

// generate returns n codes. It passes over those like "Summer", which would take the visits that reach an alias by that spelling.
func (c *creation) generate(ctx context.Context, style shortcode.Style, n int) (codes []string, _ error) {
	for len(codes) < n {
		more, err := c.store.Generator.Generate(ctx, style, n-len(codes))
		if err != nil {
			return nil, err
		}
		codes = append(codes, slices.DeleteFunc(more, shortcode.LooksTyped)...)
	}
	return codes, nil
}

// claimSegments claims what the pending drafts need beside their keys: their first segments, and their other spellings.
// It refuses the drafts for which those are taken. One whose key itself is taken is left to fail at its insert.
func (c *creation) claimSegments(ctx context.Context) error {
	pending := c.pending()
	conflicts, err := c.store.Conflicts(ctx, sliceutil.Map(pending, c.newCode))
	if err != nil {
		return err
	}
	pending = c.withoutConflicts(pending, conflicts)

	claims := sliceutil.Map(pending, func(i int) link.ID { return c.newCode(i).Claims() })
	foreign, err := c.store.ForeignKeys(ctx, c.caller.Workspace, claims, false)
	if err != nil {
		return err
	}
	// Of the inputs that differ only by case, the first wins.
	first := map[link.ID]link.ID{}
	for _, i := range pending {
		switch d, code := c.drafts[i], c.newCode(i); {
		// A generated code with no prefix meets another's segment only by chance, which its caller could not correct.
		case foreign[code.Claims()] && d.prefix != "":
			d.refusal = store.SegmentTaken("prefix", code.Key)
		case foreign[code.Claims()] && d.alias != "":
			d.refusal = store.SegmentTaken("alias", code.Key)
		case code.AnyCase:
			small := code.Key.Folded()
			if first[small] = cmp.Or(first[small], code.Key); first[small] != code.Key {
				d.refusal = link.AliasTakenByCase(code.Key.Code())
			}
		}
	}
	pending = slices.DeleteFunc(pending, func(i int) bool { return !c.drafts[i].open() })

	conflicts, err = c.store.ReserveSpellings(ctx, sliceutil.Map(pending, c.newCode))
	c.withoutConflicts(pending, conflicts)
	return err
}

func (c *creation) newCode(i int) store.NewCode {
	d, key := c.drafts[i], c.record.Slots[i].Key
	return store.NewCode{Key: key, Link: key, AnyCase: d.anyCase(), Forwards: d.doc.Settings.ForwardPath}
}

// withoutConflicts refuses the drafts whose code is taken in another letter case, and returns those that have no conflict.
func (c *creation) withoutConflicts(pending []int, conflicts map[link.ID]store.Conflict) (rest []int) {
	for _, i := range pending {
		switch key := c.record.Slots[i].Key; conflicts[key] {
		case store.NoConflict:
			rest = append(rest, i)
		case store.SameButForCase:
			c.drafts[i].refusal = link.AliasTakenByCase(key.Code())
		case store.SameCode:
		}
	}
	return rest
}
