// Package click is the area that records clicks and answers questions about them. Code that stores
// or counts clicks belongs here. Reading a visitor's headers and address belongs in visitor, and
// showing or sending clicks in web and integration.
//
//	click         what a click is, its dimensions, and its way from the redirect to MongoDB
//	click/spool   the files in which a server keeps clicks until MongoDB has them
//	click/ledger  the stored clicks of each link and workspace, and their summaries
//	click/stats   authorised reports, rankings and the feed of single clicks
//	click/live    subscriptions to that feed
//
// This package takes each visit to MongoDB exactly once:
//
//	Recorder -> spool on disk -> one task per batch -> Enricher -> Inbox
//
// A batch gets its id before it is first sent, and is deleted from the disk only when the [Inbox]
// has it. The inbox accepts each id once, so a batch may be sent any number of times. While Redis,
// MongoDB or the workers are down, clicks wait in the spool. A visitor's address never leaves memory.
package click

import (
	"hopline/internal/auth"
	"hopline/internal/link"
)

// Click is a visit as it is stored: without the visitor's address, network or user agent.
type Click struct {
	// Position is the click's index among those of its link or workspace. The ledger assigns it.
	Position int64
	// At is the time in Unix milliseconds.
	At int64
	// Visitor is 48 bits that stay the same for one visitor during one UTC day.
	Visitor uint64
	Bot     bool
	Link    link.ID
	// Workspace is empty in the ledger, which stores it once for all the clicks of a link or workspace.
	Workspace auth.WorkspaceID
	// Alias is the code that was visited, if that was not the link's first.
	Alias  string
	Traits Traits
}

// The text columns of a packed click.
const (
	columnLink = iota
	columnWorkspace
	columnAlias
	columnTraits
)

// Packer packs clicks at about 15 bytes each. The zero value is empty.
type Packer struct {
	rows     rowWriter
	earliest int64
}

// Add appends a click.
func (p *Packer) Add(c *Click) {
	if p.Len() == 0 || c.At < p.earliest {
		p.earliest = c.At
	}
	texts := [columns]string{columnLink: string(c.Link), columnWorkspace: string(c.Workspace), columnAlias: c.Alias}
	copy(texts[columnTraits:], c.Traits[:])
	p.rows.add(rowNumbers{position: c.Position, at: c.At, visitor: c.Visitor, bot: c.Bot}, &texts)
}

// Len returns the number of clicks added.
func (p *Packer) Len() int { return p.rows.count }

// Earliest returns the time of the earliest click added, in Unix milliseconds.
func (p *Packer) Earliest() int64 { return p.earliest }

// Take returns the packed clicks and empties the packer.
func (p *Packer) Take() []byte { return p.rows.take() }

// List holds unpacked clicks, in a third of the memory of a []Click. The zero value is empty.
type List struct{ table table }

// Unpack appends the clicks that a [Packer] packed.
func (l *List) Unpack(packed []byte) error { return l.table.read(packed, true) }

// UnpackWithoutText is [List.Unpack] for a caller that only counts. It leaves every text empty, in half the time.
func (l *List) UnpackWithoutText(packed []byte) error { return l.table.read(packed, false) }

// Grow makes room for n more clicks.
func (l *List) Grow(n int) { l.table.grow(n) }

// Reset empties the list and keeps its memory.
func (l *List) Reset() { l.table.reset() }

// Len returns the number of clicks.
func (l *List) Len() int { return len(l.table.rows) }

// Load copies click i to c.
func (l *List) Load(i int, c *Click) {
	r, dictionary := &l.table.rows[i], l.table.dictionary
	c.Position, c.At, c.Visitor, c.Bot = r.position, r.at, r.visitor, r.bot
	c.Link = link.ID(dictionary[r.texts[columnLink]])
	c.Workspace = auth.WorkspaceID(dictionary[r.texts[columnWorkspace]])
	c.Alias = dictionary[r.texts[columnAlias]]
	for d := range c.Traits {
		c.Traits[d] = dictionary[r.texts[columnTraits+d]]
	}
}

// All yields each index and click in order. The click is overwritten by the next one.
func (l *List) All(yield func(int, *Click) bool) {
	var c Click
	for i := range l.table.rows {
		l.Load(i, &c)
		if !yield(i, &c) {
			return
		}
	}
}
