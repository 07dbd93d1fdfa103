package link

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/platform/paging"
)

func TestTags(t *testing.T) {
	s := newSite(t)
	tagged := func(tags ...string) Input { return Input{Settings: Settings{URL: page, Tags: tags, ExternalID: "x"}} }

	s.run("are listed in order with their live links", func(t *testing.T, f *fixture) {
		s.server(t).create(tagged("foreign", "sale"))
		links := f.createAll(tagged("gone"), tagged("日本", "sale", "$a.b"), tagged("sale 2", "sale"), tagged("Z"), tagged())
		require.NoError(t, f.Delete(f.ctx, f.caller, links[0].ID))
		assert.Equal(t, []Tag{{"$a.b", 1, true}, {"Z", 1, true}, {"sale", 2, true}, {"sale 2", 1, true}, {"日本", 1, true}}, f.allTags(""))
		assert.Equal(t, []Tag{{"sale", 2, true}, {"sale 2", 1, true}}, f.allTags("sale"))
		assert.Empty(t, f.allTags("."))
	})

	s.run("on few links are renamed, merged and removed at once", func(t *testing.T, f *fixture) {
		stranger := s.server(t)
		stranger.create(tagged("a"))
		ids := idsOf(f.createAll(tagged("a", "z"), tagged("b", "a")))
		change, err := f.RenameTag(f.ctx, f.caller, " a", "b")
		require.NoError(t, err)
		assert.Equal(t, TagChange{From: "a", To: "b", Changed: 2, Done: true}, change)
		assert.Equal(t, []string{"b", "z"}, f.get(ids[0]).Tags)
		assert.Equal(t, []string{"b"}, f.get(ids[1]).Tags)
		assert.Equal(t, f.caller.ID, f.allVersions(ids[0], 5)[0].By.ID)

		_, err = f.RemoveTag(f.ctx, f.caller, "b")
		require.NoError(t, err)
		assert.Equal(t, []Tag{{"z", 1, true}}, f.allTags(""))
		assert.Equal(t, []Tag{{"a", 1, true}}, stranger.allTags(""))
	})

	s.run("on many links are renamed by a job that resumes", func(t *testing.T, f *fixture) {
		const many = sweepPage + 3
		f.createAll(slices.Repeat([]Input{tagged("old")}, many)...)
		f.create(tagged("other"))
		for range 2 {
			change, err := f.RenameTag(f.ctx, f.caller, "old", "new")
			require.NoError(t, err)
			assert.Equal(t, TagChange{From: "old", To: "new"}, change)
		}
		_, err := f.RenameTag(f.ctx, f.caller, "new", "old")
		refused(t, err, "LIMIT_EXCEEDED tag")
		_, err = f.RemoveTag(f.ctx, f.caller, "other")
		require.NoError(t, err)

		ctx, stop := context.WithCancel(f.ctx)
		defer stop()
		dying := f.open(s.db, Options{OnChange: func(context.Context, []ID) { stop() }})
		require.ErrorIs(t, dying.TagJob(allowed).Run(ctx, nil), context.Canceled)
		assert.Equal(t, []Tag{{"new", sweepPage, true}, {"old", 3, true}}, f.allTags(""))
		running, err := f.RunningTagChange(f.ctx, f.caller)
		require.NoError(t, err)
		assert.NotNil(t, running)

		require.NoError(t, f.TagJob(allowed).Run(f.ctx, nil))
		assert.Equal(t, []Tag{{"new", many, true}}, f.allTags(""))
		running, err = f.RunningTagChange(f.ctx, f.caller)
		require.NoError(t, err)
		assert.Nil(t, running)
		assert.Len(t, f.relay(), many+1)
	})

	s.run("refuse bad names, pages and callers", func(t *testing.T, f *fixture) {
		_, err := f.RenameTag(f.ctx, f.caller, "", "a\nb")
		refused(t, err, "INVALID tag", "INVALID to")
		_, err = f.RenameTag(f.ctx, f.caller, "a", "a ")
		refused(t, err, "INVALID to")
		_, err = f.RemoveTag(f.ctx, f.with(auth.ReadLinks), "a")
		refused(t, err, "FORBIDDEN")
		_, err = f.Tags(f.ctx, f.with(auth.ChangeLinks), "", paging.Request{})
		refused(t, err, "FORBIDDEN")
		_, err = f.Tags(f.ctx, f.caller, "", paging.Request{First: 1, After: "?"})
		refused(t, err, "BAD_REQUEST after")
	})
}
