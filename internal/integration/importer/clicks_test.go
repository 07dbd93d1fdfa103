package importer

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/text/encoding/unicode"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/integration/exporter"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

const oneDay = 24 * time.Hour

func TestClicksOfEachFormatCountOnce(t *testing.T) {
	t.Parallel()
	files := []string{"yourls-log.csv", "shlink-visits.csv", "shlink-visits.json"}
	for _, first := range files {
		t.Run(first, func(t *testing.T) {
			s := newClickSite(t)
			s.withLinks(10, "docs")
			uploaded := s.upload(sample(t, first))
			assert.Equal(t, Clicks, uploaded.Kind)
			assert.Equal(t, Counts{Created: 4}, s.finish(s.start(uploaded.ID, Settings{DryRun: true})).Counts)
			assert.Zero(t, s.clicks())
			assert.Equal(t, Counts{Created: 4}, s.finish(s.start(uploaded.ID, Settings{})).Counts)
			assert.Empty(t, s.problems(uploaded.ID))
			assert.Equal(t, slices.Repeat([]string{"https://hop.example/docs"}, 4), s.result(uploaded.ID, "hoplineUrl"))

			for _, again := range files {
				assert.Equal(t, Counts{Unchanged: 4}, s.imported(sample(t, again), Settings{}).Counts, again)
			}
			r := s.report(stats.Filter{})
			assert.Equal(t, []int64{3, 1, 2, 1}, []int64{r.Clicks, r.BotClicks, r.UniqueVisitors, r.ClickedLinks})
			assert.Equal(t, map[string]int64{"GB": 3}, s.breakdown(click.Country))
			assert.Equal(t, map[string]int64{"Chrome": 3}, s.breakdown(click.Browser))
			assert.Equal(t, map[string]int64{"search": 1, "direct": 2}, s.breakdown(click.Channel))
			assert.EqualValues(t, 1, s.report(stats.Filter{Referrer: "google.com"}).Clicks)
			if strings.HasPrefix(first, "shlink") {
				assert.EqualValues(t, 2, s.breakdown(click.City)["London, GB"])
				assert.EqualValues(t, 1, s.breakdown(click.UTMSource)["news"])
			}

			assert.EqualValues(t, 3, s.allTime("docs").Clicks, "though they are older than the link is here")

			assert.EqualValues(t, 6, s.link("docs").ImportedClicks, "the other product's total had the bot too")
			s.withLinks(12, "docs")
			assert.EqualValues(t, 8, s.link("docs").ImportedClicks)
			s.withLinks(2, "docs")
			assert.Zero(t, s.link("docs").ImportedClicks)
			assert.Zero(t, s.link("docs").Spent)
		})
	}
}

func TestHoplinesOwnClicksArriveWhole(t *testing.T) {
	t.Parallel()
	from := newClickSite(t)
	from.withLinks(5, "docs")
	_, err := from.links.Update(t.Context(), from.caller, from.link("docs").ID, link.Edit{Alias: link.Set("manual")})
	require.NoError(t, err)
	full := click.Click{At: from.now().UnixMilli() - 1234, Alias: "manual"}
	for d := range click.Dimensions {
		full.Traits[d] = "=" + d.Describe().Name
	}
	full.Traits[click.Source], full.Traits[click.Referrer] = click.Scanned, "192.0.2.1"
	for _, c := range []click.Click{full, full, {At: full.At + 1}, {At: full.At + 2, Bot: true, Traits: click.Traits{click.Referrer: "(direct)"}}} {
		from.click("docs", c)
	}

	for _, format := range []exporter.Format{exporter.CSV, exporter.JSONLines} {
		file := from.exportClicks(format)
		assert.Equal(t, Counts{Unchanged: 4}, from.imported(file, Settings{}).Counts)

		to := newClickSite(t)
		to.imported("codes,url,clicks\ndocs|manual,https://example.com/,8\n", Settings{})
		done := to.imported(file, Settings{})
		assert.Equal(t, Counts{Created: 4}, done.Counts)
		assert.Empty(t, done.Remarks)
		assert.Equal(t, file, to.exportClicks(format))
		assert.EqualValues(t, 5, to.link("docs").ImportedClicks, "Hopline's total had no bot")
	}
	assert.EqualValues(t, 5, from.link("docs").ImportedClicks)
}

func TestAllTimeReachesBackToAnImportedClickThatExplainsNoTotal(t *testing.T) {
	t.Parallel()
	from, to := newClickSite(t), newClickSite(t)
	from.withLinks(0, "docs")
	to.withLinks(0, "docs")
	from.click("docs", click.Click{At: from.now().Add(-oneDay).UnixMilli(), Bot: true})
	require.Equal(t, Counts{Created: 1}, to.imported(from.exportClicks(exporter.JSONLines), Settings{}).Counts)
	assert.EqualValues(t, 1, to.allTime("docs").BotClicks)
}

func TestAClicksCodeIsOnlyText(t *testing.T) {
	t.Parallel()
	s := newClickSite(t)
	s.withLinks(0, "docs")
	marked := link.Key("", "docs").AnyCase().Code()
	assert.Equal(t, Counts{Skipped: 1}, s.imported(visits(marked, s.now().Add(-oneDay)), Settings{}).Counts)
}

func TestClicksAreAddedOnce(t *testing.T) {
	t.Parallel()
	s, ctx := newClickSite(t), t.Context()

	s.step("from a longer file, with equal rows in many batches", func(t *testing.T, s *site) {
		s.withLinks(0, "equal")
		assert.Equal(t, Counts{Created: 11}, s.imported(visits("equal", s.before(11, 0, oneDay)...), Settings{}).Counts)
		longer := visits("equal", s.before(19, 0, oneDay)...)
		assert.Equal(t, Counts{Created: 8, Unchanged: 11}, s.imported(longer, Settings{DryRun: true}).Counts)
		assert.Equal(t, Counts{Created: 8, Unchanged: 11}, s.imported(longer, Settings{}).Counts)
		assert.EqualValues(t, 19, s.clicks())
	})

	s.step("by a worker that dies before it has saved a batch's outcomes", func(t *testing.T, s *site) {
		s.withLinks(30, "killed")
		s.imported(visits("killed", s.before(10, 0, oneDay)...), Settings{})
		id := s.start(s.upload(visits("killed", s.before(22, 0, oneDay)...)).ID, Settings{})
		batches := 0
		s.onRecheck(func() error {
			if batches++; batches == 3 {
				return errStopped
			}
			return nil
		})
		claimed, err := s.claim(ctx, "")
		require.NoError(t, err)
		require.ErrorIs(t, s.run(ctx, claimed), errStopped)
		require.NoError(t, s.set(ctx, id, bson.M{"counts": Counts{Unchanged: 8}}))
		s.clock.Advance(claimTTL)
		assert.Equal(t, Counts{Created: 12, Unchanged: 10}, s.finish(id).Counts)
		assert.EqualValues(t, 22, s.clicks())
		assert.EqualValues(t, 8, s.link("killed").ImportedClicks)
	})

	s.step("by two imports at once", func(t *testing.T, s *site) {
		s.withLinks(0, "one", "two")
		times := s.before(10, time.Hour, oneDay)
		var workers sync.WaitGroup
		var runs []*storedImport
		for _, file := range []string{visits("one", times...) + visits("two", times...), visits("two", times...) + visits("one", times...)} {
			s.start(s.upload(file).ID, Settings{})
			claimed, err := s.claim(ctx, "")
			require.NoError(t, err)
			runs = append(runs, claimed)
		}
		for _, run := range runs {
			workers.Go(func() { s.runClaimed(ctx, run) })
		}
		workers.Wait()
		assert.EqualValues(t, 20, runs[0].Counts.Created+runs[1].Counts.Created)
		assert.EqualValues(t, 20, s.clicks())
	})

	s.step("after they have been summarised, merged and expired", func(t *testing.T, s *site) {
		s.withLinks(0, "old")
		s.click("old", click.Click{At: s.now().UnixMilli()})
		feed, err := s.analytics().Feed(ctx, s.caller, stats.FeedQuery{First: 10})
		require.NoError(t, err)
		file := visits("old", s.before(20, 50*oneDay, oneDay)...) + visits("old", s.before(3, time.Second, 900*oneDay+time.Minute)...)
		done := s.imported(file, Settings{})
		assert.Equal(t, []string{oldClicksRemark}, done.Remarks)
		s.maintain()
		assert.Equal(t, map[string]int64{"FR": 23, click.Unknown: 1}, s.breakdown(click.Country))

		more := file + visits("old", s.before(1, 0, 900*oneDay+time.Hour+time.Minute)...) + visits("old", s.before(1, 0, 1200*oneDay)...)
		assert.Equal(t, Counts{Created: 2, Unchanged: 23}, s.imported(more, Settings{}).Counts)
		assert.Equal(t, Counts{Unchanged: 25}, s.imported(more, Settings{}).Counts)
		s.maintain()
		assert.Equal(t, Counts{Unchanged: 25}, s.imported(more, Settings{}).Counts)
		assert.EqualValues(t, 26, s.clicks())

		s.click("old", click.Click{At: s.now().UnixMilli()})
		feed, err = s.analytics().Feed(ctx, s.caller, stats.FeedQuery{First: 10, After: feed.EndCursor})
		require.NoError(t, err, "a partner's cursor outlives the imported clicks that follow it")
		assert.Len(t, feed.Entries, 1, "and gets none of those that are left")
	})

	s.step("when a referrer is a bare address, whose pseudonym changes", func(t *testing.T, s *site) {
		s.withLinks(0, "bare")
		const log = "click_time,shorturl,referrer,ip_address\n2026-05-01 10:00:00,bare,192.0.2.1:80,203.0.113.7\n"
		assert.Equal(t, Counts{Created: 1}, s.imported(log, Settings{}).Counts)
		assert.Equal(t, Counts{Unchanged: 1}, s.imported(log, Settings{}).Counts)
	})

	s.step("when their link moves before old ones have expired", func(t *testing.T, s *site) {
		s.withLinks(0, "moving", "staying")
		s.imported(visits("staying", s.before(2, oneDay, 500*oneDay)...), Settings{})
		s.maintain()
		file := visits("moving", s.before(12, 100*oneDay, oneDay)...)
		s.imported(file, Settings{})
		old, target := s.caller, newCaller()
		_, err := s.links.Rewrite(ctx, []link.ID{s.link("moving").ID}, store.RewriteOptions{Caller: old, Alter: func(d *store.Document, now time.Time) error {
			d.Move(target.Workspace, now)
			return nil
		}})
		require.NoError(t, errors.Join(err, s.ledger.MoveClicks(ctx)))
		assert.Equal(t, Counts{Skipped: 12}, s.imported(file, Settings{}).Counts)
		s.maintain()
		assert.EqualValues(t, 2, s.clicks())
		s.caller = target
		assert.Equal(t, Counts{Unchanged: 12}, s.imported(file, Settings{}).Counts)
		assert.EqualValues(t, 12, s.clicks())
	})
}

func TestYearsOfClicksAreSummarisedOutsideTheFold(t *testing.T) {
	t.Parallel()
	s, ctx := newClickSite(t), t.Context()
	s.batchRows, s.batchClicks, s.ledger.Sizes.Chunk, s.ledger.Sizes.Block, s.ledger.Retention = 500, 1000, 300, 1000, 0
	s.withLinks(0, "docs")
	times := s.before(1300, 50*time.Minute, oneDay)
	slices.Reverse(times)
	s.imported(visits("docs", times...), Settings{})
	s.click("docs", click.Click{At: s.now().UnixMilli()})
	summarised := func() int64 {
		heads, err := s.ledger.Heads(ctx, []ledger.Stream{ledger.OfWorkspace(s.caller.Workspace)})
		require.NoError(t, err)
		return heads[ledger.OfWorkspace(s.caller.Workspace)].Summarised
	}
	assert.Zero(t, summarised())
	assert.EqualValues(t, 1301, s.clicks())
	s.maintain()
	assert.EqualValues(t, 1300, summarised())
	assert.EqualValues(t, 1301, s.clicks())
	for range 8 {
		s.click("docs", click.Click{At: s.now().UnixMilli()})
	}
	assert.Greater(t, summarised(), int64(1300), "the fold has the stream back")
}

func TestRowsOfClicksThatAreLeftOut(t *testing.T) {
	t.Parallel()
	s := newClickSite(t)
	s.withLinks(0, "docs", "trashed")
	require.NoError(t, s.links.Delete(t.Context(), s.caller, s.link("trashed").ID, nil))
	s.create(newCaller(), "docs/foreign", link.Input{Settings: link.Settings{URL: "https://example.com/"}})
	done := s.imported(`Date,Potential bot,User agent,Referer,Country,Visited URL,Type
2026-05-01T10:00:00Z,Potential bot,curl/8,,Türkiye,https://s.test/DOCS,valid_short_url
2026-05-01T10:00:01Z,,,,Atlantis,https://s.test/shlink/docs,imported
2026-05-01T10:00:00Z,,,,,https://s.test/trashed,
2026-05-01T10:00:00Z,,,,,https://s.test/docs/foreign,
2026-05-01T10:00:00Z,,,,,https://s.test/docs,regular_404
2026-05-01T10:00:00Z,,,,,Unknown,
2026-06-01T13:00:00Z,,,,,https://s.test/docs,
1970-01-01T00:00:01Z,,,,,https://s.test/docs,
yesterday,perhaps,,,,https://s.test/docs,
2026-05-01T10:00:00Z,,
`, Settings{})
	assert.Equal(t, Counts{Created: 2, Skipped: 3, Failed: 5}, done.Counts)
	assert.Equal(t, []string{
		"3 CREATED", "4 SKIPPED NOT_FOUND", "5 SKIPPED NOT_FOUND", "6 SKIPPED",
		"7 FAILED INVALID", "8 FAILED INVALID", "9 FAILED INVALID", "10 FAILED INVALID", "10 FAILED INVALID", "11 FAILED INVALID",
	}, s.problems(done.ID))
	assert.Contains(t, done.Remarks[0], "has not verified s.test")

	id := s.upload(visits("docs", s.before(3, 0, oneDay)...)).ID
	for field, settings := range map[string]Settings{"tags": {Tags: []string{"old"}}, "mapping": {Mapping: []Assignment{{Field: "referrer"}}}} {
		_, err := s.Start(t.Context(), s.caller, id, settings)
		refused(t, err, fault.Invalid, field)
	}
	s.maxClicks = 2
	_, err := s.Start(t.Context(), s.caller, id, Settings{})
	refused(t, err, fault.LimitExceeded, "file")
}

func TestImportingClicksNeedsMoreScopes(t *testing.T) {
	t.Parallel()
	s, ctx := newClickSite(t), t.Context()
	s.withLinks(0, "docs")
	file := visits("docs", s.before(10, time.Hour, oneDay)...)
	id := s.upload(file).ID
	creator, reader := s.with(auth.CreateLinks, auth.ReadLinks, auth.ChangeLinks), s.with(auth.CreateLinks, auth.ReadLinks, auth.ReadStats)
	for _, caller := range []auth.Caller{creator, reader} {
		_, err := s.Upload(ctx, caller, "visits.jsonl", "", strings.NewReader(file))
		assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	}
	_, err := s.Start(ctx, reader, id, Settings{})
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	_, err = s.Get(ctx, creator, id)
	assert.Equal(t, fault.NotFound, fault.CodeOf(err), "its preview shows clicks")
	page, err := s.List(ctx, creator, paging.Request{First: 10})
	require.NoError(t, err)
	assert.Len(t, page.Items, 1)

	checks := 0
	s.opts.Recheck = func(_ context.Context, _ auth.WorkspaceID, _ string, _ time.Time, scopes ...auth.Scope) error {
		if checks++; checks > 1 && slices.Contains(scopes, auth.ChangeLinks) {
			return reader.Require(auth.ChangeLinks)
		}
		return nil
	}
	assert.Equal(t, Failed, s.finish(s.start(id, Settings{})).Status)
	assert.EqualValues(t, s.batchClicks, s.clicks())
}

func TestNoVisitorsAddressIsStored(t *testing.T) {
	t.Parallel()
	s, log := newClickSite(t), sample(t, "yourls-log.csv")
	s.withLinks(0, "docs")
	const (
		header = `[{"type":"header","version":"5.2.1"},{"type":"table","name":"yourls","data":[`
		row    = `{"click_id":"9","click_time":"2026-05-09 10:00:00","shorturl":"docs","referrer":"http:\/\/192.0.2.1\/","user_agent":"Firefox/99","ip_address":"203.0.113.7","country_code":"US"}`
		urlRow = `{"keyword":"router","url":"https://example.com/?ip=192.0.2.99","title":"","timestamp":"2026-05-01 10:00:00","ip":"","clicks":"3"},` + "\n"
	)
	long := strings.Repeat(log, 300)
	for name, test := range map[string]struct {
		file string
		kind Kind
	}{
		"across blocks":     {long, Clicks},
		"a broken row":      {"click_id,click_time,shorturl,referrer,user_agent,ip_address,country_code\n" + log + `5,"cut, 203.0.113.7:443`, Clicks},
		"another encoding":  {strings.Replace(log, "direct", "caf\xe9", 1), Clicks},
		"tabs":              {strings.ReplaceAll(log, `","`, "\"\t\""), Clicks},
		"unquoted tabs":     {strings.ReplaceAll(strings.ReplaceAll(log, `","`, "\t"), `"`, ""), Clicks},
		"a bad first row":   {strings.Replace(log, `"1","2026-05-03 10:00:00"`, `"#N/A",""`, 1), Clicks},
		"JSON":              {header + row + "]}]", Clicks},
		"after many links":  {header + strings.Repeat(urlRow, 1000) + row + "]}]", Links},
		"beside some links": {header + urlRow + row + "]}]", Links},
	} {
		assert.Equal(t, test.kind, s.upload(test.file).Kind, name)
	}
	assert.Equal(t, Counts{Created: 1}, s.imported(header+row+"]}]", Settings{}).Counts)
	assert.Contains(t, s.exportClicks(exporter.CSV), ",192.0.2.1,", "a referrer is no visitor")
	stored := s.stored()
	for _, address := range []string{"203.0.113", "2001:db8", "198.51.100"} {
		assert.NotContains(t, stored, address)
	}
	assert.Contains(t, stored, "?ip=192.0.2.99", "a destination stays as it is")

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
	require.NoError(t, err)
	_, err = s.Upload(t.Context(), s.caller, "log.txt", "", strings.NewReader(wide))
	assert.ErrorContains(t, err, "IP addresses")
}

func TestAWorkbookWithAddressesIsNeverStoredReadably(t *testing.T) {
	t.Parallel()
	s, ctx := newClickSite(t), t.Context()
	writes, err := s.db.Watch(ctx, bson.A{})
	require.NoError(t, err)
	defer writes.Close(ctx)
	book := workbook(t, textCells("click_time", "shorturl", "referrer", "ip_address"), textCells("2026-05-09 10:00:00", "docs", "direct", "203.0.113.7"))
	_, err = s.Upload(ctx, s.caller, "log.xlsx", "", strings.NewReader(book))
	require.ErrorContains(t, err, "IP addresses")

	// MongoDB's log keeps a write long after its document is deleted.
	var written strings.Builder
	for writes.Next(ctx) && writes.Current.Lookup("operationType").StringValue() != "delete" {
		written.Write(writes.Current)
	}
	require.NoError(t, writes.Err())
	require.Contains(t, written.String(), chunksName)
	for _, secret := range []string{book[:64], "203.0.113", "\x05key\x00"} {
		assert.NotContains(t, written.String(), secret)
	}
}

func TestAWorkbookIsRefusedForALogOnAnotherSheet(t *testing.T) {
	t.Parallel()
	s, links := newClickSite(t), []string{textCells("url"), textCells("https://example.com/")}
	log := []string{textCells("click_time", "shorturl", "ip_address"), textCells("2026-05-09 10:00:00", "docs", "203.0.113.7")}
	for _, state := range []string{"visible", "hidden"} {
		for _, other := range [][]string{log, log[1:]} {
			_, err := s.Upload(t.Context(), s.caller, "yourls.xlsx", "", strings.NewReader(workbookBeside(t, state, other, links...)))
			assert.ErrorContains(t, err, `The sheet "Other" has IP addresses`, state)
		}
	}
	notes := []string{textCells("Notes"), textCells("Version"), textCells("1.2.3.4")}
	for _, other := range [][]string{notes, {"<c><broken"}} {
		assert.Equal(t, Links, s.upload(workbookBeside(t, "hidden", other, links...)).Kind)
	}
}

func TestAWorkbookOfSeveralChunksIsReadWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	rows := []string{textCells("url", "noise")}
	for i := range 100 {
		noise := make([]byte, chunkSize/80)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise)
		rows = append(rows, textCells(fmt.Sprint("https://example.com/", i), hex.EncodeToString(noise)))
	}
	done := s.imported(workbook(t, rows...), Settings{})
	require.Greater(t, done.Size, int64(chunkSize))
	assert.Equal(t, Counts{Created: 100}, done.Counts)
}

func TestAWholeDatabaseOfYOURLSGivesItsLinks(t *testing.T) {
	t.Parallel()
	s := newClickSite(t)
	s.batchRows = link.MaxBulk
	const (
		row     = `{"click_id":"9","click_time":"2026-05-09 10:00:00","shorturl":"router","referrer":"direct","user_agent":"Firefox/99","ip_address":"203.0.113.7","country_code":"US"}`
		links   = `,{"type":"table","name":"yourls_url","data":[{"keyword":"router","url":"https://example.com/?ip=192.0.2.99","title":"","timestamp":"2026-05-01 10:00:00","ip":"","clicks":"3"}]}`
		repeats = chunkSize / len(row)
	)
	log := `[{"type":"header","version":"5.2.1"},{"type":"table","name":"yourls_log","data":[` + strings.Repeat(row+",\n", repeats) + row + "]}"
	assert.Equal(t, Clicks, s.upload(log+"]").Kind)
	done := s.imported(log+links+"]", Settings{})
	require.Equal(t, Links, done.Kind)
	assert.Equal(t, "https://example.com/?ip=192.0.2.99", s.link("router").URL)
	assert.NotContains(t, s.stored(), "203.0.113")
}

func TestAddedClicksCostEdits(t *testing.T) {
	t.Parallel()
	s := newClickSite(t)
	s.withLinks(0, "docs")
	s.batchRows, s.batchClicks = clicksPerEdit, clicksPerEdit
	s.caller.Quota = auth.Quota{Account: "owner", EditsPerHour: 5} // An import may use four.
	first := visits("docs", s.before(3*clicksPerEdit, time.Second, oneDay)...)
	assert.Equal(t, Counts{Created: 300}, s.imported(first, Settings{DryRun: true}).Counts)
	assert.Equal(t, Counts{Created: 300}, s.imported(first, Settings{}).Counts)
	assert.Equal(t, Counts{Unchanged: 300}, s.imported(first, Settings{}).Counts)

	id := s.start(s.upload(visits("docs", s.before(2*clicksPerEdit, time.Second, 2*oneDay)...)).ID, Settings{})
	waiting := s.finish(id)
	assert.Equal(t, Counts{Created: 100}, waiting.Counts)
	require.True(t, waiting.WaitingUntil.After(s.now()))
	s.clock.Set(waiting.WaitingUntil)
	assert.Equal(t, Counts{Created: 200}, s.finish(id).Counts)
	assert.EqualValues(t, 500, s.clicks())
}

func TestALinkThatLeavesDuringAnImportGetsNoClicks(t *testing.T) {
	t.Parallel()
	s, ctx := newClickSite(t), t.Context()
	s.withLinks(0, "docs")
	id, target := s.start(s.upload(visits("docs", s.before(3, time.Hour, oneDay)...)).ID, Settings{}), newCaller()
	move := sync.OnceValue(func() error {
		_, err := s.links.Rewrite(ctx, []link.ID{s.link("docs").ID}, store.RewriteOptions{Caller: s.caller, Alter: func(d *store.Document, now time.Time) error {
			d.Move(target.Workspace, now)
			return nil
		}})
		return errors.Join(err, s.ledger.MoveClicks(ctx))
	})
	s.onRecheck(move)
	s.finish(id)
	s.clock.Advance(claimTTL)
	assert.Equal(t, Counts{Skipped: 3}, s.finish(id).Counts)
	require.NoError(t, s.ledger.MoveClicks(ctx))
	s.caller = target
	assert.Zero(t, s.clicks())
}
