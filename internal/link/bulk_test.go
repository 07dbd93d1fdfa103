package link

import (
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
)

func TestBulkChanges(t *testing.T) {
	s := newSite(t)

	s.run("edit each link once, and go on past those that refuse", func(t *testing.T, f *fixture) {
		var full []string
		for i := range MaxTags {
			full = append(full, strconv.Itoa(i))
		}
		ids := idsOf(f.createAll(Input{Settings: Settings{URL: page, Tags: []string{"keep", "old"}}}, Input{Settings: Settings{URL: page, Tags: full}}, Input{Settings: Settings{URL: page}}))
		stranger := s.server(t)
		foreign := stranger.create(Input{Settings: Settings{URL: page}}).ID

		results, err := f.UpdateMany(f.ctx, f.caller, append(ids, foreign, ids[0]), BulkEdit{
			Edit: Edit{Settings: Settings{Disabled: true}, Password: Set("open sesame")}, AddTags: []string{" new"}, RemoveTags: []string{"old "},
		})
		require.NoError(t, err)
		assert.Equal(t, []string{"keep", "new"}, results[0].Link.Tags)
		refused(t, results[1].Err, "LIMIT_EXCEEDED tags")
		assert.Equal(t, []string{"new"}, results[2].Link.Tags)
		assert.True(t, results[2].Link.Protected())
		refused(t, results[3].Err, "NOT_FOUND id")
		assert.Equal(t, results[0], results[4])
		assert.EqualValues(t, 2, f.get(ids[0]).Revision)
		assert.Equal(t, []Status{Disabled, Active, Active}, []Status{f.status(ids[0]), f.status(ids[1]), f.status(foreign)})
	})

	s.run("delete only the caller's links", func(t *testing.T, f *fixture) {
		ids := idsOf(f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page}}}, 33)...))
		foreign := s.server(t).create(Input{Settings: Settings{URL: page}}).ID
		refusals, err := f.DeleteMany(f.ctx, f.caller, append([]ID{foreign}, ids[1:]...))
		require.NoError(t, err)
		refused(t, refusals[0], "NOT_FOUND id")
		assert.Equal(t, make([]error, len(ids)-1), refusals[1:])
		assert.Equal(t, 1, f.count())
		assert.Equal(t, Active, f.status(foreign))
	})

	s.run("take one read and one write, and start over only for a link that someone else wrote to", func(t *testing.T, f *fixture) {
		ids := idsOf(f.createAll(pages(200)...))
		var commands []string
		racing := f.watched(func(command string) {
			if commands = append(commands, command); len(commands) == 1 {
				f.update(ids[0], Edit{Settings: Settings{Title: "kept"}})
				require.NoError(t, f.Delete(f.ctx, f.caller, ids[1]))
			}
		})
		results, err := racing.UpdateMany(f.ctx, f.caller, ids, BulkEdit{AddTags: []string{"new"}})
		require.NoError(t, err)
		assert.Equal(t, []string{"find", "bulkWrite", "find", "bulkWrite"}, commands)
		assert.Equal(t, f.get(ids[0]), results[0].Link)
		assert.Equal(t, "kept", results[0].Link.Title)
		refused(t, results[1].Err, "NOT_FOUND id")
		assert.EqualValues(t, 2, f.get(ids[2]).Revision)
	})

	s.run("that race delete each link once", func(t *testing.T, f *fixture) {
		ids := idsOf(f.createAll(pages(50)...))
		deleted := make([]atomic.Int32, len(ids))
		simultaneously(4, func(int) {
			refusals, err := f.DeleteMany(f.ctx, f.caller, ids)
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

	s.run("refuse a call that makes no sense as a whole", func(t *testing.T, f *fixture) {
		ids := []ID{f.create(Input{Settings: Settings{URL: page}}).ID}
		for want, bulk := range map[string]BulkEdit{
			"INVALID alias":      {Edit: Edit{Alias: Set("one")}},
			"INVALID tags":       {Edit: Edit{Blanks: Null("tags")}, AddTags: []string{"a"}},
			"INVALID addTags":    {AddTags: []string{" "}},
			"INVALID removeTags": {AddTags: []string{"a"}, RemoveTags: []string{"a"}},
		} {
			_, err := f.UpdateMany(f.ctx, f.caller, ids, bulk)
			refused(t, err, want)
		}
		_, err := f.DeleteMany(f.ctx, f.caller, slices.Repeat(ids, MaxBulk+1))
		refused(t, err, "LIMIT_EXCEEDED ids")
		_, err = f.DeleteMany(f.ctx, f.with(auth.ReadLinks), ids)
		refused(t, err, "FORBIDDEN")
		assert.EqualValues(t, 1, f.get(ids[0]).Revision)
	})
}
