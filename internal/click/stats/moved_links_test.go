package stats_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// company is a world with three workspaces, between which links move.
type company struct {
	*world
	shop
	a, b, c auth.WorkspaceID
	// owners has each link's workspace, and sales its conversions.
	owners map[link.ID]auth.WorkspaceID
	sales  map[link.ID]int64
	starts int
}

func newCompany(t *testing.T) *company {
	t.Parallel()
	w := newWorld(t, noon, tiny)
	w.links.Workspaces = linktest.Makers{}
	co := &company{world: w, shop: newShop(w)}
	co.startAfresh()
	return co
}

// startAfresh takes new workspaces in the same database.
func (co *company) startAfresh() {
	co.starts++
	named := func(name string) auth.WorkspaceID { return auth.WorkspaceID(fmt.Sprint(name, co.starts)) }
	co.a, co.b, co.c = named("a"), named("b"), named("c")
	co.owners, co.sales, co.clicks = map[link.ID]auth.WorkspaceID{}, map[link.ID]int64{}, nil
}

func (co *company) newLink(in auth.WorkspaceID) link.ID {
	id := co.createLink(callerIn(in), fmt.Sprintf("link-%d-%d", co.starts, len(co.owners)), "t")
	co.owners[id] = in
	return id
}

// visit delivers clicks, which were made while the link was in that workspace.
func (co *company) visit(id link.ID, in auth.WorkspaceID, start time.Time, step time.Duration, n int) []click.Click {
	clicks := clicksAt(id, start, step, n)
	for i := range clicks {
		person := len(co.clicks) + i
		clicks[i].Workspace, clicks[i].Visitor, clicks[i].Bot = in, visitor(clicks[i].At, person), person%7 == 3
		clicks[i].Traits[click.Country] = []string{"GB", "NZ", "KR"}[person%3]
	}
	co.deliver(clicks...)
	return clicks
}

// sell reports a sale to the link's workspace, and returns whether it was new.
func (co *company) sell(from click.Click, order string) bool {
	in := conversion.Input{ClickID: co.ids.For(&from), Name: "sale", ExternalID: order, At: time.UnixMilli(from.At)}
	_, created, err := co.conversions.Record(co.t.Context(), callerIn(co.owners[from.Link]), in)
	require.NoError(co.t, err)
	return created
}

func (co *company) move(id link.ID, to auth.WorkspaceID) {
	results, err := co.links.Move(co.t.Context(), callerIn(co.owners[id]), []link.ID{id}, to)
	require.NoError(co.t, err)
	require.NoError(co.t, results[0].Err)
	co.owners[id] = to
}

// settle does all the background work that is left.
func (co *company) settle() {
	co.fold()
	require.NoError(co.t, co.ledger.MoveClicks(co.t.Context()))
}

func (co *company) linksOf(workspace auth.WorkspaceID) []link.ID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(co.owners)), func(id link.ID) bool { return co.owners[id] != workspace })
}

// requireCounts checks that each workspace's reports have the clicks and sales of the links that it has now.
func (co *company) requireCounts(queries ...stats.Query) {
	t := co.t
	for _, workspace := range []auth.WorkspaceID{co.a, co.b, co.c} {
		ids := co.linksOf(workspace)
		var sales int64
		for _, id := range ids {
			sales += co.sales[id]
		}
		for _, q := range queries {
			whole, err := co.analytics.Workspace(t.Context(), callerIn(workspace), q)
			require.NoError(t, err)
			// A link that has left adds nothing, also when it is asked for by its id.
			group, err := co.analytics.Group(t.Context(), callerIn(workspace), slices.Collect(maps.Keys(co.owners)), q)
			require.NoError(t, err)
			for _, r := range []*stats.Report{whole, group} {
				if requireEqualsCount(t, co.clicksOn(ids...), q, r); q.Want.Conversions {
					require.Equal(t, sales, r.Conversions(""), "sales of %s", workspace)
				}
			}
		}
	}
}

// requireFollowed checks everything that is read from a workspace's stream, and that a recount finds no fault.
func (co *company) requireFollowed() {
	t, filtered := co.t, sinceMay(everything)
	filtered.Filter.Country = "NZ"
	co.requireCounts(sinceMay(everything), sinceMay(stats.Want{Conversions: true}), filtered)
	for _, workspace := range []auth.WorkspaceID{co.a, co.b, co.c} {
		caller, clicks, scanning := callerIn(workspace), co.clicksOn(co.linksOf(workspace)...), co.analytics.WithTagLimit(0)
		r, err := scanning.Tag(t.Context(), caller, "t", sinceMay(everything))
		require.NoError(t, err)
		requireEqualsCount(t, clicks, sinceMay(everything), r)

		want, people, fed, ranked := map[link.ID]int64{}, map[link.ID]int64{}, map[link.ID]int64{}, map[link.ID]int64{}
		for _, c := range clicks {
			if want[c.Link]++; !c.Bot {
				people[c.Link]++
			}
		}
		page, err := co.analytics.Feed(t.Context(), caller, stats.FeedQuery{First: stats.MaxFeedPage})
		require.NoError(t, err)
		for _, e := range page.Entries {
			fed[e.Link]++
		}
		require.Equal(t, want, fed)
		top, err := scanning.TopLinks(t.Context(), caller, "", sinceMay(stats.Want{}), stats.MaxTop)
		require.NoError(t, err)
		for _, place := range top.Links {
			ranked[place.Link.ID] = place.Clicks
		}
		require.Equal(t, people, ranked)
	}
}

func (co *company) requireNoDifferences() {
	_, err := co.ledger.Rebuild(co.t.Context(), func(d ledger.Difference) { assert.Fail(co.t, "a recount differs", "%+v", d) })
	require.NoError(co.t, err)
}

func TestAMoveFinishesAfterACrashAtAnyWrite(t *testing.T) {
	co := newCompany(t)
	for writes, done := 1, false; !done; writes++ {
		co.startAfresh()
		moved, kept := co.newLink(co.a), co.newLink(co.a)
		// The clicks lie in a block, a chunk and the tail.
		for i, n := range []int{35, 4, 1} {
			start := noon.Add(time.Duration(i-14) * time.Hour)
			clicks := co.visit(moved, co.a, start, 7*time.Minute, n)
			co.visit(kept, co.a, start.Add(time.Second), 3*time.Minute, n)
			co.fold()
			co.sell(clicks[0], fmt.Sprint(i))
			co.sales[moved]++
		}
		require.NoError(t, co.ledger.Merge(t.Context()))
		co.move(moved, co.b)

		done = co.interrupted(writes, co.ledger.MoveClicks)
		require.True(t, !done || writes > 20, "a move has more writes than %d", writes)
		co.settle()
		co.requireFollowed()
	}
	co.requireNoDifferences()
}

func TestClicksFollowTheirLinksThroughAnyOrderOfMovesAndWork(t *testing.T) {
	co := newCompany(t)
	for seed := range uint64(6) {
		co.startAfresh()
		random, workspaces := rand.New(rand.NewPCG(seed, 0)), []auth.WorkspaceID{co.a, co.b, co.c}
		ids := []link.ID{co.newLink(co.a), co.newLink(co.a), co.newLink(co.a), co.newLink(co.b)}
		former := maps.Clone(co.owners)
		for step := range 60 {
			switch id := pick(random, ids); random.IntN(8) {
			case 0, 1, 2:
				// Some clicks were on their way, or came through a cached link, when it moved.
				in := pick(random, []auth.WorkspaceID{co.owners[id], co.owners[id], former[id]})
				start := noon.Add(-time.Duration(6*60+random.IntN(3*24*60))*time.Minute + time.Duration(step)*time.Millisecond)
				clicks := co.visit(id, in, start, 9*time.Minute, 1+random.IntN(30))
				require.True(t, co.sell(clicks[0], fmt.Sprint(step)))
				co.sales[id]++
			case 3:
				former[id] = co.owners[id]
				co.move(id, workspaces[(slices.Index(workspaces, co.owners[id])+1+random.IntN(2))%3])
				if random.IntN(2) == 0 {
					require.NoError(t, co.ledger.Follow(t.Context(), []link.ID{id}))
				}
			default:
				co.interrupted(1+random.IntN(40), pick(random, []func(context.Context) error{co.ledger.Fold, co.ledger.Fold, co.ledger.MoveClicks, co.ledger.Merge}))
			}
		}
		co.settle()
		co.requireFollowed()
	}
	co.requireNoDifferences()
}

// oldLinks returns two links of one workspace whose first days have expired, and queries that such days answer.
func (co *company) oldLinks() (moved, kept link.ID, queries []stats.Query) {
	old := at("2023-05-05T23:07:30Z") // The 400 days begin on 7 May.
	moved, kept = co.newLink(co.a), co.newLink(co.a)
	co.visit(moved, co.a, old, 170*time.Minute, 12)
	co.visit(kept, co.a, old.Add(20*time.Minute), 170*time.Minute, 12)
	co.fold()
	require.NoError(co.t, co.ledger.Expire(co.t.Context()))
	for _, want := range []stats.Want{{}, everything, {Timelines: stats.Hour, TimelineVisitors: stats.Hour}} {
		queries = append(queries, stats.Query{From: at("2023-05-01T00:00:00Z"), To: noon, TimeZone: "Asia/Kathmandu", Want: want})
	}
	return moved, kept, queries
}

func TestDaysWithoutSingleClicksMoveAfterACrashAtAnyWrite(t *testing.T) {
	co := newCompany(t)
	for writes, done := 1, false; !done; writes += 2 {
		co.startAfresh()
		moved, _, queries := co.oldLinks()
		co.move(moved, co.b)
		done = co.interrupted(writes, co.ledger.MoveClicks)
		co.settle()
		co.requireCounts(queries...)
	}
	co.requireNoDifferences()
}

func TestExpiredDaysGoBackAndForthWhileRetentionGoesOn(t *testing.T) {
	co := newCompany(t)
	moved, kept, queries := co.oldLinks()
	co.move(moved, co.b)
	co.move(moved, co.c)
	co.settle()
	co.requireCounts(queries...)

	// The last single clicks expire while two moves wait, and another begins during the sweep.
	co.move(moved, co.a)
	co.move(kept, co.b)
	co.clock.Advance(48 * time.Hour)
	require.NoError(t, co.ledger.MoveClicks(t.Context()))
	require.False(t, co.interrupted(6, co.ledger.Expire))
	co.move(moved, co.b)
	co.settle()
	co.requireCounts(queries...)
	co.move(kept, co.c)
	require.NoError(t, co.ledger.Expire(t.Context()))
	co.requireCounts(queries...)
	co.requireNoDifferences()

	queries[0].Filter.Country = "GB"
	_, err := co.analytics.Workspace(t.Context(), callerIn(co.c), queries[0])
	assert.Equal(t, fault.PastRetention, fault.CodeOf(err), "the new workspace does not answer a filter in part")
}

func TestTheFirstReleasesExpiredDaysMove(t *testing.T) {
	co := newCompany(t)
	moved, _, queries := co.oldLinks()
	_, err := co.db.Collection("click_summaries").UpdateMany(t.Context(), bson.M{}, bson.M{"$unset": bson.M{"complete": ""}})
	require.NoError(t, err)
	co.move(moved, co.b)
	co.settle()
	r, err := co.analytics.Workspace(t.Context(), callerIn(co.b), queries[1])
	require.NoError(t, err)
	requireEqualsCount(t, co.clicksOn(moved), queries[1], r)
	queries[1].Want.Breakdowns &^= click.Domain.Set() // The old workspace never knew the domains of those days.
	co.requireCounts(queries...)
}

func TestALinkThatIsErasedBeforeItsClicksHaveFollowedLeavesNoTrace(t *testing.T) {
	co := newCompany(t)
	moved, _, queries := co.oldLinks()
	co.move(moved, co.b)
	require.NoError(t, co.links.Delete(t.Context(), callerIn(co.b), moved, nil))
	_, err := co.links.Erase(t.Context(), callerIn(co.b), []link.ID{moved})
	require.NoError(t, err)
	for _, work := range []func(context.Context) error{co.ledger.EraseDeleted, co.ledger.MoveClicks, co.ledger.EraseDeleted} {
		require.NoError(t, work(t.Context()))
	}
	co.visit(moved, co.a, noon.Add(-time.Hour), time.Minute, 3)
	co.settle()

	for _, workspace := range []auth.WorkspaceID{co.a, co.b} {
		r, err := co.analytics.Workspace(t.Context(), callerIn(workspace), queries[0])
		require.NoError(t, err)
		requireEqualsCount(t, co.clicksOn(co.linksOf(workspace)...), queries[0], r)
		heads, err := co.ledger.Heads(t.Context(), []ledger.Stream{ledger.OfWorkspace(workspace)})
		require.NoError(t, err)
		var clicks click.List
		for head, position := heads[ledger.OfWorkspace(workspace)], int64(0); position < head.Length; {
			position, err = co.ledger.ReadFrom(t.Context(), head, position, 1, &clicks)
			require.NoError(t, err)
			assert.NotContains(t, slices.Collect(clicks.Texts(click.LinkColumn)), string(moved))
		}
	}
}

func TestAMovedConversionCountsOnce(t *testing.T) {
	co := newCompany(t)
	moved, other := co.newLink(co.a), co.newLink(co.b)
	from, elsewhere := co.visit(moved, co.a, noon.Add(-time.Hour), 0, 1)[0], co.visit(other, co.b, noon.Add(-time.Hour), 0, 1)[0]
	for _, order := range []string{"repeated at once", "repeated later", "1001"} {
		require.True(t, co.sell(from, order))
	}
	require.True(t, co.sell(elsewhere, "1001"), "another shop has the same order number")
	co.sales[moved], co.sales[other] = 3, 1

	for _, to := range []auth.WorkspaceID{co.b, co.a} {
		co.move(moved, to)
		co.sell(from, "repeated at once")
		co.settle()
		assert.False(t, co.sell(from, "repeated later"))
		assert.False(t, co.sell(from, "1001"))
		co.requireFollowed()
	}
}

func TestAConversionThatAMoveMissedIsSentOnlyToTheNewWorkspace(t *testing.T) {
	co := newCompany(t)
	moved := co.newLink(co.a)
	require.True(t, co.sell(co.visit(moved, co.a, noon.Add(-time.Hour), 0, 1)[0], "1001"))
	co.move(moved, co.b)
	listed, _, err := co.conversions.List(t.Context(), callerIn(co.a), conversion.Selection{}, "")
	require.NoError(t, err)
	assert.Empty(t, listed)

	var told []auth.WorkspaceID
	require.NoError(t, co.conversions.RelayJob(func(_ context.Context, entries []conversion.Entry) error {
		for _, e := range entries {
			told = append(told, e.Workspace)
		}
		return nil
	}).Run(t.Context(), nil))
	assert.Equal(t, []auth.WorkspaceID{co.b}, told)
}

func TestAClickForAnErasedWorkspaceReachesItsLinksNewOneAfterACrashAtAnyWrite(t *testing.T) {
	co := newCompany(t)
	for writes, done := 1, false; !done; writes++ {
		co.startAfresh()
		moved := co.newLink(co.a)
		co.visit(moved, co.a, noon.Add(-2*time.Hour), time.Minute, 3)
		co.move(moved, co.b)
		co.settle()
		erased, err := co.ledger.EraseWorkspace(t.Context(), co.a)
		require.NoError(t, err)
		require.True(t, erased)

		co.visit(moved, co.a, noon.Add(-time.Hour), time.Minute, 3)
		done = co.interrupted(writes, co.ledger.Fold)
		co.settle()
		co.requireFollowed()
	}
}
