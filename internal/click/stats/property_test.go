package stats_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/oldledger"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

// The clicks' ten days hold the changes of clock in Sydney, Lord Howe (by half an hour),
// Chatham (at a 45-minute offset) and Santiago (at midnight), a new week and a new month.
var (
	firstDay = at("2024-03-30T00:00:00Z")
	lastDay  = firstDay.Add(10 * 24 * time.Hour)
	zones    = []string{
		"UTC", "Europe/London", "Atlantic/Azores", "America/New_York", "America/Santiago", "Asia/Dhaka", "Asia/Kolkata",
		"Asia/Kathmandu", "Australia/Sydney", "Australia/Lord_Howe", "Pacific/Chatham", "Pacific/Kiritimati",
	}
	values = [click.Dimensions][]string{
		{"(direct)", "example.org", "a.b$c", "com.google.android.gm", "", "m.facebook.com", "l.facebook.com"},
		{"desktop", "mobile", "tablet", ""},
		{"Chrome", "Safari", "Instagram"},
		{"iOS", "Android", ""},
		{"GB", "BD", "NP", ""},
		{"London, GB", ""},
		{"a", "Blue", "", ""},
		{"qr", "", ""},
		// These three are only for filters. A click's own follow from the rest of it.
		{"", "Facebook", "example.org", "(unknown)"},
		{"", "email", "qr", "paid", "social"},
		{"", "brand.example"},
		{"newsletter", "봄", ""},
		{"cpc", "Email", "print", "", ""},
		{"spring sale", ""},
		{"shoes", ""},
		{"a", "b", ""},
	}
)

type scenario struct {
	*world
	random      *rand.Rand
	all, tagged []link.ID
	// moving says which links now carry the tag "moving", which comes and goes.
	moving        map[link.ID]bool
	stranger      link.ID
	now           time.Time
	taken         map[int64]bool
	sent          []batch
	pollers       []*poller
	interruptions int
	shop
	// firstRelease is set while the clicks are those that it could record.
	firstRelease bool
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func newScenario(t *testing.T, seed uint64) *scenario {
	s := &scenario{world: newWorld(t, lastDay, tiny), random: rand.New(rand.NewPCG(seed, 0)), now: firstDay, taken: map[int64]bool{}}
	s.moving = map[link.ID]bool{}
	for i := range 7 {
		id := link.Key([]string{"", "brand.example", ""}[i%3], fmt.Sprint("link", i))
		if s.all, s.moving[id] = append(s.all, id), i < 4; i%2 == 0 {
			s.tagged = append(s.tagged, id)
		}
		s.createLinkAt(s.caller, id, s.tagsOf(id)...)
	}
	s.stranger = s.createLink(callerIn("other"), "stranger", "spring")
	s.pollers, s.shop = s.newPollers(), newShop(s.world)
	return s
}

func (s *scenario) newPollers() []*poller {
	return []*poller{
		{links: s.all},
		{query: stats.FeedQuery{Tag: "spring"}, links: s.tagged},
		{query: stats.FeedQuery{Link: &s.all[0]}, links: s.all[:1]},
	}
}

func (s *scenario) tagsOf(id link.ID) (tags []string) {
	if slices.Contains(s.tagged, id) {
		tags = append(tags, "spring")
	}
	if s.moving[id] {
		tags = append(tags, "moving")
	}
	return tags
}

func (s *scenario) retagOne() {
	id, edit := pick(s.random, s.all), link.Edit{}
	s.moving[id] = !s.moving[id]
	edit.Give("tags", s.tagsOf(id))
	_, err := s.links.Update(s.t.Context(), s.caller, id, edit)
	require.NoError(s.t, err)
}

// deliverSome sends a batch from about now, or a late one, and often an old one again.
func (s *scenario) deliverSome(step time.Duration) {
	start := s.now
	if s.random.IntN(4) == 0 {
		start = firstDay.Add(time.Duration(s.random.Int64N(int64(s.now.Sub(firstDay)) + 1)))
	}
	s.now = s.now.Add(step)
	spread := pick(s.random, []time.Duration{3 * time.Minute, time.Hour, step})
	clicks := make([]click.Click, pick(s.random, []int{1, 5, 30, 90}))
	for i := range clicks {
		c := &clicks[i]
		// Times differ, so that a link's first click is one click.
		for c.At == 0 || s.taken[c.At] {
			c.At = start.Add(time.Duration(s.random.Int64N(int64(spread)))).UnixMilli()
		}
		s.taken[c.At] = true
		c.Link = s.all[min(s.random.IntN(7), s.random.IntN(7), s.random.IntN(7))]
		if s.random.IntN(15) == 0 {
			c.Link, c.Workspace = s.stranger, "other"
		}
		c.Visitor, c.Bot = visitor(c.At, s.random.IntN(60)), s.random.IntN(8) == 0
		for d := range (click.EveryDimension &^ click.Derived).All {
			if d < click.Site || !s.firstRelease {
				c.Traits[d] = pick(s.random, values[d])
			}
		}
	}
	s.convertSome(clicks) // Before the clicks are stored.
	s.sent = append(s.sent, s.deliver(clicks...))
	s.convertSome(pick(s.random, s.sent).clicks)
	if s.random.IntN(2) == 0 {
		s.redeliver(pick(s.random, s.sent))
	}
}

// foldOnSeveralWorkers runs each one as a process does, through a queue.
func (s *scenario) foldOnSeveralWorkers(redis *testenv.RedisServer) {
	ctx, stop := context.WithCancel(s.t.Context())
	var workers sync.WaitGroup
	for range 3 {
		tasks, err := queue.Connect(redis.URL)
		require.NoError(s.t, err)
		defer tasks.Close()
		own := ledger.New(s.db, s.ledger.Options)
		jobs := slices.DeleteFunc(own.Jobs(), func(job queue.Job) bool { return job.Every > 0 })
		workers.Go(func() { own.Run(ctx, new(wake.Stream), tasks) })
		workers.Go(func() { assert.NoError(s.t, tasks.Work(ctx, new(wake.Stream), own.Logger, jobs...)) })
	}
	defer workers.Wait()
	defer stop()
	testenv.Eventually(s.t, "every batch is folded", func() bool {
		s.poll(pick(s.random, s.pollers))
		oldest, err := s.inbox.Oldest(ctx)
		return oldest.IsZero() && err == nil
	})
}

// foldStepByStep stops the fold after every one or two writes, and at times after more.
func (s *scenario) foldStepByStep() {
	for try := 0; !s.interrupted(1+s.random.IntN(2+try/4), s.ledger.Fold); try++ {
		s.interruptions++
		s.poll(pick(s.random, s.pollers))
		// A half-done round may or may not show yet, but nothing may show twice.
		id, q := pick(s.random, s.all), stats.Query{From: firstDay, To: lastDay.AddDate(0, 0, 1), TimeZone: "UTC", Want: everything}
		r, err := s.report(id, q)
		require.NoError(s.t, err)
		heads, err := s.ledger.Heads(s.t.Context(), []ledger.Stream{ledger.OfLink(id)})
		require.NoError(s.t, err)
		if head := heads[ledger.OfLink(id)]; head != nil {
			require.Equal(s.t, [2]int64{head.People, head.Bots}, [2]int64{r.Clicks, r.BotClicks})
		}
		require.LessOrEqual(s.t, r.Clicks+r.BotClicks, int64(len(s.clicksOn(id))))
	}
	for writes := 1; !s.interrupted(writes, s.ledger.CopyBacklog); writes++ {
		s.interruptions++
	}
}

func (s *scenario) randomQuery() stats.Query {
	moment := func() time.Time {
		t := firstDay.Add(time.Duration(s.random.Int64N(int64(12*24*time.Hour))) - 24*time.Hour)
		if s.random.IntN(2) == 0 {
			t = time.UnixMilli(pick(s.random, s.clicks).At).UTC()
		}
		return t.Truncate(pick(s.random, []time.Duration{time.Second, 15 * time.Minute, time.Hour, 24 * time.Hour}))
	}
	ends := []time.Time{moment(), moment()}
	slices.SortFunc(ends, time.Time.Compare)
	sometimes := func() bool { return s.random.IntN(2) == 0 }
	q := stats.Query{From: ends[0], To: ends[1], TimeZone: pick(s.random, zones), Want: stats.Want{
		Conversions: sometimes(), ABTest: sometimes(), Visitors: sometimes(), ClickedLinks: sometimes(),
		Timelines: stats.Interval(s.random.IntN(32) & s.random.IntN(32)),
	}}
	if sometimes() {
		q.Want.Breakdowns = click.EveryDimension & click.DimensionSet(s.random.Uint32()|s.random.Uint32())
	}
	if q.To.Sub(q.From) > 24*time.Hour {
		q.Want.Timelines &^= stats.Minute
	}
	if sometimes() {
		q.Want.TimelineVisitors = q.Want.Timelines
	}
	for d := range click.Dimensions {
		if s.random.IntN(24) == 0 {
			*(*click.Labels)(&q.Filter).In(d) = nameOf(pick(s.random, values[d]), d)
		}
	}
	return q
}

func (s *scenario) check() {
	t := s.t
	queries := make([]stats.LinkQuery, 6)
	for i := range queries {
		queries[i] = stats.LinkQuery{ID: s.all[min(s.random.IntN(7), s.random.IntN(7))], Query: s.randomQuery()}
	}
	reports, errs := s.analytics.Links(t.Context(), s.caller, queries)
	for i, q := range queries {
		require.NoError(t, errs[i])
		s.requireReport(q.Query, reports[i], q.ID)
	}

	q := s.randomQuery()
	r, err := s.analytics.Workspace(t.Context(), s.caller, q)
	require.NoError(t, err)
	s.requireReport(q, r, s.all...)

	s.checkManyLinks(q)
}

func (s *scenario) requireReport(q stats.Query, r *stats.Report, links ...link.ID) {
	s.t.Helper()
	requireEqualsCount(s.t, s.clicksOn(links...), q, r)
	requireConversions(s.t, s.ordersOn(links...), q, r)
}

// checkManyLinks asks about tags and top links, in each of the ways in which they are read, often with a link in the trash.
func (s *scenario) checkManyLinks(q stats.Query) {
	t, live := s.t, slices.Clone(s.all)
	if i := s.random.IntN(2 * len(live)); i < len(live) {
		require.NoError(t, s.links.Delete(t.Context(), s.caller, live[i], nil))
		defer func() {
			_, err := s.links.Recover(t.Context(), s.caller, s.all[i:i+1])
			require.NoError(t, err)
		}()
		live = slices.Delete(live, i, i+1)
	}
	analytics := s.analytics.WithMaxListed(pick(s.random, []int64{1, 100}))
	for _, tag := range []string{"", "spring", "moving"} {
		links := slices.DeleteFunc(slices.Clone(live), func(id link.ID) bool { return tag != "" && !slices.Contains(s.tagsOf(id), tag) })
		s.checkTop(analytics.WithClicksPerLink(pick(s.random, []int{1, 100, 1e9})), tag, links, q)
		if tag != "" {
			r, err := analytics.WithTagLimit(pick(s.random, []int{0, 0, 7})).Tag(t.Context(), s.caller, tag, q)
			require.NoError(t, err)
			s.requireReport(q, r, links...)
		}
	}

	q.Filter.Browser, q.Want = "chrome", stats.Want{ClickedLinks: true}
	r, err := analytics.Workspace(t.Context(), s.caller, q)
	require.NoError(t, err)
	require.Equal(t, clickedLinks(s.clicksOn(live...), q), r.ClickedLinks, "clicked links of %+v", q)
}

func (s *scenario) checkTop(analytics *stats.Analytics, tag string, links []link.ID, q stats.Query) {
	var want, got []totals.Ranked
	for _, id := range links {
		people := slices.DeleteFunc(s.clicksOn(id), func(c click.Click) bool { return c.Bot || !matches(c, q) })
		if len(people) > 0 {
			want = append(want, totals.Ranked{ID: id, People: int64(len(people))})
		}
	}
	slices.SortFunc(want, func(a, b totals.Ranked) int { return cmp.Or(int(b.People-a.People), cmp.Compare(a.ID, b.ID)) })
	first := 1 + s.random.IntN(4)
	top, err := analytics.TopLinks(s.t.Context(), s.caller, tag, q, first)
	require.NoError(s.t, err)
	for _, place := range top.Links {
		got = append(got, totals.Ranked{ID: place.Link.ID, People: place.Clicks})
		requireTally(s.t, wantedOrders(s.ordersOn(place.Link.ID), q), place.Tally, place.Link.ID, q)
	}
	require.Equal(s.t, want[:min(first, len(want))], got, "top links of %+v", q)
}

// poller reads a feed as a partner would.
type poller struct {
	query stats.FeedQuery
	links []link.ID
	got   []string
}

func (s *scenario) poll(p *poller) {
	for more := true; more; {
		p.query.First = pick(s.random, []int{7, 40, 1000})
		page, err := s.analytics.Feed(s.t.Context(), s.caller, p.query)
		require.NoError(s.t, err)
		require.LessOrEqual(s.t, len(page.Entries), p.query.First)
		for _, e := range page.Entries {
			require.Equal(s.t, "x-"+e.Code, e.ExternalID)
			p.got = append(p.got, fmt.Sprint(e.Link, e.At.UnixMilli(), e.Bot, e.Labels.Browser, e.Labels.Channel, e.Labels.Domain))
		}
		p.query.After, more = page.EndCursor, page.HasNext
	}
}

func (s *scenario) checkFeeds() {
	for _, p := range s.pollers {
		s.poll(p)
		var want []string
		for _, c := range s.clicksOn(p.links...) {
			want = append(want, fmt.Sprint(c.Link, c.At, c.Bot, labelOf(c, click.Browser), labelOf(c, click.Channel), labelOf(c, click.Domain)))
		}
		require.Equal(s.t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(p.got)), "the feed of %+v", p.query)
	}
}

func TestEveryQueryEqualsAPlainCount(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s, redis := newScenario(t, seed), testenv.Redis(t)
			const rounds, batches = 12, 3
			// With two of the seeds, the first release has counted the early clicks and stored the next ones.
			upgradeAt := []int{-1, 3, 6}[seed]
			for round := range rounds {
				s.firstRelease = round <= upgradeAt
				for range batches {
					s.deliverSome(lastDay.Sub(firstDay) / (rounds * batches))
				}
				if round == upgradeAt {
					require.NoError(t, oldledger.Rewind(t.Context(), s.db))
					require.NoError(t, mongodb.Migrate(t.Context(), s.db, click.Schema, ledger.Schema))
				}
				if s.retagOne(); round%4 == 3 {
					s.foldOnSeveralWorkers(redis)
				}
				s.foldStepByStep()
				s.check()
				// Merging, which is also the migration, is left unfinished.
				if round >= upgradeAt && !s.interrupted(1+s.random.IntN(12), s.ledger.Merge) {
					s.check()
				}
				s.checkFeeds()
			}
			require.NoError(t, s.ledger.Merge(t.Context()))
			incomplete, err := s.db.Collection("click_summaries").CountDocuments(t.Context(), bson.M{"complete": nil})
			require.NoError(t, err)
			require.Zero(t, incomplete, "summaries that still lack dimensions")
			s.pollers = s.newPollers()
			s.checkFeeds()
			for range 25 {
				s.check()
			}
			require.Greater(t, s.interruptions, 3*rounds, "the fold was to be interrupted")
		})
	}
}
