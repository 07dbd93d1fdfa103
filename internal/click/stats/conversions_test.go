package stats_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/link"
)

// order is a conversion as it was first reported.
type order struct {
	conversion.Input
	click click.Click
}

// shop reports conversions, and keeps a plain list of them.
type shop struct {
	ids         *click.IDs
	conversions *conversion.Service
	// clickIDs has the id of each click that has converted, by its time.
	clickIDs map[int64]string
	orders   []order
}

func newShop(w *world) shop {
	ids := click.NewIDs([32]byte{1}, &click.Enricher{})
	return shop{ids: ids, conversions: conversion.NewService(w.db, w.links.Store, ids), clickIDs: map[int64]string{}}
}

// convertSome reports sign-ups, sales and refunds for some of the clicks, at any time since. Some repeat an earlier one, with other values.
func (s *scenario) convertSome(clicks []click.Click) {
	for range min(len(clicks), 4) {
		c := pick(s.random, clicks[:min(len(clicks), 8)])
		left := lastDay.Sub(time.UnixMilli(c.At))
		if left <= 0 {
			continue
		}
		s.clickIDs[c.At] = cmp.Or(s.clickIDs[c.At], s.ids.For(&c))
		o := order{click: c, Input: conversion.Input{
			ClickID: s.clickIDs[c.At], Name: pick(s.random, []string{"sale", "sign-up"}), ExternalID: fmt.Sprint(s.random.IntN(250)),
			At: time.UnixMilli(c.At + s.random.Int64N(min(left, pick(s.random, []time.Duration{time.Minute, 72 * time.Hour})).Milliseconds()+1)),
		}}
		if o.Name == "sale" {
			o.Amount, o.Currency = new(s.random.Int64N(1<<40)-1<<38), pick(s.random, []string{"USD", "KRW"})
		}
		caller := s.caller
		if c.Link == s.stranger {
			caller = callerIn("other")
		}
		_, created, err := s.conversions.Record(s.t.Context(), caller, o.Input)
		earlier := where(s.orders, func(first order) bool {
			return first.Name == o.Name && first.ExternalID == o.ExternalID && (first.click.Link == s.stranger) == (c.Link == s.stranger)
		})
		if len(earlier) > 0 && earlier[0].isRefund() != o.isRefund() {
			require.ErrorContains(s.t, err, "cannot share an external id")
			continue
		}
		require.NoError(s.t, err)
		if require.Equal(s.t, len(earlier) == 0, created); created {
			s.orders = append(s.orders, o)
		}
	}
}

func (s *shop) ordersOn(ids ...link.ID) []order {
	return where(s.orders, func(o order) bool { return slices.Contains(ids, o.click.Link) })
}

func where(orders []order, keep func(order) bool) []order {
	return slices.DeleteFunc(slices.Clone(orders), func(o order) bool { return !keep(o) })
}

func (o order) isRefund() bool { return o.Amount != nil && *o.Amount < 0 }

func wantedOrders(orders []order, q stats.Query) []order {
	return where(orders, func(o order) bool { return q.Want.Conversions && inRange(o.At, q) && passes(o.click, q.Filter) })
}

func requireTally(t *testing.T, orders []order, tally conversion.Tally, what ...any) {
	t.Helper()
	want, got := map[string]int64{}, map[string]int64{}
	for _, name := range []string{"", "sale"} {
		want[name], got[name] = 0, tally.Conversions(name)
		for _, o := range where(orders, func(o order) bool { return name == "" || name == o.Name }) {
			if !o.isRefund() {
				want[name]++
			}
			if o.Amount != nil {
				want[name+o.Currency] += *o.Amount
			}
		}
		for _, money := range tally.Revenue(name) {
			got[name+money.Currency] = money.Amount
		}
	}
	require.Equal(t, want, got, "conversions of %+v", what)
}

// requireConversions holds a report's conversions against the orders.
func requireConversions(t *testing.T, all []order, q stats.Query, r *stats.Report) {
	t.Helper()
	orders := wantedOrders(all, q)
	requireTally(t, orders, r.Tally, q)
	for d := range q.Want.Breakdowns.All {
		breakdown, err := r.Breakdown(d, 2)
		require.NoError(t, err)
		rest := orders
		for _, s := range breakdown {
			has := func(o order) bool { return s.Name == "(other)" || s.Name == labelOf(o.click, d) }
			requireTally(t, where(rest, has), s.Tally, s.Name, q)
			rest = where(rest, func(o order) bool { return !has(o) })
		}
		require.Empty(t, rest, "dimension %d of %+v", d, q)
	}
	zone, err := time.LoadLocation(q.TimeZone)
	require.NoError(t, err)
	for interval := stats.Minute; interval <= stats.Month; interval <<= 1 {
		byLabel := map[string][]order{}
		for _, o := range orders {
			byLabel[label(o.At, interval, zone)] = append(byLabel[label(o.At, interval, zone)], o)
		}
		for _, p := range r.Timeline(interval) {
			requireTally(t, byLabel[label(p.Start, interval, zone)], p.Tally, p.Start)
		}
	}
	for _, v := range r.ABTest("sale").Variants {
		converted := map[int64]bool{}
		for _, o := range all {
			if q.Want.ABTest && o.Name == "sale" && !o.isRefund() && !o.click.Bot && o.click.Traits[click.Variant] == v.ID && matches(o.click, q) {
				converted[o.click.At] = true
			}
		}
		require.EqualValues(t, len(converted), v.Converted, "variant %s of %+v", v.ID, q)
	}
}
