package tag_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/tag"
	"hopline/internal/platform/ratelimit"
)

// withEdits returns a fixture whose caller has that quota. The job takes every workspace's changes, so it has a database of its own.
func withEdits(t *testing.T, perHour int) *linktest.Fixture {
	f := linktest.NewSite(t).Server(t)
	f.Limiter = ratelimit.New(nil, nil, f.Clock.Now, testenv.Logger(t))
	f.Caller.Quota = auth.Quota{EditsPerHour: perHour, Account: "account"}
	return f
}

func TestTheJobLeavesItsStarterSomeEdits(t *testing.T) {
	f := withEdits(t, 10)
	links := f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, Tags: []string{"old"}}}}, 11)...)
	_, err := f.RemoveTag(f.Ctx, f.Caller, "old")
	require.NoError(t, err)
	require.NoError(t, f.TagJob(allowed).Run(f.Ctx, nil))
	assert.Equal(t, 2, f.Limiter.Peek(f.Ctx, f.EditQuota(f.Caller).Counters()...).Remaining)
	f.MustUpdate(links[0].ID, link.Edit{Settings: link.Settings{Title: "new"}})
	f.Clock.Advance(time.Hour)
	require.NoError(t, f.TagJob(allowed).Run(f.Ctx, nil))
	assert.Empty(t, allTags(f, ""))
}

func TestAChangeThatNeedsMoreThanTheQuotaIsAJobThatWaits(t *testing.T) {
	f := withEdits(t, 2)
	f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, Tags: []string{"old"}}}}, 3)...)
	change, err := f.RenameTag(f.Ctx, f.Caller, "old", "new")
	require.NoError(t, err)
	assert.False(t, change.Done)
	require.NoError(t, f.TagJob(allowed).Run(f.Ctx, nil))
	running, err := f.RunningTagChange(f.Ctx, f.Caller)
	require.NoError(t, err)
	assert.Equal(t, &tag.Change{From: "old", To: "new", Changed: 2}, running)
	f.Clock.Advance(time.Hour)
	require.NoError(t, f.TagJob(allowed).Run(f.Ctx, nil))
	assert.Equal(t, []tag.Tag{{Name: "new", Links: 3, Exact: true}}, allTags(f, ""))
}
