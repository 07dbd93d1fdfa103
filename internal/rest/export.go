package rest

import (
	"cmp"
	"context"
	"io"

	"hopline/internal/access"
	"hopline/internal/link"
	"hopline/internal/transfer"
)

var mediaTypes = map[transfer.Format]string{transfer.CSV: "text/csv; charset=utf-8", transfer.JSONLines: "application/x-ndjson"}

// attach ends the reading of the query, and answers with the file that write makes.
func attach(r *request, name string, format transfer.Format, write func(context.Context, io.Writer) error) (reply, error) {
	return reply{file: &download{name + "." + string(format), mediaTypes[format], write}}, r.query.finish()
}

func exportFormat(q *query) transfer.Format {
	return cmp.Or(choose(&q.input, "format", q.text("format"), transfer.CSV, transfer.JSONLines), transfer.CSV)
}

func (a *api) exportLinks(r *request) (reply, error) {
	export := transfer.LinkExport{Format: exportFormat(r.query), Filter: linkFilter(r.query)}
	return attach(r, "links", export.Format, func(ctx context.Context, w io.Writer) error {
		return a.Transfers.ExportLinks(ctx, r.caller, w, export)
	})
}

func (a *api) exportClicks(r *request) (answer reply, err error) {
	export := transfer.ClickExport{Format: exportFormat(r.query), Tag: r.query.text("tag")}
	_, zone := r.query.zone()
	export.From, export.To = r.query.period("from", "to", zone)
	if export.Link, err = a.exportedLink(r); err != nil {
		return reply{}, err
	}
	return attach(r, "clicks", export.Format, func(ctx context.Context, w io.Writer) error {
		return a.Transfers.ExportClicks(ctx, r.caller, w, export)
	})
}

func (a *api) exportStats(r *request) (answer reply, err error) {
	zoneName, zone := r.query.zone()
	export := transfer.StatsExport{Format: exportFormat(r.query), Tag: r.query.text("tag"), TimeZone: zoneName, By: r.query.text("by")}
	export.From, export.To = r.query.period("from", "to", zone)
	if export.Link, err = a.exportedLink(r); err != nil {
		return reply{}, err
	}
	return attach(r, "stats", export.Format, func(ctx context.Context, w io.Writer) error {
		return a.Transfers.ExportStats(ctx, r.caller, w, export)
	})
}

// exportedLink ends the reading of the query, and returns the one link that it names, if any.
func (a *api) exportedLink(r *request) (*link.ID, error) {
	code, domain := r.query.text("code"), r.query.text("domain")
	if code == "" && domain != "" {
		r.query.refuse("domain", "`domain` says where a code is. Give `code` too.")
	}
	if err := r.query.finish(); err != nil || code == "" {
		return nil, err
	}
	found, err := a.Links.Locate(r.Context(), r.caller, access.ReadStats, domain, code)
	return &found.ID, err
}
