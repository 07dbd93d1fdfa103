package exporter

import (
	"bytes"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/platform/fault"
)

// click counts a click on the link at each of the times, all by one visitor. A site takes one call.
func (s *site) click(id link.ID, times ...time.Time) {
	var clicks click.Packer
	for _, at := range times {
		clicks.Add(&click.Click{Workspace: s.caller.Workspace, Link: id, At: at.UnixMilli(), Visitor: 1 << 40})
	}
	require.NoError(s.t, s.inbox.Store(s.t.Context(), spool.BatchID{1}, &clicks))
	require.NoError(s.t, s.ledger.Fold(s.t.Context()))
}

func TestClicksAndStatistics(t *testing.T) {
	t.Parallel()
	from, ctx := newSite(t), t.Context()
	now := from.clock.Now()
	plain := from.create(from.caller, "plain", link.Input{Settings: link.Settings{URL: "https://example.com/"}})
	var clicks click.Packer
	for i, country := range []string{"GB", "GB", "FR"} {
		clicks.Add(&click.Click{
			Workspace: from.caller.Workspace, Link: plain.ID, At: now.Add(time.Duration(i-3) * time.Hour).UnixMilli(),
			Visitor: uint64(i+1) << 40, Traits: click.Traits{click.Country: country},
		})
	}
	require.NoError(t, from.inbox.Store(ctx, spool.BatchID{1}, &clicks))
	require.NoError(t, from.ledger.Fold(ctx))

	t.Run("clicks", func(t *testing.T) {
		file := from.written(func(w io.Writer) error {
			return from.ExportClicks(ctx, from.caller, w, Query{From: now.Add(-2 * time.Hour), To: now.Add(-time.Hour)})
		})
		lines := strings.Split(strings.TrimSpace(file), "\n")
		require.Len(t, lines, 2)
		assert.Regexp(t, `^2026-06-01T10:00:00Z,.*,https://hop.example/plain,plain,,false,.*,GB,`, lines[1])
	})

	t.Run("statistics", func(t *testing.T) {
		for by, want := range map[string]string{
			"day": "\n2026-06-01T00:00:00+01:00,3,3,true,0,0\n", "country": "name,clicks,share,conversions,conversionRate\nGB,2,",
			"link": ",https://hop.example/plain,https://example.com/,,3,0,3,,,,,,,,0,0\n",
		} {
			assert.Contains(t, from.written(func(w io.Writer) error {
				return from.ExportStats(ctx, from.caller, w, Query{By: by, TimeZone: "Europe/London"})
			}), want)
		}
	})

	t.Run("a refusal writes nothing", func(t *testing.T) {
		var out bytes.Buffer
		refused(t, from.ExportLinks(ctx, from.caller, &out, LinkExport{Format: "xml"}), fault.BadRequest, "format")
		refused(t, from.ExportLinks(ctx, from.caller, &out, LinkExport{Filter: search.Filter{Status: "LOST"}}), fault.BadRequest, "filter")
		refused(t, from.ExportClicks(ctx, from.with(auth.ReadLinks), &out, Query{}), fault.Forbidden, "")
		refused(t, from.ExportStats(ctx, from.caller, &out, Query{By: "year"}), fault.BadRequest, "by")
		refused(t, from.ExportClicks(ctx, from.caller, &out, Query{TimeZone: "Paris"}), fault.BadRequest, "timeZone")
		refused(t, from.ExportStats(ctx, newCaller(), &out, Query{Link: &plain.ID}), fault.NotFound, "linkId")
		assert.Empty(t, out.String())
	})
}

func TestAnExportRefusesATagThatNoLinkHas(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	s.create(s.caller, "menu", link.Input{Settings: link.Settings{URL: "https://example.com/", Tags: []string{"Café"}}})
	s.create(newCaller(), "theirs", link.Input{Settings: link.Settings{URL: "https://example.com/", Tags: []string{"foreign"}}})
	removed := s.create(s.caller, "untagged", link.Input{Settings: link.Settings{URL: "https://example.com/", Tags: []string{"removed"}}})
	trashed := s.create(s.caller, "trashed", link.Input{Settings: link.Settings{URL: "https://example.com/", Tags: []string{"trashed"}}})
	s.click(removed.ID, s.clock.Now().Add(-time.Hour))
	_, err := s.links.RemoveTag(ctx, s.caller, "removed")
	require.NoError(t, err)
	require.NoError(t, s.links.Delete(ctx, s.caller, trashed.ID, nil))

	analyst := s.with(auth.ReadStats)
	for name, export := range map[string]func(w io.Writer, tag string) error{
		"links": func(w io.Writer, tag string) error {
			return s.ExportLinks(ctx, s.caller, w, LinkExport{Filter: search.Filter{Tag: tag}})
		},
		"clicks": func(w io.Writer, tag string) error { return s.ExportClicks(ctx, analyst, w, Query{Tag: tag}) },
		"by day": func(w io.Writer, tag string) error { return s.ExportStats(ctx, analyst, w, Query{Tag: tag}) },
		"by city": func(w io.Writer, tag string) error {
			return s.ExportStats(ctx, analyst, w, Query{Tag: tag, By: "city"})
		},
		"by link": func(w io.Writer, tag string) error {
			return s.ExportStats(ctx, s.caller, w, Query{Tag: tag, By: "link"})
		},
	} {
		assert.NoError(t, export(io.Discard, " Cafe\u0301 "), "%s of a tag without clicks", name)
		for _, tag := range []string{"café", "Caf", " ", "foreign", "removed", "trashed"} {
			var out bytes.Buffer
			err := export(&out, tag)
			refused(t, err, fault.NotFound, "tag")
			assert.ErrorContains(t, err, strconv.Quote(tag), name)
			assert.NotContains(t, err.Error(), "Café", name)
			assert.Empty(t, out.String(), name)
		}
	}
	refused(t, s.ExportLinks(ctx, analyst, io.Discard, LinkExport{Filter: search.Filter{Tag: "lost"}}), fault.Forbidden, "")
	refused(t, s.ExportClicks(ctx, s.with(auth.CreateLinks), io.Discard, Query{Tag: "lost"}), fault.Forbidden, "")
}

func TestARowOfStatisticsIsAWholePeriodOrMarkedPartial(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// One click in each hour, at five past, up to noon UTC on Monday 1 June.
	var times []time.Time
	for hours := range 100 * 24 {
		times = append(times, s.clock.Now().Add(5*time.Minute-time.Duration(hours+1)*time.Hour))
	}
	s.click(s.create(s.caller, "busy", link.Input{Settings: link.Settings{URL: "https://example.com/"}}).ID, times...)
	s.clock.Advance(10 * time.Minute)
	at := func(text string) time.Time {
		parsed, err := time.Parse(time.RFC3339, text)
		require.NoError(t, err)
		return parsed
	}
	rows := func(q Query) [][]string {
		rows, err := csv.NewReader(strings.NewReader(s.written(func(w io.Writer) error { return s.ExportStats(t.Context(), s.caller, w, q) }))).ReadAll()
		require.NoError(t, err)
		return rows[1:]
	}
	// Each end is a row's start, clicks and partial.
	for name, c := range map[string]struct {
		export      Query
		rows        int
		first, last string
	}{
		"days":             {Query{}, 30, "2026-05-03T00:00:00Z 24 false", "2026-06-01T00:00:00Z 12 true"},
		"days in Auckland": {Query{TimeZone: "Pacific/Auckland"}, 30, "2026-05-04T00:00:00+12:00 24 false", "2026-06-02T00:00:00+12:00 0 true"},
		"hours":            {Query{By: "hour", TimeZone: "Asia/Kathmandu"}, 29*24 + 18, "2026-05-03T00:00:00+05:45 1 false", "2026-06-01T17:00:00+05:45 0 true"},
		"weeks":            {Query{By: "week", TimeZone: "America/New_York"}, 6, "2026-04-27T00:00:00-04:00 168 false", "2026-06-01T00:00:00-04:00 8 true"},
		"months":           {Query{By: "month", TimeZone: "Europe/Paris"}, 2, "2026-05-01T00:00:00+02:00 744 false", "2026-06-01T00:00:00+02:00 14 true"},
		"up to a midnight, from the day on which clocks go forward": {
			Query{TimeZone: "Europe/Paris", To: at("2026-04-28T00:00:00+02:00")}, 30, "2026-03-29T00:00:00+01:00 23 false", "2026-04-27T00:00:00+02:00 24 false",
		},
		"up to a time of day": {Query{To: at("2026-05-30T06:00:00Z")}, 30, "2026-05-01T00:00:00Z 24 false", "2026-05-30T00:00:00Z 6 true"},
		"a range that cuts months": {
			Query{By: "month", From: at("2026-03-31T00:00:00Z"), To: at("2026-05-03T00:00:00Z")}, 3, "2026-03-01T00:00:00Z 24 true", "2026-05-01T00:00:00Z 48 true",
		},
		"up to tonight": {Query{From: at("2026-05-31T00:00:00Z"), To: at("2026-06-02T00:00:00Z")}, 2, "2026-05-31T00:00:00Z 24 false", "2026-06-01T00:00:00Z 12 true"},
	} {
		got := rows(c.export)
		require.Len(t, got, c.rows, name)
		for want, row := range map[string][]string{c.first: got[0], c.last: got[len(got)-1]} {
			assert.Equal(t, want, row[0]+" "+row[1]+" "+row[3], name)
		}
		for _, row := range got[1 : len(got)-1] {
			assert.Equal(t, "false", row[3], name)
		}
	}

	days := strconv.Itoa(29*24 + 12)
	assert.Equal(t, days, rows(Query{By: "country"})[0][1], "countries add up to the days")
	assert.Equal(t, days, rows(Query{By: "link"})[0][4], "links add up to the days")
}
