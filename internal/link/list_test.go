package link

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

	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// model is a workspace in memory: its links, oldest first, and their clicks by people.
type model struct {
	links  []*Link
	people map[ID]int64
}

func (m model) list(f Filter, order Order, now time.Time) []ID {
	ids := []ID{}
	for _, l := range m.links {
		if (f.Tag == "" || slices.Contains(l.Tags, f.Tag)) && (f.ExternalID == "" || l.ExternalID == f.ExternalID) &&
			(f.Status == "" || l.Status(now) == f.Status) && (f.Clicked == nil || *f.Clicked == (m.people[l.ID] > 0)) &&
			strings.HasPrefix(l.Title, f.Search) && (f.Domain == "" || f.Domain == l.Domain) {
			ids = append(ids, l.ID)
		}
	}
	if order != Oldest {
		slices.Reverse(ids)
	}
	if order == MostClicked {
		slices.SortStableFunc(ids, func(a, b ID) int {
			if m.people[a]+m.people[b] == 0 {
				return 0
			}
			return cmp.Or(cmp.Compare(m.people[b], m.people[a]), cmp.Compare(a, b))
		})
	}
	return ids
}

func randomWorkspace(f *fixture) model {
	random := rand.New(rand.NewPCG(1, 2))
	inputs := make([]Input, 72)
	for i := range inputs {
		inputs[i] = Input{
			Settings: Settings{
				URL:        page,
				Title:      []string{"strawberry", "blueberry"}[random.IntN(2)],
				Tags:       []string{"a", "b"}[:random.IntN(3)],
				ExternalID: fmt.Sprint(random.IntN(2)),
			},
		}
		switch in := &inputs[i]; i % 9 {
		case 0:
			in.StartsAt = f.in(time.Duration(1+random.IntN(3)) * time.Hour)
		case 1:
			in.ExpiresAt = f.in(time.Duration(1+random.IntN(3)) * time.Hour)
		case 2:
			in.StartsAt, in.ExpiresAt = f.in(time.Minute), f.in(time.Hour)
		case 3:
			in.MaxClicks, in.ExpiresAt = 1, f.in(time.Duration(1+i%2*5)*time.Hour)
		case 4:
			in.URL = "https://bad.example/"
		}
	}
	m, totals := model{people: map[ID]int64{}}, map[ID]Clicks{}
	links := slices.Concat(f.createAll(inputs[:30]...), f.createAll(inputs[30:]...))
	for _, link := range links {
		if n := random.Int64N(6); n < 4 {
			m.people[link.ID], totals[link.ID] = n, Clicks{People: n, Bots: 1, Round: 1}
		}
	}
	require.NoError(f.t, f.CopyClicks(f.ctx, totals))
	require.NoError(f.t, f.ReputationJob(time.Hour, listsOf(f, "more")("bad.example")).Run(f.ctx, nil))
	for i, link := range links {
		switch i % 9 {
		case 3:
			_, _, err := f.spend(link.ID)
			require.NoError(f.t, err)
		case 5:
			f.update(link.ID, Edit{Settings: Settings{Disabled: true, Tags: []string{"b"}}})
		case 6:
			require.NoError(f.t, f.Delete(f.ctx, f.caller, link.ID))
			continue
		}
		m.links = append(m.links, f.get(link.ID))
	}
	return m
}

func TestListingsEqualAPlainModelBeforeAndAfterTheSweep(t *testing.T) {
	f := newSite(t).server(t)
	m := randomWorkspace(f)
	f.clock.Advance(2 * time.Hour)
	filters := []Filter{
		{}, {Tag: "b"}, {Tag: "none"}, {ExternalID: "1"}, {Tag: "a", ExternalID: "0"}, {Clicked: new(true)}, {Clicked: new(false), Tag: "a"},
		{Search: "strawb"}, {Search: "blueberry", Status: Expired}, {Status: Active, Tag: "a", Clicked: new(true)},
		{Domain: "hop.example", Tag: "b"}, {Domain: "other.example"},
	}
	for _, status := range listedStatuses {
		filters = append(filters, Filter{Status: status})
		require.NotEmpty(t, m.list(Filter{Status: status}, Newest, f.in(0)), status)
	}
	for range 2 {
		for _, filter := range filters {
			for _, order := range []Order{Newest, Oldest, MostClicked} {
				require.Equal(t, m.list(filter, order, f.in(0)), f.all(Query{Filter: filter, Order: order, First: 7}), "%s %+v", order, filter)
			}
			count, exact, err := f.Count(f.ctx, f.caller, filter)
			require.NoError(t, err)
			require.True(t, exact)
			require.Len(t, m.list(filter, Newest, f.in(0)), int(count), "%+v", filter)
		}
		require.NoError(t, f.ExpiryJob(0).Run(f.ctx, nil))
	}
}

func TestListing(t *testing.T) {
	s := newSite(t)

	s.run("search matches the starts of words, however they are typed", func(t *testing.T, f *fixture) {
		ids := idsOf(f.createAll(
			Input{Settings: Settings{URL: "https://www.bücher.example/Straße/ofertas?q=1", Title: "Café Łódź 🦊"}, Alias: new("Spring-Sale")},
			Input{Settings: Settings{URL: page, Title: "東京タワーの写真 छूट " + strings.Repeat("z", 40)}, Alias: new("할인행사")},
		))
		for want, searches := range map[ID][]string{
			ids[0]: {"SPR", "sale spring", "cafe", "CAFÉ", "lodz", "bucher", "strasse", "🦊", "ｃａｆｅ", "hop.example/s/Spring-Sale", f.get(ids[0]).URL},
			ids[1]: {"할인", "タワー", "京", "真", "の写真", "छू", "example.com/pa", strings.Repeat("z", 30)},
			"":     {"ale", "www", "https", "sale 할인", "京都", ".*", "\x00"},
		} {
			for _, search := range searches {
				found := f.all(Query{First: 5, Filter: Filter{Search: search}})
				assert.Equal(t, slices.DeleteFunc([]ID{want}, func(id ID) bool { return id == "" }), found, search)
			}
		}
		f.update(ids[0], Edit{Settings: Settings{Title: "teahouse"}})
		assert.Empty(t, f.all(Query{First: 5, Filter: Filter{Search: "cafe"}}))
		assert.Equal(t, ids[:1], f.all(Query{First: 5, Filter: Filter{Search: "teaho"}}))
	})

	s.run("links that two servers made in the same instant are each listed once", func(t *testing.T, f *fixture) {
		var ids []ID
		for range 3 {
			f.Links = f.open(s.db, Options{})
			ids = append(ids, f.create(Input{Settings: Settings{URL: page}}).ID)
		}
		for _, order := range []Order{Newest, Oldest, MostClicked} {
			assert.ElementsMatch(t, ids, f.all(Query{First: 1, Order: order}))
		}
	})

	s.run("a bad query is refused", func(t *testing.T, f *fixture) {
		for _, c := range []struct {
			field string
			query Query
		}{
			{"first", Query{First: paging.MaxSize + 1}}, {"first", Query{First: -1}}, {"orderBy", Query{Order: "BEST"}},
			{"after", Query{After: "nonsense"}}, {"after", Query{After: position{Order: Oldest}.cursor()}},
			{"filter", Query{Filter: Filter{Status: Deleted}}}, {"filter", Query{Filter: Filter{Search: "\xff"}}},
		} {
			_, err := f.List(f.ctx, f.caller, c.query)
			refused(t, err, "BAD_REQUEST "+c.field)
		}
	})

	s.run("a tag sums the copied totals", func(t *testing.T, f *fixture) {
		ids := idsOf(f.createAll(append(slices.Repeat([]Input{{Settings: Settings{URL: page, Tags: []string{"é", "x"}}}}, 7), Input{Settings: Settings{URL: page}})...))
		at := func(hour int) time.Time { return f.in(time.Duration(hour) * time.Hour).Truncate(time.Minute) }
		inside := Clicks{People: 3, Bots: 1, FirstPerson: at(2), Earliest: at(2), Latest: at(3), Round: 5}
		require.NoError(t, f.CopyClicks(f.ctx, map[ID]Clicks{
			ids[0]: inside, ids[7]: inside,
			ids[1]: {Bots: 10, Earliest: at(3), Latest: at(3), Round: 5},
			ids[2]: {People: 100, FirstPerson: at(3), Earliest: at(3), Latest: at(4), Round: 5},
			ids[3]: {People: 100, FirstPerson: at(1), Earliest: at(1), Latest: at(5), Round: 5},
			ids[4]: {People: 100, FirstPerson: at(4), Earliest: at(4), Latest: at(4), Round: 5},
			ids[5]: {People: 100, FirstPerson: at(1), Earliest: at(1), Latest: at(1), Round: 5},
		}))
		require.NoError(t, f.CopyClicks(f.ctx, map[ID]Clicks{ids[0]: {People: 1, Round: 4}, ids[1]: {People: 1, Round: 1}}))
		assert.EqualValues(t, 2, f.update(ids[0], Edit{Settings: Settings{Title: "edited"}}).Revision)

		const tag = " e\u0301"
		sums, err := f.TagClicks(f.ctx, f.caller.Workspace, tag, at(2), at(4))
		require.NoError(t, err)
		assert.Equal(t, TagClicks{People: 3, Bots: 11, ClickedLinks: 2, Straddling: 2}, sums)
		sums, err = f.AllTagClicks(f.ctx, f.caller.Workspace, tag)
		require.NoError(t, err)
		assert.Equal(t, TagClicks{People: 403, Bots: 11, ClickedLinks: 5}, sums)
		straddling, err := f.TaggedStraddling(f.ctx, f.caller.Workspace, tag, at(2), at(4), 10)
		require.NoError(t, err)
		assert.ElementsMatch(t, ids[2:4], straddling)
		tagged, err := f.Tagged(f.ctx, f.caller.Workspace, tag, 10)
		require.NoError(t, err)
		assert.ElementsMatch(t, ids[:7], tagged)
	})
}

func TestAPageReadsLittleMoreThanItReturns(t *testing.T) {
	f := newSite(t).server(t)
	totals := map[ID]Clicks{}
	var ids []ID
	for range 6 {
		ids = append(ids, idsOf(f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: "https://berries.io", Tags: []string{"t"}, ExternalID: "x"}}}, 840)...))...)
	}
	for _, id := range ids[:400] {
		totals[id] = Clicks{People: 1, Earliest: f.in(0), Latest: f.in(0), Round: 1}
	}
	require.NoError(t, f.CopyClicks(f.ctx, totals))
	require.Greater(t, len(ids), fewMatches)
	assert.Equal(t, ids, f.all(Query{First: paging.MaxSize, Order: Oldest, Filter: Filter{Search: "berries"}}), "a word with many matches")
	// Each is newer than all the berries, and has a word of its own besides.
	var titled []Input
	for i := range 3 * handful {
		titled = append(titled, Input{Settings: Settings{URL: page, Title: fmt.Sprint([]string{"marmalade", "marmalades", "marmaladey"}[i%3], " vintageno", i)}})
	}
	jars := idsOf(f.createAll(titled...))
	require.NoError(t, f.CopyClicks(f.ctx, map[ID]Clicks{jars[7]: {People: 3, Round: 1}, jars[2]: {People: 2, Round: 1}}))
	for _, search := range []string{"marmalad", "vintageno"} {
		assert.Equal(t, jars, f.all(Query{First: 70, Order: Oldest, Filter: Filter{Search: search}}), search)
		ranked := f.all(Query{First: 70, Order: MostClicked, Filter: Filter{Search: search}})
		assert.Equal(t, []ID{jars[7], jars[2], jars[len(jars)-1]}, ranked[:3], search)
		assert.ElementsMatch(t, jars, ranked, search)
	}

	type operation struct {
		Plan    string `bson:"planSummary"`
		Keys    int    `bson:"keysExamined"`
		Docs    int    `bson:"docsExamined"`
		Command bson.M
	}
	db := f.site.db
	profile := func(work func()) []operation {
		require.NoError(t, db.RunCommand(f.ctx, bson.M{"profile": 2}).Err())
		work()
		require.NoError(t, db.RunCommand(f.ctx, bson.M{"profile": 0}).Err())
		ops, err := mongodb.FindAll[operation](f.ctx, db.Collection("system.profile"), bson.M{"ns": db.Name() + "." + linksName})
		require.NoError(t, err)
		require.NotEmpty(t, ops)
		require.NoError(t, db.Collection("system.profile").Drop(f.ctx))
		return ops
	}

	for _, op := range profile(func() {
		for _, order := range []Order{Newest, Oldest, MostClicked} {
			for _, filter := range []Filter{
				{}, {Tag: "t"}, {Tag: "none"}, {ExternalID: "x", Tag: "t"}, {Clicked: new(true)}, {Clicked: new(false)},
				{Status: Active}, {Status: Expired}, {Status: Blocked, Tag: "t"}, {Search: "berries"}, {Search: "marmalad"},
				{Search: ids[5].Code() + " berries"},
			} {
				query := Query{Filter: filter, Order: order, First: 10}
				first, err := f.List(f.ctx, f.caller, query)
				require.NoError(t, err)
				if first.More {
					query.After = first.Cursors[9]
					_, err = f.List(f.ctx, f.caller, query)
					require.NoError(t, err)
				}
			}
		}
	}) {
		limit := 40
		if op.Command["hint"] == byWord && op.Command["aggregate"] != nil {
			limit += fewMatches
			require.Zero(t, op.Docs, "the index covers the count of a word's links")
		}
		require.NotContains(t, op.Plan, "COLLSCAN")
		require.LessOrEqual(t, max(op.Keys, op.Docs), limit, "%v", op.Command)
	}

	for _, op := range profile(func() {
		_, err := f.Tagged(f.ctx, f.caller.Workspace, "t", 50)
		require.NoError(t, err)
		_, err = f.TagClicks(f.ctx, f.caller.Workspace, "t", f.in(0), f.in(time.Hour))
		require.NoError(t, err)
		_, err = f.TaggedStraddling(f.ctx, f.caller.Workspace, "t", f.in(0), f.in(time.Hour), 50)
		require.NoError(t, err)
	}) {
		assert.Zero(t, op.Docs, "an index covers %v", op.Command)
	}
}
