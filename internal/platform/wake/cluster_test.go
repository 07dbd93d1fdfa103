package wake

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
)

func TestTheStreamMovesToANewPrimary(t *testing.T) {
	t.Parallel()
	p := newProbe(t, testenv.ReplicaSet(t).URL)
	s := p.stream.Subscribe(Topic{Collection: "notes"})
	require.True(t, p.wakes(s, p.insert("notes")))

	admin := p.db.Client().Database("admin")
	testenv.Eventually(t, "the primary steps down", func() bool {
		return admin.RunCommand(t.Context(), bson.M{"replSetStepDown": 60}).Err() == nil
	})
	testenv.Eventually(t, "the cursor on the former primary is given up", func() bool { return woken(p.unused) })
	assert.True(t, p.wakes(s, p.insert("notes")))
}

func TestTheStreamNeverOpensOnAShardedCluster(t *testing.T) {
	t.Parallel()
	var stream Stream
	s := stream.Subscribe(Topic{Collection: "notes"})
	stream.Run(t.Context(), connect(t, testenv.Sharded(t).URL), testenv.Logger(t))
	assert.False(t, stream.open.Load())
	assert.False(t, woken(s))
}
