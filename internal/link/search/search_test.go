package search_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/screening"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// model is a workspace in memory: its links, oldest first, and their clicks by people.
type model struct {
	links  []*link.Link
	people map[link.ID]int64
	// once has the links whose one click is noted without a copy of their totals.
	once map[link.ID]bool
}

func (m model) list(f search.Filter, order search.Order, now time.Time) []link.ID {
	ids := []link.ID{}
	for _, l := range m.links {
		if (f.Tag == "" || slices.Contains(l.Tags, f.Tag)) && (f.ExternalID == "" || l.ExternalID == f.ExternalID) &&
			(f.Status == "" || l.Status(now) == f.Status) && (f.Clicked == nil || *f.Clicked == (m.people[l.ID] > 0)) &&
			!slices.ContainsFunc(f.Tags, func(tag string) bool { return !slices.Contains(l.Tags, tag) }) &&
			(len(f.AnyTags) == 0 || slices.ContainsFunc(f.AnyTags, func(tag string) bool { return slices.Contains(l.Tags, tag) })) &&
			!l.CreatedAt.Before(f.CreatedAfter) && (f.CreatedBefore.IsZero() || l.CreatedAt.Before(f.CreatedBefore)) &&
			strings.HasPrefix(l.Title, f.Search) && (f.Domain == "" || f.Domain == l.Domain) {
			ids = append(ids, l.ID)
		}
	}
	if order != search.Oldest {
		slices.Reverse(ids)
	}
	if order == search.MostClicked {
		slices.SortStableFunc(ids, func(a, b link.ID) int {
			rank := func(id link.ID) int64 { return 2*m.people[id] - map[bool]int64{true: 1}[m.once[id]] }
			if rank(a) < 2 && rank(b) < 2 {
				return cmp.Compare(rank(b), rank(a))
			}
			return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(a, b))
		})
	}
	return ids
}

func randomWorkspace(f *linktest.Fixture) model {
	random := rand.New(rand.NewPCG(1, 2))
	inputs := make([]link.Input, 72)
	for i := range inputs {
		inputs[i] = link.Input{
			Settings: link.Settings{
				URL:        linktest.Page,
				Title:      []string{"strawberry", "blueberry"}[random.IntN(2)],
				Tags:       []string{"a", "b"}[:random.IntN(3)],
				ExternalID: fmt.Sprint(random.IntN(2)),
			},
		}
		switch in := &inputs[i]; i % 9 {
		case 0:
			in.StartsAt = f.In(time.Duration(1+random.IntN(3)) * time.Hour)
		case 1:
			in.ExpiresAt = f.In(time.Duration(1+random.IntN(3)) * time.Hour)
		case 2:
			in.StartsAt, in.ExpiresAt = f.In(time.Minute), f.In(time.Hour)
		case 3:
			in.MaxClicks, in.ExpiresAt = 1, f.In(time.Duration(1+i%2*5)*time.Hour)
		case 4:
			in.URL = "https://bad.example/"
		}
	}
	m, sums := model{people: map[link.ID]int64{}, once: map[link.ID]bool{}}, map[link.ID]totals.Clicks{}
	links := f.MustCreateAll(inputs[:30]...)
	f.Clock.Advance(time.Millisecond)
	links = append(links, f.MustCreateAll(inputs[30:]...)...)
	for _, link := range links {
		if n := random.Int64N(8); n < 4 {
			m.people[link.ID], sums[link.ID] = n, totals.Clicks{People: n, Bots: 1, Round: 1}
		} else if n < 6 {
			m.people[link.ID], m.once[link.ID] = 1, true
		}
	}
	require.NoError(f.T, f.CopyClicks(f.Ctx, sums))
	// A note that comes after a link's full copy changes nothing.
	require.NoError(f.T, f.NoteOneClick(f.Ctx, slices.DeleteFunc(linktest.IDsOf(links), func(id link.ID) bool { return m.people[id] == 0 })))
	_, blockErr := f.Block(f.Ctx, screening.Selection{Host: "bad.example"}, link.Block{Source: link.SourceAdmin})
	require.NoError(f.T, blockErr)
	for i, made := range links {
		switch i % 9 {
		case 3:
			_, _, err := f.Visit(made.ID)
			require.NoError(f.T, err)
		case 5:
			f.MustUpdate(made.ID, link.Edit{Settings: link.Settings{Disabled: true, Tags: []string{"b"}}})
		case 6:
			require.NoError(f.T, f.Delete(f.Ctx, f.Caller, made.ID, nil))
			continue
		}
		m.links = append(m.links, f.MustGet(made.ID))
	}
	return m
}

func TestListingsEqualAPlainModelBeforeAndAfterTheSweep(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	m := randomWorkspace(f)
	second, far := f.In(0), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Clock.Advance(2 * time.Hour)
	// These sort between the two tags in use, which are then asked for in different queries.
	unused := strings.Fields("a0 a1 a2 a3 a4 a5 a6 a7 a8 a9")
	filters := []search.Filter{
		{Tags: []string{"a", "b"}}, {Tags: []string{"a", "none"}}, {Tag: "a", Tags: []string{"b"}, ExternalID: "1"}, {Tags: []string{}, AnyTags: []string{}},
		{AnyTags: []string{"a", "b"}}, {AnyTags: append(unused, "a", "b")}, {AnyTags: []string{"a", "b"}, Status: link.Expired},
		{Tag: "b", AnyTags: []string{"a", "none"}}, {AnyTags: []string{"a", "none"}, Search: "strawb"},
		{CreatedAfter: second}, {CreatedBefore: second}, {CreatedAfter: second.Add(-time.Millisecond + 1)}, {CreatedBefore: second.Add(1)},
		{CreatedAfter: far}, {CreatedAfter: far.AddDate(-9000, 0, 0), CreatedBefore: far},
		{CreatedAfter: second, Search: "blueb"}, {CreatedBefore: second, AnyTags: []string{"a", "b"}, Status: link.Active},
		{}, {Tag: "b"}, {Tag: "none"}, {ExternalID: "1"}, {Tag: "a", ExternalID: "0"}, {Clicked: new(true)}, {Clicked: new(false), Tag: "a"},
		{Search: "strawb"}, {Search: "blueberry", Status: link.Expired}, {Status: link.Active, Tag: "a", Clicked: new(true)},
		{Domain: "hop.example", Tag: "b"}, {Domain: "other.example"},
	}
	for _, status := range store.ListedStatuses {
		filters = append(filters, search.Filter{Status: status})
		require.NotEmpty(t, m.list(search.Filter{Status: status}, search.Newest, f.In(0)), status)
	}
	for range 2 {
		for _, filter := range filters {
			for _, order := range []search.Order{search.Newest, search.Oldest, search.MostClicked} {
				require.Equal(t, m.list(filter, order, f.In(0)), f.ListAll(search.Query{Filter: filter, Order: order, First: 7}), "%s %+v", order, filter)
			}
			count, exact, err := f.Count(f.Ctx, f.Caller, filter)
			require.NoError(t, err)
			require.True(t, exact)
			require.Len(t, m.list(filter, search.Newest, f.In(0)), int(count), "%+v", filter)
		}
		require.NoError(t, f.ExpiryJob(0).Run(f.Ctx, nil))
	}
}

func TestListing(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("search matches the starts of words, however they are typed", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(
			link.Input{Settings: link.Settings{URL: "https://www.bücher.example/Straße/ofertas?q=1", Title: "Café Łódź 🦊"}, Alias: new("Spring-Sale")},
			link.Input{Settings: link.Settings{URL: linktest.Page, Title: "東京タワーの写真 छूट " + strings.Repeat("z", 40)}, Alias: new("할인행사")},
		))
		for want, searches := range map[link.ID][]string{
			ids[0]: {"SPR", "sale spring", "cafe", "CAFÉ", "lodz", "bucher", "strasse", "🦊", "ｃａｆｅ", "hop.example/s/Spring-Sale", f.MustGet(ids[0]).URL},
			ids[1]: {"할인", "タワー", "京", "真", "の写真", "छू", "example.com/pa", strings.Repeat("z", 30)},
			"":     {"ale", "www", "https", "sale 할인", "京都", ".*", "\x00"},
		} {
			for _, text := range searches {
				found := f.ListAll(search.Query{First: 5, Filter: search.Filter{Search: text}})
				assert.Equal(t, slices.DeleteFunc([]link.ID{want}, func(id link.ID) bool { return id == "" }), found, text)
			}
		}
		f.MustUpdate(ids[0], link.Edit{Settings: link.Settings{Title: "teahouse"}})
		assert.Empty(t, f.ListAll(search.Query{First: 5, Filter: search.Filter{Search: "cafe"}}))
		assert.Equal(t, ids[:1], f.ListAll(search.Query{First: 5, Filter: search.Filter{Search: "teaho"}}))
	})

	s.Run("search finds tags, UTM values and words inside a Korean compound, also of links that an earlier release stored", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(
			link.Input{Settings: link.Settings{URL: linktest.Page, Title: "봄맞이할인", Tags: []string{"Winter-Mailing"}}},
			link.Input{Settings: link.Settings{URL: linktest.Page + "/" + strings.Repeat("a/", 40) + "?utm_term=boots", Extras: link.Extras{Routes: routing.Routes{UTM: routing.UTM{Source: "kakao"}}}}},
			link.Input{Settings: link.Settings{URL: linktest.Page + "/" + strings.Repeat("아주-긴-주소-", 8) + "마지막낱말"}},
		))
		check := func() {
			for i, searches := range [][]string{{"할인", "봄맞이", "맞이할", "봄맞이할인", "mailing", "wint"}, {"boots", "KAKAO"}, {"낱말"}} {
				for _, text := range searches {
					assert.Equal(t, ids[i:i+1], f.ListAll(search.Query{First: 5, Filter: search.Filter{Search: text}}), text)
				}
			}
		}
		check()
		_, err := s.DB.Collection(store.LinksName).UpdateMany(f.Ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$set": bson.M{"words": bson.A{"example"}}})
		require.NoError(t, err)
		require.NoError(t, store.Schema.Steps[4].Run(f.Ctx, s.DB))
		require.NoError(t, f.Reindex(f.Ctx))
		check()
	})

	s.Run("links that two servers made in the same instant are each listed once", func(t *testing.T, f *linktest.Fixture) {
		var ids []link.ID
		for range 3 {
			f.Links = f.Open(s.DB, store.Options{})
			ids = append(ids, f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID)
		}
		for _, order := range []search.Order{search.Newest, search.Oldest, search.MostClicked} {
			assert.ElementsMatch(t, ids, f.ListAll(search.Query{First: 1, Order: order}))
		}
	})

	s.Run("a bad query is refused", func(t *testing.T, f *linktest.Fixture) {
		for _, c := range []struct {
			field string
			query search.Query
		}{
			{"first", search.Query{First: paging.MaxSize + 1}}, {"first", search.Query{First: -1}}, {"orderBy", search.Query{Order: "BEST"}},
			{"after", search.Query{After: "nonsense"}}, {"after", search.Query{After: search.CursorOfOldest}},
			{"filter", search.Query{Filter: search.Filter{AnyTags: make([]string, link.MaxTags+1)}}},
			{"filter", search.Query{Filter: search.Filter{CreatedAfter: f.In(time.Hour), CreatedBefore: f.In(0)}}},
			{"filter", search.Query{Filter: search.Filter{Status: link.Deleted}}}, {"filter", search.Query{Filter: search.Filter{Search: "\xff"}}},
		} {
			_, err := f.List(f.Ctx, f.Caller, c.query)
			linktest.Refused(t, err, "BAD_REQUEST "+c.field)
		}
	})
}

func TestAPageReadsLittleMoreThanItReturns(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	sums := map[link.ID]totals.Clicks{}
	var ids []link.ID
	for range 6 {
		ids = append(ids, linktest.IDsOf(f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: "https://berries.io", Tags: []string{"t"}, ExternalID: "x"}}}, 840)...))...)
	}
	for _, id := range ids[:400] {
		sums[id] = totals.Clicks{People: 1, Earliest: f.In(0), Latest: f.In(0), Round: 1}
	}
	require.NoError(t, f.CopyClicks(f.Ctx, sums))
	require.Greater(t, len(ids), search.FewMatches)
	assert.Equal(t, ids, f.ListAll(search.Query{First: paging.MaxSize, Order: search.Oldest, Filter: search.Filter{Search: "berries"}}), "a word with many matches")
	// Each is newer than all the berries, and has a word of its own besides.
	var titled []link.Input
	for i := range 3 * search.SortInMemory {
		titled = append(titled, link.Input{Settings: link.Settings{URL: linktest.Page, Title: fmt.Sprint([]string{"marmalade", "marmalades", "marmaladey"}[i%3], " vintageno", i)}})
	}
	jars := linktest.IDsOf(f.MustCreateAll(titled...))
	require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{jars[7]: {People: 3, Round: 1}, jars[2]: {People: 2, Round: 1}}))
	for _, text := range []string{"marmalad", "vintageno"} {
		assert.Equal(t, jars, f.ListAll(search.Query{First: 70, Order: search.Oldest, Filter: search.Filter{Search: text}}), text)
		ranked := f.ListAll(search.Query{First: 70, Order: search.MostClicked, Filter: search.Filter{Search: text}})
		assert.Equal(t, []link.ID{jars[7], jars[2], jars[len(jars)-1]}, ranked[:3], text)
		assert.ElementsMatch(t, jars, ranked, text)
	}

	type operation struct {
		Plan    string `bson:"planSummary"`
		Keys    int    `bson:"keysExamined"`
		Docs    int    `bson:"docsExamined"`
		Command bson.M
	}
	db := f.Site.DB
	profile := func(work func()) []operation {
		require.NoError(t, db.RunCommand(f.Ctx, bson.M{"profile": 2}).Err())
		work()
		require.NoError(t, db.RunCommand(f.Ctx, bson.M{"profile": 0}).Err())
		ops, err := mongodb.FindAll[operation](f.Ctx, db.Collection("system.profile"), bson.M{"ns": db.Name() + "." + store.LinksName})
		require.NoError(t, err)
		require.NotEmpty(t, ops)
		require.NoError(t, db.Collection("system.profile").Drop(f.Ctx))
		return ops
	}

	for _, op := range profile(func() {
		for _, order := range []search.Order{search.Newest, search.Oldest, search.MostClicked} {
			for _, filter := range []search.Filter{
				{}, {Tag: "t"}, {Tag: "none"}, {ExternalID: "x", Tag: "t"}, {Clicked: new(true)}, {Clicked: new(false)},
				{Status: link.Active}, {Status: link.Expired}, {Status: link.Blocked, Tag: "t"}, {Search: "berries"}, {Search: "marmalad"},
				{Search: ids[5].Code() + " berries"}, {Tags: []string{"none", "t"}}, {AnyTags: strings.Fields("a b c d e f g h i t u v")},
				{CreatedAfter: f.In(time.Hour)}, {CreatedBefore: f.In(-time.Hour), Tag: "t"},
			} {
				query := search.Query{Filter: filter, Order: order, First: 10}
				first, err := f.List(f.Ctx, f.Caller, query)
				require.NoError(t, err)
				if first.More {
					query.After = first.Cursors[9]
					_, err = f.List(f.Ctx, f.Caller, query)
					require.NoError(t, err)
				}
			}
		}
	}) {
		limit := 40
		if op.Command["hint"] == store.ByWord && op.Command["aggregate"] != nil {
			limit += search.FewMatches
			require.Zero(t, op.Docs, "the index covers the count of a word's links")
		}
		require.NotContains(t, op.Plan, "COLLSCAN")
		require.LessOrEqual(t, max(op.Keys, op.Docs), limit, "%v", op.Command)
	}

	for _, op := range profile(func() {
		_, err := f.Tagged(f.Ctx, f.Caller.Workspace, "t", 50)
		require.NoError(t, err)
		tagged := totals.Scope{Workspace: f.Caller.Workspace, Tag: "t"}.Overlapping(f.In(0), f.In(time.Hour))
		_, err = f.Sum(f.Ctx, tagged, f.In(0), f.In(time.Hour))
		require.NoError(t, err)
		_, err = f.Straddling(f.Ctx, tagged, f.In(0), f.In(time.Hour), 50)
		require.NoError(t, err)
	}) {
		assert.Zero(t, op.Docs, "an index covers %v", op.Command)
	}
}
