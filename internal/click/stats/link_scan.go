package stats

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

// linkBytes is about the memory of a link in a map, which holds its hash.
const linkBytes = 24

// linkScan answers questions about links from the single clicks of their workspace. Its cost follows the
// clicks in the range, so it serves where there are too many links to read one by one.
type linkScan struct {
	scope totals.Scope
	// from leaves out the times from which retention has removed clicks.
	from int64

	tag click.TagKey
	// gained and lost correct the tags with which clicks are marked. Deleted links are in no tag and no ranking.
	gained, lost, deleted linkSet
	// counted has the tag's links that have been counted in another way.
	counted linkSet

	// firsts has the link of each first click. trueFirsts is nil unless those are wanted.
	firsts     []linkHash
	trueFirsts map[link.ID]int64
	// top is nil unless links are to be ranked.
	top *linkCounter
}

// linkHash takes less memory than an id. Among a million links, two share one with a chance of 1 in 30 million.
type linkHash uint64

var linkSeed = maphash.MakeSeed()

func hashOf(id string) linkHash { return linkHash(maphash.String(linkSeed, id)) }

type linkSet map[linkHash]struct{}

func (s linkSet) has(id string) bool {
	if len(s) == 0 {
		return false
	}
	_, found := s[hashOf(id)]
	return found
}

func (a *Analytics) newLinkScan(ctx context.Context, r *reader, workspace *ledger.Head, tag string) (*linkScan, error) {
	s := &linkScan{
		from:  workspace.ExpiredBefore,
		scope: totals.Scope{Workspace: r.caller.Workspace, Tag: tag}, tag: click.KeyOfTag(tag),
		gained: linkSet{}, lost: linkSet{}, deleted: linkSet{}, counted: linkSet{},
	}
	err := a.fill(ctx, r, s, s.deleted, s.scope.Deleted()...)
	if err == nil && tag != "" {
		if err = a.fill(ctx, r, s, s.gained, s.scope.Gained()); err == nil {
			err = a.fill(ctx, r, s, s.lost, s.scope.Lost())
		}
	}
	return s, err
}

func (a *Analytics) fill(ctx context.Context, r *reader, s *linkScan, into linkSet, sets ...totals.Set) error {
	for _, set := range sets {
		err := a.links.EachIn(ctx, set, func(id link.ID) error {
			into[hashOf(string(id))] = struct{}{}
			r.memory.links = s.bytes()
			return r.memory.check(ctx)
		})
		if err != nil {
			return err
		}
	}
	return nil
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

func (s *linkScan) listed() int { return len(s.gained) + len(s.lost) + len(s.deleted) + len(s.counted) }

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
	if s.scope.Tag == "" || len(s.gained) > 0 {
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
