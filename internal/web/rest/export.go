package rest

import (
	"cmp"
	"context"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hopline/internal/auth"
	"hopline/internal/integration/exporter"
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
	return a.export(r, "clicks", exporter.Query{}, a.Exports.ExportClicks)
}

func (a *api) exportConversions(r *request) (reply, error) {
	return a.export(r, "conversions", exporter.Query{Conversion: r.query.text("conversion")}, a.Exports.ExportConversions)
}

func (a *api) exportStats(r *request) (reply, error) {
	return a.export(r, "stats", exporter.Query{Conversion: r.query.text("conversion"), By: r.query.text("by")}, a.Exports.ExportStats)
}

// export adds to q the parameters that every export of clicks and conversions has.
func (a *api) export(r *request, name string, q exporter.Query, write func(context.Context, auth.Caller, io.Writer, exporter.Query) error) (reply, error) {
	zoneName, zone := r.query.zone()
	code, domain := r.query.text("code"), r.query.text("domain")
	q.Format, q.Tag, q.Bundle, q.TimeZone, q.Filter = exportFormat(r.query), r.query.text("tag"), r.query.text("bundle"), zoneName, r.query.clickFilter()
	if q.From, q.To = r.query.period("from", "to", zone); code == "" {
		q.Filter.Domain = domain
	}
	return attach(r, name, q.Format, func(ctx context.Context, w io.Writer) error {
		if code != "" {
			found, err := a.Links.LocatePasted(ctx, r.caller, auth.ReadStats, domain, code)
			if err != nil {
				return err
			}
			q.Link = &found.ID
		}
		return write(ctx, r.caller, w, q)
	})
}
