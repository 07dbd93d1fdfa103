package click

import (
	"hash/crc32"

	"hopline/internal/auth"
	"hopline/internal/link"
)

// Partition is a fixed share of the links, or of the workspaces. One worker at a time folds a partition's
// clicks. Stored rounds and batches hold these numbers, so neither they nor the hash may change.
type Partition int

const (
	// LinkPartitions is how many partitions hold links. As many again hold workspaces, and follow them.
	LinkPartitions Partition = 16
	// Partitions is how many there are in all. A range over it yields those of links first.
	Partitions = 2 * LinkPartitions
)

// PartitionOfLink returns the partition that holds the link.
func PartitionOfLink(id link.ID) Partition { return hashed(string(id)) }

// PartitionOfWorkspace returns the partition that holds the workspace, though not its links.
func PartitionOfWorkspace(id auth.WorkspaceID) Partition { return LinkPartitions + hashed(string(id)) }

func hashed(id string) Partition {
	return Partition(crc32.ChecksumIEEE([]byte(id)) % uint32(LinkPartitions))
}

// OfLinks reports whether the partition holds links.
func (p Partition) OfLinks() bool { return p < LinkPartitions }

// holds is the condition that a click belongs to the partition.
func (p Partition) holds() Condition {
	if p.OfLinks() {
		return Condition{LinkColumn, func(id string) bool { return PartitionOfLink(link.ID(id)) == p }}
	}
	return Condition{WorkspaceColumn, func(id string) bool { return PartitionOfWorkspace(auth.WorkspaceID(id)) == p }}
}

// Lane keeps the clicks of busy workspaces apart, so that the others' never wait behind a backlog of them.
// Its values are fields of a stored batch.
type Lane string

// The lanes. A workspace's clicks are Busy in a batch that has at least busyClicks of them.
const (
	Quiet Lane = "quiet"
	Busy  Lane = "busy"

	busyClicks = 100
)

// Lanes lists the lanes, the most urgent first.
var Lanes = []Lane{Quiet, Busy}
