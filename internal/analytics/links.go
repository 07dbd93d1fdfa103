package analytics

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hopline/internal/link"
)

// linksAtOnce bounds the memory of a read, since one link can take tens of kilobytes.
const linksAtOnce = 100

// EachLink shows visit each of the links that [link.Store.WithTrash] finds, once and in no set order. It holds only
// a few in memory, so visit should keep no more of one than it needs.
func EachLink(ctx context.Context, links *link.Store, ids []link.ID, visit func(*link.Link)) error {
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), linksAtOnce) {
		found, err := links.WithTrash(ctx, some)
		if err != nil {
			return err
		}
		for _, l := range found {
			visit(l)
		}
	}
	return nil
}

// TagKey stands for a tag within one process, in less memory than its name.
type TagKey uint64

var tagSeed = maphash.MakeSeed()

// KeyOfTag reads a tag as [link.Link.HasTag] does.
func KeyOfTag(tag string) TagKey {
	return TagKey(maphash.String(tagSeed, norm.NFC.String(strings.TrimSpace(tag))))
}
