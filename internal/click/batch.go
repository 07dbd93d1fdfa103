package click

import (
	"cmp"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
)

// Folding costs by the link and by the round, and hardly by the click. So a large batch waits for later ones,
// with which it shares a round and most of its links. These waits keep the fold to a few percent of a core.
const (
	waitPerLink  = 2500 * time.Microsecond
	waitPerClick = 200 * time.Microsecond
	waitPerPart  = 100 * time.Millisecond
	// A wait is rounded up to shortestWait times a power of two, and one of under half that is left out.
	shortestWait = 500 * time.Millisecond
	longestWait  = 16 * time.Second
	// idleAfter ends every wait in a lane: if no batch has begun for this long, waiting would gather no more clicks.
	idleAfter = 3 * time.Second
)

// Batch describes a stored batch that has not been wholly folded.
type Batch struct {
	ID bson.ObjectID `bson:"_id"`
	// Since is the time of its earliest click.
	Since time.Time `bson:"pendingSince"`
}

// storedBatch is a batch's document. Once it has been folded, only the id is left.
type storedBatch struct {
	Batch  `bson:",inline"`
	Work   work   `bson:",inline"`
	Clicks Packed `bson:",inline"`
	// ClickBytes is the average size of a packed click.
	ClickBytes int `bson:"clickBytes,omitempty"`
}

// document returns what to store of a new batch. One without clicks has nothing to fold.
func (b *storedBatch) document() any {
	if b.Work.Quiet == nil && b.Work.Busy == nil {
		return bson.M{"_id": b.ID}
	}
	return b
}

// work is what is left to fold of a batch. A lane with nothing left is nil.
type work struct {
	Quiet *laneWork `bson:"quiet,omitempty"`
	Busy  *laneWork `bson:"busy,omitempty"`
	// BusyWorkspaces have their clicks in the lane [Busy].
	BusyWorkspaces []auth.WorkspaceID `bson:"busyWorkspaces,omitempty"`
}

type laneWork struct {
	// Due is when folding may begin.
	Due   time.Time `bson:"due"`
	Parts []part    `bson:"parts"`
}

// part is the clicks of one partition in one lane of a batch. Each click is in two: its link's and its workspace's.
type part struct {
	Partition Partition `bson:"partition"`
	Clicks    int       `bson:"clicks"`
	// Needs has a bit for each partition of links whose part must be folded first. A workspace's
	// stream records what its links' streams say of each click.
	Needs int64 `bson:"needs,omitempty"`
}

func (w work) in(lane Lane) *laneWork {
	if lane == Busy {
		return w.Busy
	}
	return w.Quiet
}

// ready yields the parts that wait for no other.
func (w *laneWork) ready(yield func(part) bool) {
	var waiting int64
	for _, p := range w.Parts {
		waiting |= 1 << p.Partition
	}
	for _, p := range w.Parts {
		if p.Needs&waiting == 0 && !yield(p) {
			return
		}
	}
}

func (w *laneWork) has(partition Partition) bool {
	return w != nil && slices.ContainsFunc(w.Parts, func(p part) bool { return p.Partition == partition })
}

// busyWorkspaces returns those whose clicks belong in the lane [Busy].
func busyWorkspaces(clicks *List) (busy []auth.WorkspaceID) {
	counts := map[string]*int{}
	countOf := ByColumn(clicks, WorkspaceColumn, func(id string) *int {
		counts[id] = cmp.Or(counts[id], new(int))
		return counts[id]
	})
	for i := range clicks.Rows {
		*countOf(&clicks.Rows[i])++
	}
	for id, count := range counts {
		if *count >= busyClicks {
			busy = append(busy, auth.WorkspaceID(id))
		}
	}
	return busy
}

// divide splits a batch's clicks into parts.
func divide(clicks *List, busy []auth.WorkspaceID, now time.Time) work {
	type tally struct {
		parts         [Partitions]part
		clicks, links int
	}
	ofQuiet, ofBusy, seen := &tally{}, &tally{}, make([]bool, len(clicks.texts)+1)
	tallyOf := ByColumn(clicks, WorkspaceColumn, func(id string) *tally {
		if slices.Contains(busy, auth.WorkspaceID(id)) {
			return ofBusy
		}
		return ofQuiet
	})
	ofLink := ByColumn(clicks, LinkColumn, func(id string) Partition { return PartitionOfLink(link.ID(id)) })
	ofWorkspace := ByColumn(clicks, WorkspaceColumn, func(id string) Partition { return PartitionOfWorkspace(auth.WorkspaceID(id)) })
	for i := range clicks.Rows {
		r := &clicks.Rows[i]
		t, links, workspaces := tallyOf(r), ofLink(r), ofWorkspace(r)
		t.clicks++
		t.parts[links].Clicks++
		t.parts[workspaces].Clicks++
		t.parts[workspaces].Needs |= 1 << links
		if code := r.Codes[LinkColumn]; !seen[code] {
			seen[code] = true
			t.links++
		}
	}

	workOf := func(t *tally) *laneWork {
		var parts []part
		for partition, p := range t.parts {
			if p.Partition = Partition(partition); p.Clicks > 0 {
				parts = append(parts, p)
			}
		}
		if parts == nil {
			return nil
		}
		wait := time.Duration(t.links)*waitPerLink + time.Duration(t.clicks)*waitPerClick + time.Duration(len(parts))*waitPerPart
		return &laneWork{Due: dueAfter(now, wait), Parts: parts}
	}
	return work{Quiet: workOf(ofQuiet), Busy: workOf(ofBusy), BusyWorkspaces: busy}
}

// dueAfter returns the end of the current period of about that length. Every server's
// batches of that period then fall due together, and share their rounds.
func dueAfter(now time.Time, wait time.Duration) time.Time {
	if wait < shortestWait/2 {
		return now
	}
	period := shortestWait
	for period < min(wait, longestWait) {
		period *= 2
	}
	return now.Truncate(period).Add(period)
}
