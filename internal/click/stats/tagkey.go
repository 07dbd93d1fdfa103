package stats

import (
	"hash/maphash"

	"hopline/internal/link"
)

// TagKey stands for a tag within one process, in less memory than its name.
type TagKey uint64

var tagSeed = maphash.MakeSeed()

// KeyOfTag reads a tag as an input's would be.
func KeyOfTag(tag string) TagKey {
	return TagKey(maphash.String(tagSeed, link.NormalTag(tag)))
}
