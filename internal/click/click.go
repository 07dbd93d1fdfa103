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
	// Marks is set only in a workspace's stream.
	Marks Marks
	// Imported is empty unless the click came from a file.
	Imported Imported
}

// Column is one of the texts of a click. Both packed formats store these numbers.
type Column int

// The columns, beside those of the dimensions.
const (
	LinkColumn Column = iota
	WorkspaceColumn
	AliasColumn
	firstTrait
	// MarksColumn follows the first eight dimensions, and ImportedColumn the next eight. Any further dimension comes last.
	MarksColumn    = firstTrait + 8
	ImportedColumn = MarksColumn + 9

	columnCount = firstTrait + Column(Dimensions) + 2
)

// Column returns the column that holds the dimension.
func (d Dimension) Column() Column {
	switch column := firstTrait + Column(d); {
	case column < MarksColumn:
		return column
	case column+1 < ImportedColumn:
		return column + 1
	default:
		return column + 2
	}
}

// Packed holds clicks in one of two formats. Rows are quick to write and stay small for a few clicks.
// Columns are for many clicks, of which a reader may want only some, or only some texts.
type Packed struct {
	Rows    []byte  `bson:"clicks,omitempty"`
	Columns Columns `bson:"columns,omitempty"`
	// Link is that of clicks which name none, as those of a link's own stream do not. It is not stored.
	Link link.ID `bson:"-"`
}

// Size returns about how many bytes p takes.
func (p Packed) Size() int {
	size := len(p.Rows)
	for _, column := range p.Columns {
		size += len(column)
	}
	return size
}

// Packer packs clicks as rows, at about 15 bytes each. The zero value is empty.
type Packer struct {
	rows     rowWriter
	earliest int64
}

// Add appends a click.
func (p *Packer) Add(c *Click) {
	if p.Len() == 0 || c.At < p.earliest {
		p.earliest = c.At
	}
	texts := c.texts()
	p.rows.add(rowNumbers{position: c.Position, at: c.At, visitor: c.Visitor, bot: c.Bot}, &texts)
}

func (c *Click) texts() [columnCount]string {
	texts := [columnCount]string{
		LinkColumn: string(c.Link), WorkspaceColumn: string(c.Workspace), AliasColumn: c.Alias,
		MarksColumn: string(c.Marks), ImportedColumn: string(c.Imported),
	}
	for d := range Dimensions {
		texts[d.Column()] = c.Traits[d]
	}
	return texts
}

// Len returns the number of clicks added.
func (p *Packer) Len() int { return p.rows.count }

// Earliest returns the time of the earliest click added, in Unix milliseconds.
func (p *Packer) Earliest() int64 { return p.earliest }

// Take returns the packed clicks and empties the packer.
func (p *Packer) Take() []byte { return p.rows.take() }

// Pack returns the click alone as a row.
func (c *Click) Pack() []byte {
	var packer Packer
	packer.Add(c)
	return packer.Take()
}
