package link

import (
	"context"
	"slices"
	"time"

	"hopline/internal/platform/mongodb"
)

// Source says who blocked a link. The values are part of the public API.
type Source string

// The sources.
const (
	// SourceList is a block list. Such blocks follow the lists, and nobody sets or lifts one by hand.
	SourceList         Source = "LIST"
	SourceAdmin        Source = "ADMIN"
	SourceSafeBrowsing Source = "SAFE_BROWSING"
	SourceWebRisk      Source = "WEB_RISK"
)

// Block is one ground on which a link is blocked. A link has at most one for each Source and Key.
type Block struct {
	Source Source `bson:"source"`
	// Key tells a source's blocks apart, so that each is lifted by itself: a list's name, or a takedown's id.
	Key string `bson:"key,omitempty"`
	// Reason is shown to the link's owner.
	Reason string `bson:"reason,omitempty"`
	// Until is when the block lapses unless it is set again, or zero for never.
	Until time.Time `bson:"until,omitempty"`
}

func (b Block) lapsed(now time.Time) bool { return !b.Until.IsZero() && !now.Before(b.Until) }

func (b Block) outlasts(other Block) bool {
	return !other.Until.IsZero() && (b.Until.IsZero() || b.Until.After(other.Until))
}

// The methods below serve moderation and the patrol, which authorise and audit for themselves.
// Each returns how many links it changed, and after an error is completed by calling it again.

// Block blocks the selected links, or renews the block with the same source and key.
func (s *Store) Block(ctx context.Context, links Selection, block Block) (int, error) {
	block.Until = mongodb.Storable(block.Until)
	return s.reviseSelected(ctx, links, func(d *document) bool {
		i := d.blockIndex(block.Source, block.Key)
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
		i := d.blockIndex(source, key)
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

func (d *document) blockIndex(source Source, key string) int {
	return slices.IndexFunc(d.Blocks, func(b Block) bool { return b.Source == source && b.Key == key })
}

// lastingBlock returns the block that will hold longest, or nil.
func (d *document) lastingBlock() *Block {
	if len(d.Blocks) == 0 {
		return nil
	}
	lasting := d.Blocks[0]
	for _, b := range d.Blocks[1:] {
		if b.outlasts(lasting) {
			lasting = b
		}
	}
	return &lasting
}
