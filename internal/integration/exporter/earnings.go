package exporter

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
)

// earnings ends each row of statistics.
type earnings struct {
	Conversions    int64              `json:"conversions"`
	ConversionRate *float64           `json:"conversionRate"`
	Revenue        []conversion.Money `json:"revenue"`
}

func (r *run) earnings(tally conversion.Tally, clicks int64) earnings {
	return earnings{tally.Conversions(r.Conversion), tally.Rate(r.Conversion, clicks), tally.Revenue(r.Conversion)}
}

// numbers returns its cells, with one for each of the currencies.
func (e earnings) numbers(currencies []string) ([]string, error) {
	cells := append([]string{countCell(&e.Conversions), ""}, slices.Repeat([]string{"0"}, len(currencies))...)
	if e.ConversionRate != nil {
		cells[1] = strconv.FormatFloat(*e.ConversionRate, 'f', -1, 64)
	}
	for _, money := range e.Revenue {
		i := slices.Index(currencies, money.Currency)
		if i < 0 {
			return nil, fault.New(fault.Unavailable, "The first amount in %s came during the export, which has no column for it. Export again.", money.Currency)
		}
		cells[2+i] = money.Decimal()
	}
	return cells, nil
}

// statsRow is a row that embeds [earnings].
type statsRow interface {
	exported
	numbers(currencies []string) ([]string, error)
}

// statsTable has a column of revenue for each currency, since currencies are never added together.
type statsTable struct {
	*table
	currencies []string
}

func (r *run) newStatsTable(ctx context.Context, query stats.Query, columns ...string) (out statsTable, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	during := conversion.Selection{Links: r.links, From: cmp.Or(query.From, query.DefaultFrom).Truncate(time.Minute), To: query.To}
	if out.currencies, err = r.opts.Conversions.Currencies(ctx, r.caller, during); err != nil {
		return out, err
	}
	revenue := sliceutil.Map(out.currencies, func(code string) string { return "revenue" + code })
	out.table, err = newTable(r.w, r.Format, slices.Concat(columns, []string{"conversions", "conversionRate"}, revenue))
	return out, err
}

func (t statsTable) add(row statsRow) error {
	numbers, err := row.numbers(t.currencies)
	if err != nil {
		return err
	}
	return t.table.add(row, numbers...)
}
