package exporter

import (
	"cmp"
	"context"
	"io"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// Query asks for the clicks, conversions or statistics of a link, a tag or a bundle, or with none of them the whole workspace's.
type Query struct {
	Format      Format
	Link        *link.ID
	Tag, Bundle string
	// From is inclusive and To exclusive. A zero time leaves that end open, but see [Service.ExportStats].
	From, To time.Time
	// TimeZone is the IANA name of the zone in which times are written and periods are cut. Empty means UTC.
	TimeZone string
	Filter   stats.Filter
	// Conversion is the name of the conversions to export or count, or empty for all.
	Conversion string
	// By says what a row of statistics is: a period such as "day", the default, a "link", a "tag", or a dimension such as "country".
	By string
}

// run is one export of a checked [Query].
type run struct {
	*Service
	Query

	caller auth.Caller
	w      io.Writer
	zone   *time.Location
	// links are those of the Link or the Bundle. It is nil if the query names neither.
	links   []link.ID
	matches func(*click.Labels) bool
}

// begin authorises and checks a query. A mistyped subject is refused, and does not give an empty file.
func (svc *Service) begin(ctx context.Context, caller auth.Caller, w io.Writer, q Query) (r *run, err error) {
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, err
	}
	switch {
	case q.Link != nil && q.Tag != "":
		return nil, fault.New(fault.BadRequest, "Give a link or a tag, not both.").On("tag")
	case q.Bundle != "" && (q.Link != nil || q.Tag != ""):
		return nil, fault.New(fault.BadRequest, "Give a bundle without a link or a tag.").On("bundle")
	case !q.To.IsZero() && q.From.After(q.To):
		return nil, fault.New(fault.BadRequest, "The range starts after it ends. Swap its start and its end.").On("from")
	}
	zone, problem := stats.ParseZone(cmp.Or(q.TimeZone, "UTC"))
	if problem != nil {
		return nil, problem
	}
	r = &run{Service: svc, Query: q, caller: caller, w: svc.opts.Recheck.Writer(ctx, caller, svc.opts.Now, w), zone: zone}
	if r.matches, err = svc.opts.Analytics.Matcher(q.Filter); err != nil {
		return nil, err
	}
	return r, cmp.Or(svc.checkTag(ctx, caller, q.Tag), r.findLinks(ctx))
}

func (r *run) findLinks(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch {
	case r.Link != nil:
		r.links = []link.ID{*r.Link}
		found, err := r.opts.Links.FindLiveLinks(ctx, r.caller.Workspace, r.links)
		if err == nil && len(found) == 0 {
			return fault.New(fault.NotFound, "The workspace has no link with this id.").On("linkId")
		}
		return err
	case r.Bundle != "":
		b, err := r.opts.Bundles.Get(ctx, r.caller, r.Bundle)
		if err != nil {
			return err
		}
		ids, err := r.opts.Bundles.LinksToCount(ctx, r.caller, b)
		r.links = append([]link.ID{}, ids...)
		return err
	default:
		return nil
	}
}
