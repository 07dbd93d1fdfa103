package transfer

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

func (s *site) exportLinks(caller auth.Caller, format Format) string {
	return s.written(func(w io.Writer) error { return s.ExportLinks(s.t.Context(), caller, w, LinkExport{Format: format}) })
}

// click counts a click on the link at each of the times, all by one visitor. A site takes one call.
func (s *site) click(id link.ID, times ...time.Time) {
	require.NoError(s.t, mongodb.Migrate(s.t.Context(), s.db, click.Schema, ledger.Schema))
	var clicks click.Packer
	for _, at := range times {
		clicks.Add(&click.Click{Workspace: s.caller.Workspace, Link: id, At: at.UnixMilli(), Visitor: 1 << 40})
	}
	require.NoError(s.t, s.inbox.Store(s.t.Context(), spool.BatchID{1}, &clicks))
	require.NoError(s.t, s.ledger.Fold(s.t.Context()))
}

func TestExports(t *testing.T) {
	t.Parallel()
	from, ctx := newSite(t), t.Context()
	require.NoError(t, mongodb.Migrate(ctx, from.db, click.Schema, ledger.Schema))
	now := from.clock.Now()
	rich := from.create(from.caller, "first", link.Input{
		URL: "https://example.com/?a=1&b=2", Title: " =1+1", Tags: []string{"a,b", "c|d"}, ExternalID: "NULL",
		Metadata: json.RawMessage(`{"n":12345678901234567890,"h":"<&>"}`), Redirect: 307, MaxClicks: new(2),
		StartsAt: new(now.Add(-time.Hour)), ExpiresAt: link.Set(now.Add(time.Hour)), FallbackURL: new("https://example.com/over"), FallbackWhenBroken: true,
		Rules:    []routing.Rule{{Countries: []string{"GB"}, URL: "https://example.com/gb"}},
		Variants: []routing.Variant{{URL: "https://example.com/a", Weight: 1}, {URL: "https://example.com/b", Weight: 3}},
		UTM:      routing.UTM{Source: "mail"}, DeepLinks: routing.DeepLinks{IOS: "app://open"}, ForwardQuery: true,
		Password: new("open sesame"), Card: link.Card{Title: "Card", ImageURL: "https://example.com/card.png"},
	})
	rich, err := from.links.Update(ctx, from.caller, rich.ID, link.Edit{Alias: link.Set("rich")})
	require.NoError(t, err)
	_, _, err = from.links.Spend(ctx, rich.ID, rich.Revision)
	require.NoError(t, err)
	from.imported("code,url,title,clicks,disabled\nplain,https://example.com/,=1+1,7,true\n", Settings{})
	from.create(newCaller(), "foreign", link.Input{URL: "https://example.com/"})
	var clicks click.Packer
	for i, country := range []string{"GB", "GB", "FR"} {
		clicks.Add(&click.Click{
			Workspace: from.caller.Workspace, Link: from.link("plain").ID, At: now.Add(time.Duration(i-3) * time.Hour).UnixMilli(),
			Visitor: uint64(i+1) << 40, Traits: click.Traits{click.Country: country},
		})
	}
	require.NoError(t, from.inbox.Store(ctx, spool.BatchID{1}, &clicks))
	require.NoError(t, from.ledger.Fold(ctx))

	t.Run("JSON Lines lose nothing", func(t *testing.T) {
		to := newSite(t)
		done := to.imported(from.exportLinks(from.caller, JSONLines), Settings{})
		assert.Equal(t, Counts{Created: 2}, done.Counts)
		assert.Equal(t, []string{"2 CREATED"}, to.problems(done.ID), "that it is disabled")
		assert.Empty(t, done.Remarks)
		for code, total := range map[string]int64{"rich": 0, "plain": 10} {
			want, got := from.link(code), to.link(code)
			want.ID, want.Workspace, want.Revision, want.Mark, want.ImportedClicks = got.ID, got.Workspace, got.Revision, got.Mark, total
			assert.Equal(t, want, got)
		}
		assert.Equal(t, 1, to.link("first").Spent)

		forged := `{"url":"https://example.com/","code":"forged","importedClicks":0,"passwordHash":"guess"}`
		costly := strings.Replace(forged, "guess", strings.Replace(rich.Campaign.PasswordHash, "m=8,", "m=1048576,", 1), 1)
		assert.Equal(t, []string{"1 FAILED INVALID", "2 FAILED INVALID"}, to.problems(to.imported(forged+"\n"+costly, Settings{}).ID))
	})

	t.Run("nor when every column is mapped, as the dashboard does", func(t *testing.T) {
		to, file := newSite(t), strings.ReplaceAll(from.exportLinks(from.caller, JSONLines), "hop.example", "former.example")
		uploaded := to.upload(file)
		done := to.finish(to.start(uploaded.ID, Settings{Mapping: uploaded.Preview.Mapping}))
		assert.Equal(t, []string{"2 CREATED"}, to.problems(done.ID))
		assert.Empty(t, done.Remarks)
		assert.Equal(t, rich.Title, to.link("rich").Title)
	})

	t.Run("CSV says what it leaves behind", func(t *testing.T) {
		to := newSite(t)
		done := to.imported(from.exportLinks(from.caller, CSV), Settings{})
		assert.Contains(t, to.result(done.ID, "hoplineMessage")[0], "rules, variants, deepLinks, utm, card, fallbackWhenBroken")
		assert.True(t, to.link("rich").Plan().ForwardQuery)
		assert.Empty(t, done.Remarks)

		done = to.imported("url,code,importedClicks\nhttps://example.com/,released,0\n", Settings{})
		assert.Contains(t, done.Remarks[0], "no rules", "a file without the column that names them")
	})

	t.Run("an export changes nothing where it came from", func(t *testing.T) {
		assert.Equal(t, Counts{Unchanged: 2}, from.imported(from.exportLinks(from.caller, JSONLines), Settings{OnConflict: Update}).Counts)
	})

	t.Run("CSV has no formula, and a protected link arrives disabled", func(t *testing.T) {
		file, to := from.exportLinks(from.caller, CSV), newSite(t)
		assert.Contains(t, file, ",'=1+1,")
		assert.NotContains(t, file, "argon2")
		to.imported(file, Settings{})
		assert.Equal(t, "=1+1", to.link("plain").Title)
		assert.Equal(t, rich.Tags, to.link("first").Tags)
		assert.True(t, to.link("rich").Disabled)
		assert.Equal(t, 1, to.link("rich").Spent)

		to.imported("code,url,clicks,maxClicks,spentClicks,status\nonce,https://example.com/,,1,,USED_UP\nlate,https://example.com/,100,50,0,ACTIVE\nlowered,https://example.com/,,4,5,USED_UP\n", Settings{})
		assert.Equal(t, link.UsedUp, to.link("once").Status(now))
		assert.Equal(t, link.Active, to.link("late").Status(now), "it was capped after its clicks")
		assert.Equal(t, 5, to.link("lowered").Spent)
	})

	t.Run("a reader gets neither hashes nor clicks", func(t *testing.T) {
		file := from.exportLinks(from.with(auth.ReadLinks), JSONLines)
		assert.NotContains(t, file, "passwordHash")
		assert.Equal(t, 2, strings.Count(file, `"clicks":null,"importedClicks":null`))

		to := newSite(t)
		id := to.imported(file, Settings{}).ID
		assert.True(t, to.link("rich").Disabled)
		assert.Contains(t, to.written(func(w io.Writer) error { return to.WriteProblems(ctx, to.caller, id, w) }), "had a password")
	})

	t.Run("clicks", func(t *testing.T) {
		file := from.written(func(w io.Writer) error {
			return from.ExportClicks(ctx, from.caller, w, ClickExport{From: now.Add(-2 * time.Hour), To: now.Add(-time.Hour)})
		})
		lines := strings.Split(strings.TrimSpace(file), "\n")
		require.Len(t, lines, 2)
		assert.Regexp(t, `^2026-06-01T10:00:00Z,.*,https://hop.example/plain,plain,,false,.*,GB,`, lines[1])
	})

	t.Run("statistics", func(t *testing.T) {
		for by, want := range map[string]string{
			"day": "\n2026-06-01T00:00:00+01:00,3,3,true\n", "country": "name,clicks,share\nGB,2,", "link": ",https://hop.example/plain,https://example.com/,,3,0,3\n",
		} {
			assert.Contains(t, from.written(func(w io.Writer) error {
				return from.ExportStats(ctx, from.caller, w, StatsExport{By: by, TimeZone: "Europe/London"})
			}), want)
		}
	})

	t.Run("a refusal writes nothing", func(t *testing.T) {
		var out bytes.Buffer
		refused(t, from.ExportLinks(ctx, from.caller, &out, LinkExport{Format: "xml"}), fault.BadRequest, "format")
		refused(t, from.ExportLinks(ctx, from.caller, &out, LinkExport{Filter: link.Filter{Status: "LOST"}}), fault.BadRequest, "filter")
		refused(t, from.ExportClicks(ctx, from.with(auth.ReadLinks), &out, ClickExport{}), fault.Forbidden, "")
		refused(t, from.ExportStats(ctx, from.caller, &out, StatsExport{By: "year"}), fault.BadRequest, "by")
		refused(t, from.ExportClicks(ctx, from.caller, &out, ClickExport{TimeZone: "Paris"}), fault.BadRequest, "timeZone")
		refused(t, from.ExportStats(ctx, newCaller(), &out, StatsExport{Link: &rich.ID}), fault.NotFound, "linkId")
		assert.Empty(t, out.String())
	})
}

func TestAnExportRefusesATagThatNoLinkHas(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	s.create(s.caller, "menu", link.Input{URL: "https://example.com/", Tags: []string{"Café"}})
	s.create(newCaller(), "theirs", link.Input{URL: "https://example.com/", Tags: []string{"foreign"}})
	removed := s.create(s.caller, "untagged", link.Input{URL: "https://example.com/", Tags: []string{"removed"}})
	trashed := s.create(s.caller, "trashed", link.Input{URL: "https://example.com/", Tags: []string{"trashed"}})
	s.click(removed.ID, s.clock.Now().Add(-time.Hour))
	_, err := s.links.RemoveTag(ctx, s.caller, "removed")
	require.NoError(t, err)
	require.NoError(t, s.links.Delete(ctx, s.caller, trashed.ID))

	analyst := s.with(auth.ReadStats)
	for name, export := range map[string]func(w io.Writer, tag string) error{
		"links": func(w io.Writer, tag string) error {
			return s.ExportLinks(ctx, s.caller, w, LinkExport{Filter: link.Filter{Tag: tag}})
		},
		"clicks": func(w io.Writer, tag string) error { return s.ExportClicks(ctx, analyst, w, ClickExport{Tag: tag}) },
		"by day": func(w io.Writer, tag string) error { return s.ExportStats(ctx, analyst, w, StatsExport{Tag: tag}) },
		"by city": func(w io.Writer, tag string) error {
			return s.ExportStats(ctx, analyst, w, StatsExport{Tag: tag, By: "city"})
		},
		"by link": func(w io.Writer, tag string) error {
			return s.ExportStats(ctx, s.caller, w, StatsExport{Tag: tag, By: "link"})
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
	refused(t, s.ExportLinks(ctx, analyst, io.Discard, LinkExport{Filter: link.Filter{Tag: "lost"}}), fault.Forbidden, "")
	refused(t, s.ExportClicks(ctx, s.with(auth.CreateLinks), io.Discard, ClickExport{Tag: "lost"}), fault.Forbidden, "")
}

func TestARowOfStatisticsIsAWholePeriodOrMarkedPartial(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// One click in each hour, at five past, up to noon UTC on Monday 1 June.
	var times []time.Time
	for hours := range 100 * 24 {
		times = append(times, s.clock.Now().Add(5*time.Minute-time.Duration(hours+1)*time.Hour))
	}
	s.click(s.create(s.caller, "busy", link.Input{URL: "https://example.com/"}).ID, times...)
	s.clock.Advance(10 * time.Minute)
	at := func(text string) time.Time {
		parsed, err := time.Parse(time.RFC3339, text)
		require.NoError(t, err)
		return parsed
	}
	rows := func(q StatsExport) [][]string {
		rows, err := csv.NewReader(strings.NewReader(s.written(func(w io.Writer) error { return s.ExportStats(t.Context(), s.caller, w, q) }))).ReadAll()
		require.NoError(t, err)
		return rows[1:]
	}
	// Each end is a row's start, clicks and partial.
	for name, c := range map[string]struct {
		export      StatsExport
		rows        int
		first, last string
	}{
		"days":             {StatsExport{}, 30, "2026-05-03T00:00:00Z 24 false", "2026-06-01T00:00:00Z 12 true"},
		"days in Auckland": {StatsExport{TimeZone: "Pacific/Auckland"}, 30, "2026-05-04T00:00:00+12:00 24 false", "2026-06-02T00:00:00+12:00 0 true"},
		"hours":            {StatsExport{By: "hour", TimeZone: "Asia/Kathmandu"}, 29*24 + 18, "2026-05-03T00:00:00+05:45 1 false", "2026-06-01T17:00:00+05:45 0 true"},
		"weeks":            {StatsExport{By: "week", TimeZone: "America/New_York"}, 6, "2026-04-27T00:00:00-04:00 168 false", "2026-06-01T00:00:00-04:00 8 true"},
		"months":           {StatsExport{By: "month", TimeZone: "Europe/Paris"}, 2, "2026-05-01T00:00:00+02:00 744 false", "2026-06-01T00:00:00+02:00 14 true"},
		"up to a midnight, from the day on which clocks go forward": {
			StatsExport{TimeZone: "Europe/Paris", To: at("2026-04-28T00:00:00+02:00")}, 30, "2026-03-29T00:00:00+01:00 23 false", "2026-04-27T00:00:00+02:00 24 false",
		},
		"up to a time of day": {StatsExport{To: at("2026-05-30T06:00:00Z")}, 30, "2026-05-01T00:00:00Z 24 false", "2026-05-30T00:00:00Z 6 true"},
		"a range that cuts months": {
			StatsExport{By: "month", From: at("2026-03-31T00:00:00Z"), To: at("2026-05-03T00:00:00Z")}, 3, "2026-03-01T00:00:00Z 24 true", "2026-05-01T00:00:00Z 48 true",
		},
		"up to tonight": {StatsExport{From: at("2026-05-31T00:00:00Z"), To: at("2026-06-02T00:00:00Z")}, 2, "2026-05-31T00:00:00Z 24 false", "2026-06-01T00:00:00Z 12 true"},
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
	assert.Equal(t, days, rows(StatsExport{By: "country"})[0][1], "countries add up to the days")
	assert.Equal(t, days, rows(StatsExport{By: "link"})[0][4], "links add up to the days")
}
