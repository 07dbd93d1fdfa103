package store

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/link"
	"hopline/internal/link/shortcode"
)

// EachBehind calls visit with the link or tombstone that each key leads to, and with the link's own spelling of the code.
// A key may be a [link.ID.AnyCase] one. It takes one query, and a second if any key leads to another document.
func EachBehind(ctx context.Context, links *mongo.Collection, keys []link.ID, fields any, visit func(key link.ID, code string, d *Document)) error {
	asked, pointers := map[link.ID][]link.ID{}, map[link.ID][]link.ID{}
	for _, key := range keys {
		stored, _ := key.Stored()
		asked[stored] = append(asked[stored], key)
	}
	// A code that the link does not list is left from an unfinished edit. No change
	// to the link would name it, so a cache would serve it stale.
	visitListed := func(key link.ID, d *Document) {
		stored, anyCase := key.Stored()
		for _, code := range d.AllCodes() {
			if code == stored.Code() || anyCase && shortcode.Fold(code) == stored.Code() {
				visit(key, code, d)
				return
			}
		}
	}
	err := EachByID(ctx, links, slices.Collect(maps.Keys(asked)), fields, func(d *Document) error {
		for _, key := range asked[d.ID] {
			to := cmp.Or(d.PointsTo, d.ID)
			if key != d.ID {
				to = d.OwnerOfSpellings()
			} else if d.Spelling {
				to = ""
			}
			if to == d.ID {
				visitListed(key, d)
			} else if to != "" {
				pointers[to] = append(pointers[to], key)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return EachByID(ctx, links, slices.Collect(maps.Keys(pointers)), fields, func(d *Document) error {
		for _, key := range pointers[d.ID] {
			if d.PointsTo == "" {
				visitListed(key, d)
			}
		}
		return nil
	})
}

// FindVisited returns the link or tombstone that a visit would meet, for each key whose code is taken as a decoded path.
func (s *Store) FindVisited(ctx context.Context, paths []link.ID, fields any) (map[link.ID]*Document, error) {
	candidates := map[link.ID][]link.Candidate{}
	var keys []link.ID
	for _, path := range paths {
		candidates[path] = link.Candidates(path.Host(), (&url.URL{Path: "/" + path.Code()}).EscapedPath())
		for _, c := range candidates[path] {
			keys = append(keys, c.Key)
		}
	}
	behind, met := map[link.ID]*Document{}, map[link.ID]*Document{}
	err := EachBehind(ctx, s.Collection, keys, fields, func(key link.ID, _ string, d *Document) { behind[key] = d })
	for path, all := range candidates {
		for _, c := range slices.Backward(all) {
			if d := behind[c.Key]; d != nil && c.Takes(new(d.TargetForVisit())) {
				met[path] = d
			}
		}
	}
	return met, err
}
