package stats

import (
	"context"
	"slices"
	"time"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

// linkScan answers questions about links from the single clicks of their workspace. Its cost follows the
// clicks in the range, so it serves where there are too many links to read one by one.
type linkScan struct {
	links *totals.Totals
	scope totals.Scope
	// from leaves out the times from which retention has removed clicks.
	from int64

	tag click.TagKey
	// gained and lost correct the tags with which clicks are marked. Deleted links are in no tag and no ranking.
	gained, lost, deleted linkSet
	// counted has the tag's links that have been counted in another way.
	counted linkSet
	// listLimit is the length past which listing a set would cost more than looking up the clicked links.
	// It is at least 1, so a set with no members is empty.
	listLimit int64

	// firsts has the link of each first click. trueFirsts is nil unless those are wanted.
	firsts     []linkHash
	trueFirsts map[link.ID]int64
	// top is nil unless links are to be ranked.
	top *linkCounter
}

func (a *Analytics) newLinkScan(ctx context.Context, r *reader, workspace *ledger.Head, tag string, t *accumulator) (*linkScan, error) {
	clicks, err := r.clicksOnDaysOf(ctx, workspace, t)
	if err != nil {
		return nil, err
	}
	s := &linkScan{
		links: a.links, scope: totals.Scope{Workspace: r.caller.Workspace, Tag: tag}, tag: click.KeyOfTag(tag),
		from: workspace.ExpiredBefore, listLimit: min(1+listedPerLookup*clicks, a.maxListed),
	}
	err = s.list(ctx, r, &s.deleted, s.scope.Deleted()...)
	if err == nil && tag != "" {
		if err = s.list(ctx, r, &s.gained, s.scope.Gained()); err == nil {
			err = s.list(ctx, r, &s.lost, s.scope.Lost())
		}
	}
	return s, err
}

// clicksOnDaysOf returns how many clicks the stream has on the UTC days that the accumulator's range touches.
func (r *reader) clicksOnDaysOf(ctx context.Context, head *ledger.Head, t *accumulator) (int64, error) {
	days := newAccumulator(ledger.Floor(t.from, ledger.Day), ledger.Floor(t.to-1, ledger.Day)+ledger.Day, nil, false)
	err := r.read(ctx, []*streamQuery{{stream: head.Stream, accumulator: days}})
	return days.total.clicks[0] + days.bots, err
}

// expired returns the scope's links that may have lost a click in the accumulator's range to retention,
// and reports whether there are any. A [linkScan] of the scope would miss those clicks.
func (a *Analytics) expired(ctx context.Context, scope totals.Scope, workspace *ledger.Head, t *accumulator) (set totals.Set, found bool, err error) {
	if t.from >= workspace.ExpiredBefore {
		return set, false, nil
	}
	set = scope.Overlapping(time.UnixMilli(t.from), time.UnixMilli(min(workspace.ExpiredBefore, t.to)))
	found, err = a.links.AnyIn(ctx, set)
	return set, found, err
}

// scan reads the workspace's clicks into the accumulator, and with wantFirsts adds the clicked links.
func (a *Analytics) scan(ctx context.Context, r *reader, s *linkScan, t *accumulator, wantFirsts bool) (err error) {
	if wantFirsts {
		if s.trueFirsts, err = a.ledger.TrueFirsts(ctx, s.scope.Workspace, t.from); err != nil {
			return err
		}
	}
	if err := r.read(ctx, []*streamQuery{{stream: ledger.OfWorkspace(s.scope.Workspace), accumulator: t, byLink: s}}); err != nil {
		return err
	}
	// Two clicks in one millisecond are both first.
	slices.Sort(s.firsts)
	t.clickedLinks += int64(len(slices.Compact(s.firsts)))
	return nil
}

func (s *linkScan) listed() int {
	return len(s.gained.members) + len(s.lost.members) + len(s.deleted.members) + len(s.counted.members)
}

// columns returns those that the scan needs of a block. The links are most of its bytes.
func (s *linkScan) columns() []click.Column {
	if s.listed() == 0 && s.top == nil && s.trueFirsts == nil {
		return []click.Column{click.MarksColumn}
	}
	return []click.Column{click.MarksColumn, click.LinkColumn}
}

func (s *linkScan) bytes() int {
	links := s.listed() + 3*len(s.trueFirsts)
	if s.top != nil {
		links += len(s.top.clicks)
	}
	return links*linkBytes + 8*cap(s.firsts)
}

// values returns what a block must have for any of its clicks to be in the scope.
func (s *linkScan) values() []ledger.Value {
	if s.scope.Tag == "" || len(s.gained.members) > 0 {
		return nil
	}
	return []ledger.Value{ledger.ValueOfTag(s.tag)}
}

// add removes the clicks that are outside the tag, and counts the rest by link.
func (s *linkScan) add(clicks *click.List) {
	in := func(set linkSet) func(*click.Row) bool { return click.ByColumn(clicks, click.LinkColumn, set.has) }
	deleted := in(s.deleted)
	if s.scope.Tag != "" {
		gained, lost, counted := in(s.gained), in(s.lost), in(s.counted)
		marked := click.ByColumn(clicks, click.MarksColumn, func(marks string) bool { return slices.Contains(slices.Collect(click.Marks(marks).Tags), s.tag) })
		clicks.Keep(func(c *click.Row) bool {
			return c.At >= s.from && (marked(c) && !lost(c) || gained(c)) && !deleted(c) && !counted(c)
		})
	}
	if s.top != nil {
		clicks.CountPeople(clicks.Rows, click.LinkColumn, func(id string, people int64) {
			if id != "" && !s.deleted.has(id) {
				s.top.add(id, people)
			}
		})
	}
	for i := 0; s.trueFirsts != nil && i < len(clicks.Rows); i++ {
		c := &clicks.Rows[i]
		if !click.Marks(clicks.Text(c.Codes[click.MarksColumn])).First() || deleted(c) {
			continue
		}
		id := clicks.Text(c.Codes[click.LinkColumn])
		if first, corrected := s.trueFirsts[link.ID(id)]; !corrected || first == c.At {
			s.firsts = append(s.firsts, hashOf(id))
		}
	}
}
