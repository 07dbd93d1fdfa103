package testenv

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv/cluster"
)

// ReplicaSet starts three MongoDB members, which are killed when the test ends.
func ReplicaSet(t testing.TB) *cluster.ReplicaSet { return startGroup(t, cluster.StartReplicaSet) }

// Sharded starts a cluster of two shards, which is killed when the test ends.
func Sharded(t testing.TB) *cluster.Sharded { return startGroup(t, cluster.StartSharded) }

// Sentinels starts two Redis servers and three sentinels, which are killed when the test ends.
func Sentinels(t testing.TB) *cluster.Sentinels { return startGroup(t, cluster.StartSentinels) }

func startGroup[G interface{ Stop() }](t testing.TB, start func(context.Context, string) (G, error)) G {
	t.Helper()
	group, err := start(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(group.Stop)
	return group
}
