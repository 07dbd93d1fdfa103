package erasure

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// accounts has workspaces that are due until they are finished.
type accounts struct{ due []auth.WorkspaceID }

func (a *accounts) WorkspacesToErase(context.Context) ([]auth.WorkspaceID, error) {
	return slices.Clone(a.due), nil
}

func (a *accounts) FinishWorkspace(_ context.Context, id auth.WorkspaceID) error {
	a.due = slices.DeleteFunc(a.due, func(due auth.WorkspaceID) bool { return due == id })
	return nil
}

func (*accounts) UsersToErase(context.Context) ([]workspace.ErasedUser, error) { return nil, nil }
func (*accounts) FinishUser(context.Context, auth.UserID) error                { return nil }

func TestErasuresTakeTurnsFinishLastAndAreRepeated(t *testing.T) {
	t.Parallel()
	a, clock := &accounts{[]auth.WorkspaceID{"failing", "large", "small"}}, testenv.NewClock(time.Now())
	pages, broken := map[auth.WorkspaceID]int{"large": 3}, errors.New("broken")
	var last []auth.WorkspaceID
	opts := Options{DB: testenv.MigratedMongo(t, Schema), Accounts: a, Now: clock.Now, OfWorkspace: []Eraser[auth.WorkspaceID]{
		func(_ context.Context, id auth.WorkspaceID) (bool, error) {
			if id == "failing" {
				return true, broken
			}
			pages[id]--
			return pages[id] <= 0, nil
		},
		func(_ context.Context, id auth.WorkspaceID) (bool, error) {
			last = append(last, id)
			return true, nil
		},
	}}
	// Each run is by a new worker.
	run := func() error { return Job(opts).Run(t.Context(), nil) }

	for range idleTurns {
		require.NoError(t, run())
	}
	assert.Len(t, a.due, 3)
	require.ErrorIs(t, run(), broken)
	assert.Equal(t, []auth.WorkspaceID{"failing", "large"}, a.due)
	broken = nil
	require.NoError(t, run())
	require.NoError(t, run())
	assert.Empty(t, a.due)
	assert.Equal(t, []auth.WorkspaceID{"small", "failing", "large"}, last)

	for _, delay := range sweepDelays {
		last = nil
		require.NoError(t, run())
		assert.Empty(t, last)
		clock.Advance(delay)
		require.NoError(t, run())
		assert.Len(t, last, 3)
	}
	last = nil
	clock.Advance(24 * time.Hour)
	require.NoError(t, run())
	assert.Empty(t, last)
}
