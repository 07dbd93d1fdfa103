package exporter

import (
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
)

// ExportClicks writes the single clicks that are still kept, bots' too, in the order in which they were counted.
func (svc *Service) ExportClicks(ctx context.Context, caller auth.Caller, w io.Writer, q Query) error {
	r, err := svc.begin(ctx, caller, w, q)
	if err != nil {
		return err
	}
	out, err := newTable(r.w, q.Format, clickColumns)
	if err != nil {
		return err
	}
	query := stats.FeedQuery{Link: q.Link, Tag: q.Tag, First: stats.MaxFeedPage, Imported: true}
	for {
		page, err := svc.feed(ctx, caller, query)
		if err != nil {
			return err
		}
		for i := range page.Entries {
			e := &page.Entries[i]
			if !e.At.Before(q.From) && (q.To.IsZero() || e.At.Before(q.To)) && r.matches(&e.Labels) && (r.links == nil || slices.Contains(r.links, e.Link)) {
				c := clickFields{e.At.In(r.zone), e.Link.Public(), svc.opts.Links.Home.ShortURL(e.Link.Host(), e.Code), e.Code, e.ExternalID, e.Bot}
				if err := out.add(labelled{c, &e.Labels}); err != nil {
					return err
				}
			}
		}
		if query.After = page.EndCursor; !page.HasNext {
			return out.finish(nil)
		}
	}
}

func (svc *Service) feed(ctx context.Context, caller auth.Caller, query stats.FeedQuery) (*stats.FeedPage, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return svc.opts.Analytics.Feed(ctx, caller, query)
}

var clickColumns = append([]string{"at", "linkId", "shortUrl", "code", "externalId", "bot"}, dimensionColumns...)

// clickFields are the columns that come before the dimensions.
type clickFields struct {
	At         time.Time `json:"at"`
	LinkID     string    `json:"linkId"`
	ShortURL   string    `json:"shortUrl"`
	Code       string    `json:"code"`
	ExternalID string    `json:"externalId"`
	Bot        bool      `json:"bot"`
}

func (c clickFields) cells() []string {
	return []string{timeCell(c.At), c.LinkID, c.ShortURL, c.Code, c.ExternalID, strconv.FormatBool(c.Bot)}
}
