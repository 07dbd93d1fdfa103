package stats

import (
	"context"
	"hash/maphash"

	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

const (
	// linkBytes is about the memory of a link in a map, which holds its hash.
	linkBytes = 24
	// listedPerLookup is an estimate of how many links an index lists in the time that one takes to look up.
	listedPerLookup = 4
	// maxListed keeps one list within a query's memory.
	maxListed = 2_000_000
)

// linkHash takes less memory than an id. Among a million links, two share one with a chance of 1 in 30 million.
type linkHash uint64

var linkSeed = maphash.MakeSeed()

func hashOf(id string) linkHash { return linkHash(maphash.String(linkSeed, id)) }

// linkSet holds links that a [linkScan] treats differently. They are usually few, and listed before the scan.
// A full trash or a renamed tag may have millions, and then each link is looked up when its clicks come by.
type linkSet struct {
	members map[linkHash]struct{}
	// unlisted are the sets that members holds only a part of.
	unlisted []totals.Set
}

func (s *linkSet) add(id link.ID) {
	if s.members == nil {
		s.members = map[linkHash]struct{}{}
	}
	s.members[hashOf(string(id))] = struct{}{}
}

func (s *linkSet) has(id string) bool {
	if len(s.members) == 0 {
		return false
	}
	_, found := s.members[hashOf(id)]
	return found
}

// list adds the sets' links. It leaves the rest of a set that is longer than the scan's limit to [linkScan.lookUp].
func (s *linkScan) list(ctx context.Context, r *reader, into *linkSet, sets ...totals.Set) error {
	for _, set := range sets {
		left := s.listLimit
		err := s.links.EachIn(ctx, set, s.listLimit, func(id link.ID) error {
			into.add(id)
			left, r.memory.links = left-1, s.bytes()
			return r.memory.check(ctx)
		})
		if err != nil {
			return err
		}
		if left == 0 {
			into.unlisted = append(into.unlisted, set)
		}
	}
	return nil
}

// lookUp makes the scan's sets right for the links of these clicks.
func (s *linkScan) lookUp(ctx context.Context, clicks *click.List) error {
	for _, into := range []*linkSet{&s.gained, &s.lost, &s.deleted, &s.counted} {
		for _, set := range into.unlisted {
			var unknown []link.ID
			for id := range clicks.Texts(click.LinkColumn) {
				if !into.has(id) {
					unknown = append(unknown, link.ID(id))
				}
			}
			if err := s.links.EachIn(ctx, set.Among(unknown), 0, func(id link.ID) error { into.add(id); return nil }); err != nil {
				return err
			}
		}
	}
	return nil
}
