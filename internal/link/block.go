package link

import (
	"context"
	"slices"

	"hopline/internal/platform/mongodb"
)

// The methods below serve moderation and the patrol, which authorise and audit for themselves.
// Each returns how many links it changed, and after an error is completed by calling it again.

// Block blocks the selected links, or renews the block with the same source and key.
func (s *Store) Block(ctx context.Context, links Selection, block Block) (int, error) {
	block.Until = mongodb.Storable(block.Until)
	return s.reviseSelected(ctx, links, func(d *document) bool {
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
func (s *Store) Unblock(ctx context.Context, links Selection, source Source, key string) (int, error) {
	return s.reviseSelected(ctx, links, func(d *document) bool {
		i := blockIndex(d, source, key)
		if i >= 0 {
			d.Blocks = slices.Delete(d.Blocks, i, i+1)
		}
		return i >= 0
	})
}

// SetCaution says whether visitors of the selected links are cautioned before they go on.
func (s *Store) SetCaution(ctx context.Context, links Selection, caution bool) (int, error) {
	return s.reviseSelected(ctx, links, func(d *document) bool {
		changed := d.Caution != caution
		d.Caution = caution
		return changed
	})
}

// SetBroken records whether the link's main destination is dead, if that is still the URL that was tried.
func (s *Store) SetBroken(ctx context.Context, id ID, url string, broken bool) (int, error) {
	return s.reviseSelected(ctx, Selection{ID: id}, func(d *document) bool {
		if d.Settings.URL != url || d.Broken == broken {
			return false
		}
		d.Broken = broken
		return true
	})
}

func blockIndex(d *document, source Source, key string) int {
	return slices.IndexFunc(d.Blocks, func(b Block) bool { return b.Source == source && b.Key == key })
}
