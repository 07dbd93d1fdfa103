package rest

import (
	"cmp"
	"context"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/auth"
	"hopline/internal/integration/exporter"
	"hopline/internal/link"
)

var mediaTypes = map[exporter.Format]string{exporter.CSV: "text/csv; charset=utf-8", exporter.JSONLines: "application/x-ndjson"}

// attach ends the reading of the query, and answers with the file that write makes.
func attach(r *request, name string, format exporter.Format, write func(context.Context, io.Writer) error) (reply, error) {
	if bom := r.query.flag("bom"); bom != nil && !*bom {
		write = withoutBOM(write)
	}
	return reply{file: &download{name + "." + string(format), mediaTypes[format], write}}, r.query.finish()
}

// withoutBOM leaves out the byte order mark that every CSV file starts with.
func withoutBOM(write func(context.Context, io.Writer) error) func(context.Context, io.Writer) error {
	return func(ctx context.Context, w io.Writer) error {
		plain := transform.NewWriter(w, unicode.UTF8BOM.NewDecoder())
		if err := write(ctx, plain); err != nil {
			return err
		}
		return plain.Close()
	}
}

func exportFormat(q *query) exporter.Format {
	return cmp.Or(choose(&q.input, "format", q.text("format"), exporter.CSV, exporter.JSONLines), exporter.CSV)
}

func (a *api) exportLinks(r *request) (reply, error) {
	export := exporter.LinkExport{Format: exportFormat(r.query), Filter: linkFilter(r.query)}
	return attach(r, "links", export.Format, func(ctx context.Context, w io.Writer) error {
		return a.Exports.ExportLinks(ctx, r.caller, w, export)
	})
}

func (a *api) exportClicks(r *request) (reply, error) {
	zoneName, zone := r.query.zone()
	export := exporter.ClickExport{Format: exportFormat(r.query), Tag: r.query.text("tag"), TimeZone: zoneName}
	export.From, export.To = r.query.period("from", "to", zone)
	domain, code := exportedCode(r.query)
	return attach(r, "clicks", export.Format, func(ctx context.Context, w io.Writer) (err error) {
		if export.Link, err = a.exportedLink(ctx, r.caller, domain, code); err != nil {
			return err
		}
		return a.Exports.ExportClicks(ctx, r.caller, w, export)
	})
}

func (a *api) exportStats(r *request) (reply, error) {
	zoneName, zone := r.query.zone()
	export := exporter.StatsExport{Format: exportFormat(r.query), Tag: r.query.text("tag"), TimeZone: zoneName, By: r.query.text("by")}
	export.From, export.To = r.query.period("from", "to", zone)
	domain, code := exportedCode(r.query)
	return attach(r, "stats", export.Format, func(ctx context.Context, w io.Writer) (err error) {
		if export.Link, err = a.exportedLink(ctx, r.caller, domain, code); err != nil {
			return err
		}
		return a.Exports.ExportStats(ctx, r.caller, w, export)
	})
}

func exportedCode(q *query) (domain, code string) {
	domain, code = q.text("domain"), q.text("code")
	if code == "" && domain != "" {
		q.refuse("domain", "`domain` says where a code is. Give `code` too.")
	}
	return domain, code
}

// exportedLink returns nil if no code was given.
func (a *api) exportedLink(ctx context.Context, caller auth.Caller, domain, code string) (*link.ID, error) {
	if code == "" {
		return nil, nil
	}
	found, err := a.Links.LocatePasted(ctx, caller, auth.ReadStats, domain, code)
	return &found.ID, err
}
