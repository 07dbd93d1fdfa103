package service_test

import (
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/service"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestBulkChanges(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("edit each link once, and go on past those that refuse", func(t *testing.T, f *linktest.Fixture) {
		var full []string
		for i := range link.MaxTags {
			full = append(full, strconv.Itoa(i))
		}
		ids := linktest.IDsOf(f.MustCreateAll(link.Input{Settings: link.Settings{URL: linktest.Page, Tags: []string{"keep", "old"}}}, link.Input{Settings: link.Settings{URL: linktest.Page, Tags: full}}, link.Input{Settings: link.Settings{URL: linktest.Page}}))
		stranger := s.Server(t)
		foreign := stranger.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID

		results, err := f.UpdateMany(f.Ctx, f.Caller, append(ids, foreign, ids[0]), service.BulkEdit{
			Edit: link.Edit{Settings: link.Settings{Disabled: true}, Password: link.Set("open sesame")}, AddTags: []string{" new"}, RemoveTags: []string{"old "},
		})
		require.NoError(t, err)
		assert.Equal(t, []string{"keep", "new"}, results[0].Link.Tags)
		linktest.Refused(t, results[1].Err, "LIMIT_EXCEEDED tags")
		assert.Equal(t, []string{"new"}, results[2].Link.Tags)
		assert.True(t, results[2].Link.Protected())
		linktest.Refused(t, results[3].Err, "NOT_FOUND id")
		assert.Equal(t, results[0], results[4])
		assert.EqualValues(t, 2, f.MustGet(ids[0]).Revision)
		assert.Equal(t, []link.Status{link.Disabled, link.Active, link.Active}, []link.Status{f.Status(ids[0]), f.Status(ids[1]), f.Status(foreign)})
	})

	s.Run("delete only the caller's links", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page}}}, 33)...))
		foreign := s.Server(t).MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		refusals, err := f.DeleteMany(f.Ctx, f.Caller, append([]link.ID{foreign}, ids[1:]...))
		require.NoError(t, err)
		linktest.Refused(t, refusals[0], "NOT_FOUND id")
		assert.Equal(t, make([]error, len(ids)-1), refusals[1:])
		assert.Equal(t, 1, f.Total())
		assert.Equal(t, link.Active, f.Status(foreign))
	})

	s.Run("take one read and one write, and start over only for a link that someone else wrote to", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(linktest.Pages(200)...))
		var commands []string
		racing := f.Watched(func(command string) {
			if commands = append(commands, command); len(commands) == 1 {
				f.MustUpdate(ids[0], link.Edit{Settings: link.Settings{Title: "kept"}})
				require.NoError(t, f.Delete(f.Ctx, f.Caller, ids[1], nil))
			}
		})
		results, err := racing.UpdateMany(f.Ctx, f.Caller, ids, service.BulkEdit{AddTags: []string{"new"}})
		require.NoError(t, err)
		assert.Equal(t, []string{"find", "bulkWrite", "find", "bulkWrite"}, commands)
		assert.Equal(t, f.MustGet(ids[0]), results[0].Link)
		assert.Equal(t, "kept", results[0].Link.Title)
		linktest.Refused(t, results[1].Err, "NOT_FOUND id")
		assert.EqualValues(t, 2, f.MustGet(ids[2]).Revision)
	})

	s.Run("that race delete each link once", func(t *testing.T, f *linktest.Fixture) {
		ids := linktest.IDsOf(f.MustCreateAll(linktest.Pages(50)...))
		deleted := make([]atomic.Int32, len(ids))
		linktest.Simultaneously(4, func(int) {
			refusals, err := f.DeleteMany(f.Ctx, f.Caller, ids)
			assert.NoError(t, err)
			for i, refusal := range refusals {
				if refusal == nil {
					deleted[i].Add(1)
				}
			}
		})
		for i := range deleted {
			assert.EqualValues(t, 1, deleted[i].Load())
		}
	})

	s.Run("refuse a call that makes no sense as a whole", func(t *testing.T, f *linktest.Fixture) {
		ids := []link.ID{f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID}
		for want, bulk := range map[string]service.BulkEdit{
			"INVALID alias":      {Edit: link.Edit{Alias: link.Set("one")}},
			"INVALID tags":       {Edit: link.Edit{Blanks: link.Null("tags")}, AddTags: []string{"a"}},
			"INVALID addTags":    {AddTags: []string{" "}},
			"INVALID removeTags": {AddTags: []string{"a"}, RemoveTags: []string{"a"}},
		} {
			_, err := f.UpdateMany(f.Ctx, f.Caller, ids, bulk)
			linktest.Refused(t, err, want)
		}
		_, err := f.DeleteMany(f.Ctx, f.Caller, slices.Repeat(ids, link.MaxBulk+1))
		linktest.Refused(t, err, "LIMIT_EXCEEDED ids")
		_, err = f.DeleteMany(f.Ctx, f.With(auth.ReadLinks), ids)
		linktest.Refused(t, err, "FORBIDDEN")
		assert.EqualValues(t, 1, f.MustGet(ids[0]).Revision)
	})
}
