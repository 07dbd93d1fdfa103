package tag_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/link/tag"
	"hopline/internal/platform/paging"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTags(t *testing.T) {
	s := linktest.NewSite(t)
	tagged := func(tags ...string) link.Input {
		return link.Input{Settings: link.Settings{URL: linktest.Page, Tags: tags, ExternalID: "x"}}
	}

	s.Run("are listed in order with their live links", func(t *testing.T, f *linktest.Fixture) {
		s.Server(t).MustCreate(tagged("foreign", "sale"))
		links := f.MustCreateAll(tagged("gone"), tagged("日本", "sale", "$a.b"), tagged("sale 2", "sale"), tagged("Z"), tagged())
		require.NoError(t, f.Delete(f.Ctx, f.Caller, links[0].ID, nil))
		assert.Equal(t, []tag.Tag{{"$a.b", 1, true}, {"Z", 1, true}, {"sale", 2, true}, {"sale 2", 1, true}, {"日本", 1, true}}, allTags(f, ""))
		assert.Equal(t, []tag.Tag{{"sale", 2, true}, {"sale 2", 1, true}}, allTags(f, "sale"))
		assert.Empty(t, allTags(f, "."))
	})

	s.Run("on few links are renamed, merged and removed at once", func(t *testing.T, f *linktest.Fixture) {
		stranger := s.Server(t)
		stranger.MustCreate(tagged("a"))
		ids := linktest.IDsOf(f.MustCreateAll(tagged("a", "z"), tagged("b", "a")))
		change, err := f.RenameTag(f.Ctx, f.Caller, " a", "b")
		require.NoError(t, err)
		assert.Equal(t, tag.Change{From: "a", To: "b", Changed: 2, Done: true}, change)
		assert.Equal(t, []string{"b", "z"}, f.MustGet(ids[0]).Tags)
		assert.Equal(t, []string{"b"}, f.MustGet(ids[1]).Tags)
		assert.Equal(t, f.Caller.ID, f.AllVersions(ids[0], 5)[0].By.ID)

		_, err = f.RemoveTag(f.Ctx, f.Caller, "b")
		require.NoError(t, err)
		assert.Equal(t, []tag.Tag{{"z", 1, true}}, allTags(f, ""))
		assert.Equal(t, []tag.Tag{{"a", 1, true}}, allTags(stranger, ""))
	})

	s.Run("on many links are renamed by a job that resumes", func(t *testing.T, f *linktest.Fixture) {
		const many = store.SweepPage + 3
		f.MustCreateAll(slices.Repeat([]link.Input{tagged("old")}, many)...)
		f.MustCreate(tagged("other"))
		for range 2 {
			change, err := f.RenameTag(f.Ctx, f.Caller, "old", "new")
			require.NoError(t, err)
			assert.Equal(t, tag.Change{From: "old", To: "new"}, change)
		}
		_, err := f.RenameTag(f.Ctx, f.Caller, "new", "old")
		linktest.Refused(t, err, "LIMIT_EXCEEDED tag")
		_, err = f.RemoveTag(f.Ctx, f.Caller, "other")
		require.NoError(t, err)

		ctx, stop := context.WithCancel(f.Ctx)
		defer stop()
		dying := f.Open(s.DB, store.Options{OnChange: func(context.Context, []link.ID) { stop() }})
		require.ErrorIs(t, dying.TagJob(allowed).Run(ctx, nil), context.Canceled)
		assert.Equal(t, []tag.Tag{{"new", store.SweepPage, true}, {"old", 3, true}}, allTags(f, ""))
		running, err := f.RunningTagChange(f.Ctx, f.Caller)
		require.NoError(t, err)
		assert.NotNil(t, running)

		require.NoError(t, f.TagJob(allowed).Run(f.Ctx, nil))
		assert.Equal(t, []tag.Tag{{"new", many, true}}, allTags(f, ""))
		running, err = f.RunningTagChange(f.Ctx, f.Caller)
		require.NoError(t, err)
		assert.Nil(t, running)
		assert.Len(t, f.Relay(), many+1)
	})

	s.Run("refuse bad names, pages and callers", func(t *testing.T, f *linktest.Fixture) {
		_, err := f.RenameTag(f.Ctx, f.Caller, "", "a\nb")
		linktest.Refused(t, err, "INVALID tag", "INVALID to")
		_, err = f.RenameTag(f.Ctx, f.Caller, "a", "a ")
		linktest.Refused(t, err, "INVALID to")
		_, err = f.RemoveTag(f.Ctx, f.With(auth.ReadLinks), "a")
		linktest.Refused(t, err, "FORBIDDEN")
		_, err = f.Tags(f.Ctx, f.With(auth.ChangeLinks), "", paging.Request{})
		linktest.Refused(t, err, "FORBIDDEN")
		_, err = f.Tags(f.Ctx, f.Caller, "", paging.Request{First: 1, After: "?"})
		linktest.Refused(t, err, "BAD_REQUEST after")
	})
}

// allowed is an [auth.Recheck] that lets every caller go on.
func allowed(context.Context, auth.WorkspaceID, string, time.Time, ...auth.Scope) error {
	return nil
}

// allTags reads the tags with that prefix, two to a page.
func allTags(f *linktest.Fixture, prefix string) (all []tag.Tag) {
	f.T.Helper()
	for request := (paging.Request{First: 2}); ; {
		page, err := f.Tags(f.Ctx, f.Caller, prefix, request)
		require.NoError(f.T, err)
		if all = append(all, page.Items...); !page.More {
			return all
		}
		request.After = page.Cursors[1]
	}
}
