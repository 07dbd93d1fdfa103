package title

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/egress"
)

func TestNoPageIsFetchedForADeletedWorkspace(t *testing.T) {
	f := newFixture(t)
	f.create("/page", true)
	fetcher := New(f.links.Store, egress.New(egress.Options{AllowPrivate: true}), testenv.Logger(t))
	fetcher.Deleted = func(workspace auth.WorkspaceID) bool { return workspace == owner.Workspace }
	require.NoError(t, fetcher.Job().Run(t.Context(), nil))

	f.work(egress.Options{AllowPrivate: true})
	assert.Zero(t, f.visits.Load(), "its wait has ended, so it holds up no other link")
}
