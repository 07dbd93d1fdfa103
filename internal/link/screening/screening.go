// Package screening blocks, unblocks and flags links of any workspace, keeps them in line with the block lists,
// and walks through them for the checks in the area abuse. It authorises nothing: its callers do that, and keep the audit log.
package screening

import (
	"context"
	"slices"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Screening is the store as moderation and the checks of destinations use it.
type Screening struct{ *store.Store }

// New does no I/O.
func New(links *store.Store) *Screening { return &Screening{Store: links} }

// Each method in this file returns how many links it changed. After an error, calling it again completes it.

// Block blocks the selected links, or renews the block with the same source and key.
func (s *Screening) Block(ctx context.Context, links Selection, block link.Block) (int, error) {
	block.Until = mongodb.Storable(block.Until)
	return s.rewriteSelected(ctx, links, func(d *store.Document) bool {
		i := blockIndex(d, block.Source, block.Key)
		switch {
		case i < 0:
			d.Blocks = append(d.Blocks, block)
		case d.Blocks[i].Reason == block.Reason && d.Blocks[i].Until.Equal(block.Until):
			return false
		default:
			d.Blocks[i] = block
		}
		return true
	})
}

// Unblock lifts one block from the selected links, and leaves their others.
func (s *Screening) Unblock(ctx context.Context, links Selection, source link.Source, key string) (int, error) {
	return s.rewriteSelected(ctx, links, func(d *store.Document) bool {
		i := blockIndex(d, source, key)
		if i >= 0 {
			d.Blocks = slices.Delete(d.Blocks, i, i+1)
		}
		return i >= 0
	})
}

// SetCaution says whether visitors of the selected links are cautioned before they go on.
func (s *Screening) SetCaution(ctx context.Context, links Selection, caution bool) (int, error) {
	return s.rewriteSelected(ctx, links, func(d *store.Document) bool {
		changed := d.Caution != caution
		d.Caution = caution
		return changed
	})
}

// SetBroken records whether the link's main destination is dead, if that is still the URL that was tried.
func (s *Screening) SetBroken(ctx context.Context, id link.ID, url string, broken bool) (int, error) {
	return s.rewriteSelected(ctx, Selection{ID: id}, func(d *store.Document) bool {
		if d.Settings.URL != url || d.Broken == broken {
			return false
		}
		d.Broken = broken
		return true
	})
}

func blockIndex(d *store.Document, source link.Source, key string) int {
	return slices.IndexFunc(d.Blocks, func(b link.Block) bool { return b.Source == source && b.Key == key })
}
