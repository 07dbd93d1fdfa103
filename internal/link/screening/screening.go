// Package screening blocks, unblocks and flags links of any workspace, keeps them in line with the block lists,
// and walks through them for the checks in the area abuse. It authorises nothing: its callers do that, and keep the audit log.
package screening

import (
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Screening is the store as moderation and the checks of destinations use it.
type Screening struct{ *store.Store }

// New returns the screening of a store.
func New(links *store.Store) *Screening { return &Screening{Store: links} }

// Each method that changes links returns how many links it changed. After an error, calling it again completes it.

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
		changed := d.Settings.URL == url && d.Broken != broken
		d.Broken = broken
		return changed
	})
}

func blockIndex(d *store.Document, source link.Source, key string) int {
	return slices.IndexFunc(d.Blocks, func(b link.Block) bool { return b.Source == source && b.Key == key })
}

// Selection names links of any workspace, those in the trash too. A link must meet every field that is set, and one must be.
type Selection struct {
	ID link.ID
	// Host, in any spelling, selects the links with a destination on it or on a subdomain.
	Host      string
	Workspace auth.WorkspaceID
}

// query returns the selection's filter and the index that serves it.
func (sel Selection) query() (filter bson.M, index string, err error) {
	filter = bson.M{}
	if sel.Workspace != "" {
		filter["workspace"], filter["facets"], index = sel.Workspace, bson.M{"$in": bson.A{store.EveryLink, store.TrashFacet}}, store.ByAge
	}
	if sel.Host != "" {
		host, err := destination.Host(sel.Host)
		if err != nil {
			return nil, "", link.Invalid("host", "This is not a host: %v. Write it like example.com.", err)
		}
		filter["hosts"], index = store.StartsWith(store.HostKey(host)), store.ByHost
	}
	if sel.ID != "" {
		filter["_id"], filter["state"], index = sel.ID, store.Exists, store.ByID
	}
	if index == "" {
		return nil, "", errors.New("a selection of links names no link, host or workspace")
	}
	return filter, index, nil
}

// rewriteSelected is [store.Store.RewriteMatches] for a selection of any size.
func (s *Screening) rewriteSelected(ctx context.Context, sel Selection, change func(*store.Document) bool) (int, error) {
	filter, index, err := sel.query()
	if err != nil {
		return 0, err
	}
	changed, err := s.RewriteMatches(ctx, filter, index, change)
	if err != nil || index != store.ByAge {
		return changed, err
	}
	// A link moves in that index when its status changes, and so may have slipped behind the first pass.
	more, err := s.RewriteMatches(ctx, filter, index, change)
	return changed + more, err
}
