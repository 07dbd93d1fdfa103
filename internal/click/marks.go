package click

import (
	"encoding/binary"
	"hash/fnv"

	"hopline/internal/link"
)

// Marks is what a workspace's stream notes about a click's link, so that a question about a million links
// need not read them. It is one byte that says whether the click was the link's first by a person when it
// was counted, and then the [TagKey] of each tag that the link was made with.
//
// It is empty for a click that an earlier release counted, until the ledger has marked it.
type Marks string

const (
	laterClick = '-'
	firstClick = '1'
	tagBytes   = 8
)

// NewMarks returns the marks of a click that is not its link's first.
func NewMarks(tags []string) Marks {
	marks := []byte{laterClick}
	for _, tag := range tags {
		marks = binary.BigEndian.AppendUint64(marks, uint64(KeyOfTag(tag)))
	}
	return Marks(marks)
}

// AsFirst returns the marks of the same link's first click.
func (m Marks) AsFirst() Marks { return Marks(firstClick) + m[1:] }

// First reports whether no earlier click on the link by a person was known when this one was marked.
func (m Marks) First() bool { return m != "" && m[0] == firstClick }

// Tags yields the tags that the link was made with.
func (m Marks) Tags(yield func(TagKey) bool) {
	for end := 1 + tagBytes; end <= len(m); end += tagBytes {
		if !yield(TagKey(binary.BigEndian.Uint64([]byte(m[end-tagBytes : end])))) {
			return
		}
	}
}

// TagKey is a hash of a tag, which is smaller than its name. Marks store it.
type TagKey uint64

// KeyOfTag normalises a tag as a link's input would be, and hashes it.
func KeyOfTag(tag string) TagKey {
	hash := fnv.New64a()
	hash.Write([]byte(link.NormalTag(tag)))
	return TagKey(hash.Sum64())
}
