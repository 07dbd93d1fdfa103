package stats_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/totals"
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
		{"(direct)", "example.org", "a.b$c", "com.example.mail", ""},
		{"desktop", "mobile", "tablet", ""},
		{"Chrome", "Safari", "Instagram"},
		{"iOS", "Android", ""},
		{"GB", "BD", "NP", ""},
		{"London, GB", ""},
		{"a", "Blue", "", ""},
		{"qr", "", ""},
	}
)

type scenario struct {
	*world
	random        *rand.Rand
	all, tagged   []link.ID
	stranger      link.ID
	now           time.Time
	taken         map[int64]bool
	sent          []batch
	pollers       []*poller
	interruptions int
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func newScenario(t *testing.T, seed uint64) *scenario {
	s := &scenario{world: newWorld(t, lastDay, tiny), random: rand.New(rand.NewPCG(seed, 0)), now: firstDay, taken: map[int64]bool{}}
	for i := range 7 {
		if i%2 == 0 {
			s.all = append(s.all, s.createLink(s.caller, fmt.Sprint("link", i), "spring"))
			s.tagged = append(s.tagged, s.all[i])
		} else {
			s.all = append(s.all, s.createLink(s.caller, fmt.Sprint("link", i)))
		}
	}
	s.stranger = s.createLink(callerIn("other"), "stranger", "spring")
	s.pollers = []*poller{
		{links: s.all},
		{query: stats.FeedQuery{Tag: "spring"}, links: s.tagged},
		{query: stats.FeedQuery{Link: &s.all[0]}, links: s.all[:1]},
	}
	return s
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
		for d := range c.Traits {
			c.Traits[d] = pick(s.random, values[d])
		}
	}
	s.sent = append(s.sent, s.deliver(clicks...))
	if s.random.IntN(2) == 0 {
		s.redeliver(pick(s.random, s.sent))
	}
}

// foldStepByStep stops the fold after its first write, then after its second, and so on to its end.
func (s *scenario) foldStepByStep() {
	for writes := 1; !s.interrupted(writes, s.ledger.Fold); writes++ {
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
		Breakdowns: sometimes(), Visitors: sometimes(), ClickedLinks: sometimes(),
		Timelines: stats.Interval(s.random.IntN(32) & s.random.IntN(32)),
	}}
	if q.To.Sub(q.From) > 24*time.Hour {
		q.Want.Timelines &^= stats.Minute
	}
	if sometimes() {
		q.Want.TimelineVisitors = q.Want.Timelines
	}
	for d := range click.Dimensions {
		if s.random.IntN(14) == 0 {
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
		requireEqualsCount(t, s.clicksOn(q.ID), q.Query, reports[i])
	}

	q := s.randomQuery()
	r, err := s.analytics.Workspace(t.Context(), s.caller, q)
	require.NoError(t, err)
	requireEqualsCount(t, s.clicksOn(s.all...), q, r)

	r, err = s.analytics.Tag(t.Context(), s.caller, "spring", q)
	require.NoError(t, err)
	requireEqualsCount(t, s.clicksOn(s.tagged...), q, r)

	s.checkTop("", s.all, q)
	s.checkTop("spring", s.tagged, q)
}

func (s *scenario) checkTop(tag string, links []link.ID, q stats.Query) {
	var want, got []totals.Ranked
	for _, id := range links {
		people := slices.DeleteFunc(s.clicksOn(id), func(c click.Click) bool { return c.Bot || !matches(c, q) })
		if len(people) > 0 {
			want = append(want, totals.Ranked{ID: id, People: int64(len(people))})
		}
	}
	slices.SortStableFunc(want, func(a, b totals.Ranked) int { return int(b.People - a.People) })
	first := 1 + s.random.IntN(4)
	top, err := s.analytics.TopLinks(s.t.Context(), s.caller, tag, q, first)
	require.NoError(s.t, err)
	for _, place := range top.Links {
		got = append(got, totals.Ranked{ID: place.Link.ID, People: place.Clicks})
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
			p.got = append(p.got, fmt.Sprint(e.Link, e.At.UnixMilli(), e.Bot, e.Labels.Browser))
		}
		p.query.After, more = page.EndCursor, page.HasNext
	}
}

func (s *scenario) checkFeeds() {
	for _, p := range s.pollers {
		s.poll(p)
		var want []string
		for _, c := range s.clicksOn(p.links...) {
			want = append(want, fmt.Sprint(c.Link, c.At, c.Bot, c.Traits[click.Browser]))
		}
		require.Equal(s.t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(p.got)), "the feed of %+v", p.query)
	}
}

func TestEveryQueryEqualsAPlainCount(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newScenario(t, seed)
			const rounds, batches = 12, 3
			for range rounds {
				for range batches {
					s.deliverSome(lastDay.Sub(firstDay) / (rounds * batches))
				}
				s.foldStepByStep()
				s.check()
				s.checkFeeds()
			}
			for range 25 {
				s.check()
			}
			require.Greater(t, s.interruptions, 3*rounds, "the fold was to be interrupted")
		})
	}
}
