package shlinkpull

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	visitsPerPage = 5000
	// maxUnread is how many links' visits Shlink may fail to give before it counts as broken.
	maxUnread = 8
)

type visitsAnswer struct{ Visits page[json.RawMessage] }

func (a *visitsAnswer) complete() bool { return a.Visits.Pagination != nil }

// A period has the seconds from start to end, both included. A zero start leaves it open.
type period struct{ start, end time.Time }

func (s *Server) visitsAddress(l *shortURL, during period, number int) string {
	query := url.Values{"endDate": {during.end.Format(time.RFC3339)}, "itemsPerPage": {strconv.Itoa(visitsPerPage)}, "page": {strconv.Itoa(number)}}
	if !during.start.IsZero() {
		query.Set("startDate", during.start.Format(time.RFC3339))
	}
	// The fragment is not sent. It tells the link from a deleted one that had its code.
	return fmt.Sprintf("%s#%d", s.addressOf(l, "visits", query), l.DateCreated.Unix())
}

func (p *Pull) readVisits(ctx context.Context) error {
	var total int64
	for _, l := range p.links {
		total += int64(l.total())
	}
	count := p.counter("visits", total)
	return each(ctx, p.links, func(ctx context.Context, l *shortURL) error {
		err := p.readVisitsOf(ctx, l, count)
		switch failed, _ := errors.AsType[*temporaryError](err); {
		case errors.Is(err, errNotFound):
			l.remarks = append(l.remarks, "Shlink lists the link, but answers 404 for its visits, so they may be missing.")
		// One visit that Shlink cannot encode must not keep everything else from moving.
		case failed != nil && failed.status == http.StatusInternalServerError && ctx.Err() == nil && p.unread.Add(1) <= maxUnread:
			l.remarks = append(l.remarks, fmt.Sprintf("Its visits are missing, since %v", err))
		default:
			return err
		}
		return nil
	})
}

// Unread returns for how many links Shlink has failed to give the visits. A later reading tries them again.
func (p *Pull) Unread() int { return int(p.unread.Load()) }

// readVisitsOf completes each period that an earlier reading began for the link. It then reads from the
// last of those to the end of this reading, unless it has as many visits as Shlink counts.
func (p *Pull) readVisitsOf(ctx context.Context, l *shortURL, count func(int)) error {
	begun := func(during period) bool { return p.history.has(p.opts.Server.visitsAddress(l, during, 1)) }
	read := func(during period) error {
		if during.start.IsZero() {
			count(-l.visitsRead)
			l.visitPages, l.visitsRead = nil, 0
		}
		return p.readPeriod(ctx, l, during, count)
	}
	var start time.Time
	for i, end := range p.history.ends {
		during, isLast := period{start, end}, i == len(p.history.ends)-1
		if begun(period{end: end}) {
			during.start = time.Time{}
		}
		if !begun(during) && (!isLast || l.visitsRead == l.total()) {
			continue
		}
		if err := read(during); err != nil {
			return err
		}
		// With more than Shlink counts, some were deleted there or have come twice. One period of all time replaces the others.
		if isLast && l.visitsRead > l.total() {
			return read(period{end: end})
		}
		start = end.Add(time.Second)
	}
	return nil
}

// readPeriod reads a period's pages. If their total changes meanwhile, the pages have shifted, and it starts again.
func (p *Pull) readPeriod(ctx context.Context, l *shortURL, during period, count func(int)) error {
	for range 3 {
		pages, visits, steady, err := p.readPages(ctx, l, during, count)
		if err != nil {
			return err
		}
		if steady {
			l.visitPages, l.visitsRead = append(l.visitPages, pages...), l.visitsRead+visits
			return nil
		}
		count(-visits)
		for number := 1; number <= len(pages) || p.history.has(p.opts.Server.visitsAddress(l, during, number)); number++ {
			if err := p.history.add(entry{Address: p.opts.Server.visitsAddress(l, during, number)}); err != nil {
				return err
			}
		}
	}
	return fmt.Errorf("the past visits of %s keep changing in Shlink while they are read", l.ShortURL)
}

func (p *Pull) readPages(ctx context.Context, l *shortURL, during period, count func(int)) (pages []string, visits int, steady bool, _ error) {
	var totals []int
	for number := 1; ; number++ {
		var answer visitsAnswer
		address := p.opts.Server.visitsAddress(l, during, number)
		if err := p.opts.Server.fetch(ctx, p.history, address, &answer); err != nil {
			return nil, 0, false, err
		}
		pages, visits = append(pages, address), visits+len(answer.Visits.Data)
		count(len(answer.Visits.Data))
		totals = slices.Compact(append(totals, answer.Visits.Pagination.TotalItems))
		if len(totals) > 1 || answer.Visits.isLast(number) {
			return pages, visits, len(totals) == 1, nil
		}
	}
}
