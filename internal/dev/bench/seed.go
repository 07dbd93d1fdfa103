package main

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"time"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
	"hopline/internal/ops/demo"
)

// clickSeeder stores made-up past clicks, through the real inbox and fold.
type clickSeeder struct {
	workspace auth.WorkspaceID
	ledger    *ledger.Ledger
	random    *rand.Rand
	// traits draws a value for each dimension that the clicks have.
	traits [click.Dimensions]func() string
	// merge makes blocks as the clicks arrive, as a worker would.
	merge bool
}

const (
	// smallChunk is the size of the chunks that clicks leave when they arrive one by one.
	smallChunk = 129
	// unsummarised is nearly the most clicks that a stream has outside its summaries.
	unsummarised = 2000
)

func newClickSeeder(s *server) *clickSeeder {
	lists := blocklist.New(s.db, slog.Default(), time.Now)
	links := must(store.New(s.db, shortcode.NewGenerator(s.db, s.redis, 0), lists, time.Now, store.Options{BaseURL: "http://" + s.address}))
	h := &clickSeeder{workspace: s.workspace, random: rand.New(rand.NewPCG(2, 2))}
	h.ledger = ledger.New(s.db, ledger.Options{
		Inbox: click.NewInbox(s.db, time.Now), Links: totals.New(links), Now: time.Now, Logger: slog.Default(), Sizes: ledger.Sizes{Chunk: smallChunk},
	})
	h.traits = [click.Dimensions]func() string{
		click.Referrer: h.oneOf(numbered("site%d.example", 300)...),
		click.Device:   h.oneOf("mobile", "desktop", "tablet"),
		click.Browser:  h.oneOf(numbered("Browser %d", 15)...),
		click.OS:       h.oneOf(numbered("System %d", 7)...),
		click.Country:  h.oneOf(numbered("C%d", 120)...),
		click.City:     h.oneOf(numbered("City %d, GB", 500)...),
	}
	return h
}

// addUTM gives the clicks from now on a UTM source, medium and campaign.
func (h *clickSeeder) addUTM() {
	h.traits[click.UTMSource], h.traits[click.UTMCampaign] = h.oneOf(numbered("source-%d", 10)...), h.oneOf(numbered("campaign-%d", 40)...)
	h.traits[click.UTMMedium] = h.oneOf("email", "cpc", "sms", "print")
}

func (h *clickSeeder) click(l shortLink, at int64) click.Click {
	c := click.Click{At: at, Visitor: h.random.Uint64() >> 16, Link: link.Key("", l.code), Workspace: h.workspace}
	for d, draw := range h.traits {
		if draw != nil {
			c.Traits[d] = draw()
		}
	}
	return c
}

// convert spreads that many sales on a link evenly over the past days.
func (h *clickSeeder) convert(ctx context.Context, l shortLink, sales, days int) {
	all := make([]*conversion.Conversion, sales)
	for i := range all {
		at := time.Now().Add(-time.Duration(days) * 24 * time.Hour / time.Duration(sales) * time.Duration(sales-i))
		c := h.click(l, at.UnixMilli())
		all[i] = conversion.New(c.Derived(), conversion.Input{Name: "sale", ExternalID: strconv.Itoa(i), Amount: new(h.random.Int64N(10_000)), Currency: "USD", At: at})
	}
	check(h.ledger.Conversions.Add(ctx, all))
}

func numbered(format string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	return names
}

func (h *clickSeeder) oneOf(values ...string) func() string {
	draw := zipf(h.random, len(values))
	return func() string { return values[draw()] }
}

// add spreads that many clicks on each link, each by a new visitor, evenly over the past days.
// It shows each to seen, unless that is nil.
func (h *clickSeeder) add(ctx context.Context, links []shortLink, clicks, days int, seen func(*click.Click)) {
	length := int64(days) * ledger.Day
	start := time.Now().UnixMilli() - length
	var batch click.Packer
	for i := range clicks {
		for _, l := range links {
			c := h.click(l, start+length*int64(i)/int64(clicks))
			c.Position = int64(batch.Len())
			if batch.Add(&c); seen != nil {
				seen(&c)
			}
		}
		// The batch before the last is large enough to be summarised, and the last is not.
		if left := clicks - 1 - i; left == 0 || left == unsummarised || left > 3*unsummarised && batch.Len() >= 200_000 {
			var id spool.BatchID
			cryptorand.Read(id[:])
			check(demo.Record(ctx, h.ledger, id, &batch))
			if h.merge {
				check(h.ledger.Merge(ctx))
			}
		}
	}
}
