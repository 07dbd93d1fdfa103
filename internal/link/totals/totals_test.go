package totals_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTotals(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("a tag sums the copied totals", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(append(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, Tags: []string{"é", "x"}}}}, 7), link.Input{Settings: link.Settings{URL: linktest.Page}})...))
		at := func(hour int) time.Time { return f.In(time.Duration(hour) * time.Hour).Truncate(time.Minute) }
		inside := totals.Clicks{People: 3, Bots: 1, FirstPerson: at(2), Earliest: at(2), Latest: at(3), Round: 5}
		require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{
			ids[0]: inside, ids[7]: inside,
			ids[1]: {Bots: 10, Earliest: at(3), Latest: at(3), Round: 5},
			ids[2]: {People: 100, FirstPerson: at(3), Earliest: at(3), Latest: at(4), Round: 5},
			ids[3]: {People: 100, FirstPerson: at(1), Earliest: at(1), Latest: at(5), Round: 5},
			ids[4]: {People: 100, FirstPerson: at(4), Earliest: at(4), Latest: at(4), Round: 5},
			ids[5]: {People: 100, FirstPerson: at(1), Earliest: at(1), Latest: at(1), Round: 5},
		}))
		require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{ids[0]: {People: 1, Round: 4}, ids[1]: {People: 1, Round: 1}}))
		assert.EqualValues(t, 2, f.MustUpdate(ids[0], link.Edit{Settings: link.Settings{Title: "edited"}}).Revision)

		const tag = " e\u0301"
		set := totals.Scope{Workspace: f.Caller.Workspace, Tag: tag}.Overlapping(at(2), at(4))
		sums, err := f.Sum(f.Ctx, set, at(2), at(4))
		require.NoError(t, err)
		assert.Equal(t, totals.Sums{People: 3, Bots: 11, ClickedLinks: 2, Straddling: 2}, sums)
		straddling, err := f.Straddling(f.Ctx, set, at(2), at(4), 10)
		require.NoError(t, err)
		assert.ElementsMatch(t, ids[2:4], straddling)
		tagged, err := f.Tagged(f.Ctx, f.Caller.Workspace, tag, 10)
		require.NoError(t, err)
		assert.ElementsMatch(t, ids[:7], tagged)
	})

	s.Run("links are ranked by the clicks of people, for as long as the reader goes on", func(t *testing.T, f *linktest.Fixture) {
		tagged := link.Input{Settings: link.Settings{URL: linktest.Page, Tags: []string{"t"}}}
		ids := linktest.IDsOf(f.MustCreateAll(link.Input{Settings: link.Settings{URL: linktest.Page}}, tagged, tagged, tagged))
		now, past := f.In(0), f.In(-3*time.Hour)
		require.NoError(t, f.CopyClicks(f.Ctx, map[link.ID]totals.Clicks{
			ids[0]: {People: 2, Earliest: now, Latest: now},
			ids[1]: {People: 5, Earliest: past, Latest: now},
			ids[2]: {People: 9, Earliest: past, Latest: past},
			ids[3]: {Bots: 9, Earliest: now, Latest: now},
		}))
		rank := func(tag string, limit int) (all []totals.Ranked) {
			for next, err := range f.Ranking(f.Ctx, totals.Scope{Workspace: f.Caller.Workspace, Tag: tag}, f.In(-time.Hour), f.In(time.Hour)) {
				require.NoError(t, err)
				if all = append(all, next); len(all) == limit {
					break
				}
			}
			return all
		}
		want := []totals.Ranked{{ID: ids[1], People: 5}, {ID: ids[0], People: 2}}
		assert.Equal(t, want, rank("", 10))
		assert.Equal(t, want[:1], rank("", 1))
		assert.Equal(t, want[:1], rank("t", 10))
	})

	s.Run("a link's first tags outlast every change, and are erased with it", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(link.Input{Settings: link.Settings{URL: linktest.Page, Tags: []string{"a"}}}, link.Input{Settings: link.Settings{URL: linktest.Page}}))
		in := func(set totals.Set) (found []link.ID) {
			require.NoError(t, f.EachIn(f.Ctx, set, 0, func(id link.ID) error {
				found = append(found, id)
				return nil
			}))
			return found
		}
		a := totals.Scope{Workspace: f.Caller.Workspace, Tag: "a"}
		for _, step := range []struct {
			tags         []string
			gained, lost []link.ID
		}{{[]string{"b"}, nil, ids[:1]}, {[]string{"a", "c"}, ids[1:], nil}, {nil, nil, ids[:1]}} {
			for _, id := range ids {
				var edit link.Edit
				edit.Give("tags", step.tags)
				f.MustUpdate(id, edit)
			}
			assert.Equal(t, step.gained, in(a.Gained()))
			assert.Equal(t, step.lost, in(a.Lost()))
			first := map[link.ID][]string{}
			require.NoError(t, f.EachOrigin(f.Ctx, ids, func(o totals.Origin) { first[o.ID] = o.Tags }))
			assert.Equal(t, map[link.ID][]string{ids[0]: {"a"}, ids[1]: {}}, first)
		}
		require.NoError(t, f.Delete(f.Ctx, f.Caller, ids[0], nil))
		f.MustErase(ids[0])
		assert.NotContains(t, f.Raw(ids[0]), "firstTags")
		require.NoError(t, f.MarkErased(f.Ctx, ids[:1]))
	})

	s.Run("an erased link waits until its clicks are erased", func(t *testing.T, f *linktest.Fixture) {
		made := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
		require.NoError(t, f.Delete(f.Ctx, f.Caller, made.ID, nil))
		f.MustErase(made.ID)

		waiting, err := f.AwaitingErasure(f.Ctx, 10)
		require.NoError(t, err)
		assert.Equal(t, []totals.Tombstone{{ID: made.ID, Workspace: made.Workspace}}, waiting)
		require.NoError(t, f.MarkErased(f.Ctx, []link.ID{made.ID}))
		waiting, err = f.AwaitingErasure(f.Ctx, 10)
		require.NoError(t, err)
		assert.Empty(t, waiting)
	})
}
