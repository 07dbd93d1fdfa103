package exporter

import (
	"context"
	"io"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/conversion"
	"hopline/internal/link"
)

// A spreadsheet shows amounts to people, so CSV has them in whole units. JSON Lines has them as the API does.
var conversionColumns = slices.Concat(
	[]string{"at", "name", "externalId", "clickedAt", "linkId", "shortUrl", "linkExternalId", "currency"}, dimensionColumns, []string{"revenue"})

type conversionFields struct {
	At             time.Time `json:"at"`
	Name           string    `json:"name"`
	ExternalID     string    `json:"externalId"`
	ClickedAt      time.Time `json:"clickedAt"`
	LinkID         string    `json:"linkId"`
	ShortURL       string    `json:"shortUrl"`
	LinkExternalID string    `json:"linkExternalId"`
	Currency       string    `json:"currency"`
	Amount         *int64    `json:"amount"`
}

func (c conversionFields) cells() []string {
	return []string{timeCell(c.At), c.Name, c.ExternalID, timeCell(c.ClickedAt), c.LinkID, c.ShortURL, c.LinkExternalID, c.Currency}
}

// ExportConversions writes the single conversions and refunds, newest first, each with the dimensions of its click.
func (svc *Service) ExportConversions(ctx context.Context, caller auth.Caller, w io.Writer, q Query) error {
	r, err := svc.begin(ctx, caller, w, q)
	if err != nil {
		return err
	}
	out, err := newTable(r.w, q.Format, conversionColumns)
	if err != nil {
		return err
	}
	for after := ""; ; {
		entries, next, err := svc.opts.Conversions.List(ctx, caller, conversion.Selection{Links: r.links, From: q.From, To: q.To}, after)
		for i := 0; err == nil && i < len(entries); i++ {
			if e := &entries[i]; r.matches(&e.Labels) && (q.Conversion == "" || e.Name == q.Conversion) && (q.Tag == "" || slices.Contains(e.Of.Tags, link.NormalTag(q.Tag))) {
				err = r.writeConversion(out, e)
			}
		}
		if after = next; err != nil || after == "" {
			return out.finish(err)
		}
	}
}

func (r *run) writeConversion(out *table, e *conversion.Entry) error {
	fields := conversionFields{
		e.At.In(r.zone), e.Name, e.ExternalID, e.ClickedAt.In(r.zone), e.Link.Public(), e.Of.ShortURL, e.Of.ExternalID, e.Money.Currency, e.Amount(),
	}
	revenue := ""
	if fields.Amount != nil {
		revenue = e.Money.Decimal()
	}
	return out.add(labelled{fields, &e.Labels}, revenue)
}
