// Package stats answers questions about clicks, and authorises each one.
//
// Every number equals a plain count of the clicks, except that visitors are estimated and a day's
// breakdown names at most 1,000 values. A question that needs clicks which retention has removed is
// refused, never answered in part. While MongoDB is down, calls fail.
package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

// Analytics answers callers' queries from the ledger.
type Analytics struct {
	ledger   *ledger.Ledger
	links    *totals.Totals
	now      func() time.Time
	labeller click.Labeller
	// tagLimit is how many links one query may read one by one.
	tagLimit int
	// These are the constants of the same names, unless a test has changed them.
	clicksPerLink int
	maxListed     int64
}

// New does no I/O.
func New(ledger *ledger.Ledger, links *totals.Totals, now func() time.Time) *Analytics {
	return &Analytics{
		ledger: ledger, links: links, now: now, labeller: click.Labeller{DefaultDomain: links.Home.Base.Host},
		tagLimit: TagLimit, clicksPerLink: clicksPerLink, maxListed: maxListed,
	}
}

// Totals is a link's clicks by people over all time. The times are zero when there are none.
type Totals struct {
	Clicks      int64
	First, Last time.Time
}

// Totals returns each link's totals. Another workspace's link has none.
func (a *Analytics) Totals(ctx context.Context, caller auth.Caller, ids []link.ID) (map[link.ID]Totals, error) {
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, err
	}
	heads, err := a.ledger.HeadsWithoutTails(ctx, ledger.OfLinks(ids))
	if err != nil {
		return nil, err
	}
	totals := make(map[link.ID]Totals, len(ids))
	for _, id := range ids {
		totals[id] = Totals{}
		if head := heads[ledger.OfLink(id)]; visible(head, caller) {
			totals[id] = Totals{Clicks: head.People, First: ledger.Time(head.FirstPerson), Last: ledger.Time(head.LastPerson)}
		}
	}
	return totals, nil
}

// LinkQuery asks about one link.
type LinkQuery struct {
	ID link.ID
	// Created, unless it is zero, is where an open range starts. Imported clicks can make that earlier.
	Created time.Time
	Query   Query
}

// Links answers each query with a report or an error, in a bounded number of database calls.
func (a *Analytics) Links(ctx context.Context, caller auth.Caller, queries []LinkQuery) ([]*Report, []error) {
	accumulators, errs := make([]*accumulator, len(queries)), make([]error, len(queries))
	var streamQueries []*streamQuery
	byLink := map[link.ID][]*accumulator{}
	queries, err := a.fromFirstClicks(ctx, caller, queries)
	if err != nil {
		return make([]*Report, len(errs)), slices.Repeat([]error{err}, len(errs))
	}
	for i, q := range queries {
		if accumulators[i], errs[i] = a.accumulatorFor(caller, q.Query); errs[i] == nil {
			streamQueries = append(streamQueries, &streamQuery{stream: ledger.OfLink(q.ID), accumulator: accumulators[i]})
			byLink[q.ID] = append(byLink[q.ID], accumulators[i])
		}
	}
	reports := make([]*Report, len(queries))
	if len(streamQueries) == 0 {
		return reports, errs
	}

	r, err := a.newReader(ctx, caller)
	if err == nil {
		err = r.read(ctx, streamQueries)
	}
	if err == nil {
		err = r.addConversionsByLink(ctx, byLink)
	}
	for i, t := range accumulators {
		switch {
		case t == nil:
		case err != nil:
			errs[i] = err
		default:
			reports[i], errs[i] = r.report(t)
		}
	}
	return reports, errs
}

// fromFirstClicks starts each open range at its link's creation, or at its first click if that is older.
func (a *Analytics) fromFirstClicks(ctx context.Context, caller auth.Caller, queries []LinkQuery) ([]LinkQuery, error) {
	var open []ledger.Stream
	for _, q := range queries {
		if q.Query.From.IsZero() && !q.Created.IsZero() {
			open = append(open, ledger.OfLink(q.ID))
		}
	}
	heads, err := a.ledger.HeadsWithoutTails(ctx, open)
	queries = slices.Clone(queries)
	for i, q := range queries {
		queries[i].Query.DefaultFrom = cmp.Or(q.Created, q.Query.DefaultFrom)
		if head := heads[ledger.OfLink(q.ID)]; visible(head, caller) {
			queries[i].Query.DefaultFrom = orFirstClick(queries[i].Query.DefaultFrom, head)
		}
	}
	return queries, err
}

// orFirstClick returns the start, or the time of the stream's first click if that is earlier.
func orFirstClick(start time.Time, head *ledger.Head) time.Time {
	if head != nil && head.Earliest != 0 && head.Earliest < start.UnixMilli() {
		return ledger.Time(head.Earliest)
	}
	return start
}

// LinkSince is [Analytics.Since] for one of the caller's links.
func (a *Analytics) LinkSince(ctx context.Context, caller auth.Caller, id link.ID, created time.Time) (time.Time, error) {
	queries, err := a.fromFirstClicks(ctx, caller, []LinkQuery{{ID: id, Created: created}})
	return queries[0].Query.DefaultFrom, err
}

// Workspace reports on all the caller's links, deleted ones too.
func (a *Analytics) Workspace(ctx context.Context, caller auth.Caller, q Query) (*Report, error) {
	t, err := a.accumulatorFor(caller, q)
	if err != nil {
		return nil, err
	}
	r, err := a.newReader(ctx, caller)
	if err != nil {
		return nil, err
	}
	if q.Want.ClickedLinks && t.filtered() {
		err = a.inSnapshot(ctx, r, func(ctx context.Context, workspace *ledger.Head) error {
			s, err := a.newLinkScan(ctx, r, workspace, "", t)
			if err != nil {
				return err
			}
			s.from = t.from // Every click counts, so a range that reaches into expired ones is to be refused.
			return a.scan(ctx, r, s, t, true)
		})
	} else if err = r.read(ctx, []*streamQuery{{stream: ledger.OfWorkspace(caller.Workspace), accumulator: t}}); err == nil && q.Want.ClickedLinks {
		t.clickedLinks, err = a.ledger.FirstClicked(ctx, caller.Workspace, t.from, t.to)
	}
	if err == nil {
		err = r.addConversions(ctx, nil, []*accumulator{t}, func(context.Context, []link.ID) (accumulatorsOf, error) {
			return func(link.ID) []*accumulator { return []*accumulator{t} }, nil
		})
	}
	if err != nil {
		return nil, err
	}
	return r.report(t)
}

// Since returns where an open range starts for a workspace that was founded at that time. That is
// earlier if links have brought older clicks into it. It does not authorise.
func (a *Analytics) Since(ctx context.Context, workspace auth.WorkspaceID, founded time.Time) (time.Time, error) {
	stream := ledger.OfWorkspace(workspace)
	heads, err := a.ledger.HeadsWithoutTails(ctx, []ledger.Stream{stream})
	return orFirstClick(founded, heads[stream]), err
}

// inSnapshot runs read on the links and the ledger as they are at one moment, and gives it the workspace's head.
func (a *Analytics) inSnapshot(ctx context.Context, r *reader, read func(context.Context, *ledger.Head) error) error {
	return a.ledger.Snapshot(ctx, func(ctx context.Context) error {
		stream := ledger.OfWorkspace(r.caller.Workspace)
		heads, err := a.ledger.HeadsWithoutTails(ctx, []ledger.Stream{stream})
		if err != nil {
			return err
		}
		return read(ctx, cmp.Or(heads[stream], &ledger.Head{Stream: stream}))
	})
}

func visible(head *ledger.Head, caller auth.Caller) bool {
	return head != nil && head.Workspace == caller.Workspace && !head.Erased
}
