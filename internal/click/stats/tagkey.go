package stats

import (
	"hash/maphash"

	"hopline/internal/link"
)

// TagKey is a hash of a tag, which takes less memory than its name. It is valid only within one process.
type TagKey uint64

var tagSeed = maphash.MakeSeed()

// KeyOfTag normalises a tag as a link's input would be, and hashes it.
func KeyOfTag(tag string) TagKey {
	return TagKey(maphash.String(tagSeed, link.NormalTag(tag)))
}
