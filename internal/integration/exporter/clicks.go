package exporter

import (
	"context"
	"io"
	"reflect"
	"strconv"
	"strings"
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
		return fault.New(fault.BadRequest, "The range starts after it ends. Swap its start and its end.").On("from")
	}
	zone, err := exportZone(q.TimeZone)
	if err != nil {
		return err
	}
	out, err := newTable(svc.opts.Recheck.Writer(ctx, caller, svc.opts.Now, w), q.Format, clickColumns)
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
				if err := svc.writeClick(out, e, zone); err != nil {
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

// dimensionColumns has each dimension's column, in the order of [click.Dimensions].
var dimensionColumns = func() (columns []string) {
	for d := range click.Dimensions {
		columns = append(columns, d.Describe().Column)
	}
	return columns
}()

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

// clickObject is the struct type of a click in JSON Lines: clickFields, then a string for each dimension.
// [click.Labels] cannot serve, because a column's name may differ from the dimension's name in the API.
var clickObject = func() reflect.Type {
	fields := []reflect.StructField{{Name: "Fields", Type: reflect.TypeFor[*clickFields](), Anonymous: true}}
	for _, column := range dimensionColumns {
		fields = append(fields, reflect.StructField{Name: strings.ToUpper(column), Type: reflect.TypeFor[string](), Tag: reflect.StructTag(`json:"` + column + `"`)})
	}
	return reflect.StructOf(fields)
}()

func (svc *Service) writeClick(out *table, e *stats.Entry, zone *time.Location) error {
	c := clickFields{e.At.In(zone), e.Link.Public(), svc.opts.Links.Home.ShortURL(e.Link.Host(), e.Code), e.Code, e.ExternalID, e.Bot}
	if out.csv != nil {
		cells := append(make([]string, 0, len(clickColumns)), timeCell(c.At), c.LinkID, c.ShortURL, c.Code, c.ExternalID, strconv.FormatBool(c.Bot))
		for d := range click.Dimensions {
			cells = append(cells, *e.Labels.In(d))
		}
		return out.csv.Write(cells)
	}
	object := reflect.New(clickObject)
	object.Elem().Field(0).Set(reflect.ValueOf(new(c)))
	for d := range click.Dimensions {
		object.Elem().Field(1 + int(d)).SetString(*e.Labels.In(d))
	}
	return out.lines.Encode(object.Interface())
}
