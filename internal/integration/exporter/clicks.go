package exporter

import (
	"context"
	"io"
	"strconv"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// ClickExport asks for a link's clicks, a tag's, or with neither the whole workspace's.
type ClickExport struct {
	Format Format
	Link   *link.ID
	Tag    string
	// From is inclusive and To exclusive. A zero time leaves that end open.
	From, To time.Time
	// TimeZone is the IANA name of the zone that times are written in. Empty means UTC.
	TimeZone string
}

// ExportClicks writes the single clicks that are still kept, bots' too, in the order in which they were counted.
func (svc *Service) ExportClicks(ctx context.Context, caller auth.Caller, w io.Writer, q ClickExport) error {
	if err := svc.checkSubject(ctx, caller, q.Link, q.Tag); err != nil {
		return err
	}
	if !q.To.IsZero() && q.From.After(q.To) {
		return fault.New(fault.BadRequest, "`from` is after `to`. Swap them.").On("from")
	}
	zone, err := exportZone(q.TimeZone)
	if err != nil {
		return err
	}
	out, err := newTable(svc.recheck.Writer(ctx, caller, svc.now, w), q.Format, clickColumns)
	if err != nil {
		return err
	}
	query := stats.FeedQuery{Link: q.Link, Tag: q.Tag, First: stats.MaxFeedPage}
	for {
		page, err := svc.feed(ctx, caller, query)
		if err != nil {
			return err
		}
		for i := range page.Entries {
			if e := &page.Entries[i]; !e.At.Before(q.From) && (q.To.IsZero() || e.At.Before(q.To)) {
				if err := out.add(svc.exportClick(e, zone)); err != nil {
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
	return svc.analytics.Feed(ctx, caller, query)
}

type exportedClick struct {
	At         time.Time `json:"at"`
	LinkID     string    `json:"linkId"`
	ShortURL   string    `json:"shortUrl"`
	Code       string    `json:"code"`
	ExternalID string    `json:"externalId"`
	Bot        bool      `json:"bot"`
	Referrer   string    `json:"referrer"`
	Device     string    `json:"device"`
	Browser    string    `json:"browser"`
	OS         string    `json:"os"`
	Country    string    `json:"country"`
	City       string    `json:"city"`
	Variant    string    `json:"variant"`
	Source     string    `json:"source"`
}

func (svc *Service) exportClick(e *stats.Entry, zone *time.Location) *exportedClick {
	return &exportedClick{
		At: e.At.In(zone), LinkID: e.Link.Public(), ShortURL: svc.links.ShortURL(e.Link.Host(), e.Code), Code: e.Code, ExternalID: e.ExternalID, Bot: e.Bot,
		Referrer: e.Traits[click.Referrer], Device: e.Traits[click.Device], Browser: e.Traits[click.Browser], OS: e.Traits[click.OS],
		Country: e.Traits[click.Country], City: e.Traits[click.City], Variant: e.Traits[click.Variant], Source: e.Traits[click.Source],
	}
}

var clickColumns = []string{
	"at", "linkId", "shortUrl", "code", "externalId", "bot", "referrer", "device", "browser", "os", "country", "city", "variant", "source",
}

func (e *exportedClick) cells() []string {
	return []string{
		timeCell(e.At), e.LinkID, e.ShortURL, e.Code, e.ExternalID, strconv.FormatBool(e.Bot),
		e.Referrer, e.Device, e.Browser, e.OS, e.Country, e.City, e.Variant, e.Source,
	}
}
