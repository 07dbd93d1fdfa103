package link

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/access"
)

func TestBulkChanges(t *testing.T) {
	s := newSite(t)

	s.run("edit each link once, and go on past those that refuse", func(t *testing.T, f *fixture) {
		var full []string
		for i := range maxTags {
			full = append(full, strconv.Itoa(i))
		}
		ids := idsOf(f.createAll(Input{URL: page, Tags: []string{"keep", "old"}}, Input{URL: page, Tags: full}, Input{URL: page}))
		stranger := s.server(t)
		foreign := stranger.create(Input{URL: page}).ID

		results, err := f.UpdateMany(f.ctx, f.caller, append(ids, foreign, ids[0]), BulkEdit{
			Edit: Edit{Disabled: Set(true), Password: Set("open sesame")}, AddTags: []string{" new"}, RemoveTags: []string{"old "},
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
		ids := idsOf(f.createAll(slices.Repeat([]Input{{URL: page}}, 33)...))
		foreign := s.server(t).create(Input{URL: page}).ID
		refusals, err := f.DeleteMany(f.ctx, f.caller, append([]ID{foreign}, ids[1:]...))
		require.NoError(t, err)
		refused(t, refusals[0], "NOT_FOUND id")
		assert.Equal(t, make([]error, len(ids)-1), refusals[1:])
		assert.Equal(t, 1, f.count())
		assert.Equal(t, Active, f.status(foreign))
	})

	s.run("refuse a call that makes no sense as a whole", func(t *testing.T, f *fixture) {
		ids := []ID{f.create(Input{URL: page}).ID}
		for want, bulk := range map[string]BulkEdit{
			"INVALID alias":      {Edit: Edit{Alias: Set("one")}},
			"INVALID tags":       {Edit: Edit{Tags: Null[[]string]()}, AddTags: []string{"a"}},
			"INVALID addTags":    {AddTags: []string{" "}},
			"INVALID removeTags": {AddTags: []string{"a"}, RemoveTags: []string{"a"}},
		} {
			_, err := f.UpdateMany(f.ctx, f.caller, ids, bulk)
			refused(t, err, want)
		}
		_, err := f.DeleteMany(f.ctx, f.caller, slices.Repeat(ids, MaxBulk+1))
		refused(t, err, "LIMIT_EXCEEDED ids")
		_, err = f.DeleteMany(f.ctx, f.with(access.ReadLinks), ids)
		refused(t, err, "FORBIDDEN")
		assert.EqualValues(t, 1, f.get(ids[0]).Revision)
	})
}
