package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/link/outbox"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type event struct {
	Revision int64  `bson:"revision"`
	Text     string `bson:"text"`
}

type document struct {
	ID       string            `bson:"_id"`
	Revision int64             `bson:"revision"`
	Box      outbox.Box[event] `bson:",inline"`
}

type fixture struct {
	t    *testing.T
	docs *mongo.Collection
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	docs := testenv.Mongo(t).Collection("things")
	_, err := docs.Indexes().CreateOne(t.Context(), outbox.Index())
	require.NoError(t, err)
	return fixture{t, docs}
}

// insert stores documents with one event each, the first of which has waited longest.
func (f fixture) insert(text string, ids ...string) {
	since := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	var docs []document
	for i, id := range ids {
		docs = append(docs, document{id, 1, outbox.Box[event]{Events: []event{{1, text}}, Since: since.Add(time.Duration(i) * time.Second)}})
	}
	_, err := f.docs.InsertMany(f.t.Context(), docs)
	require.NoError(f.t, err)
}

// replace writes the next revision of a document as the link store does, with the box that the expressions give.
func (f fixture) replace(id string, revision int64, box bson.M) {
	replacement := bson.M{"_id": id, "revision": revision}
	maps.Copy(replacement, box)
	_, err := f.docs.UpdateByID(f.t.Context(), id, bson.A{bson.M{"$replaceWith": replacement}})
	require.NoError(f.t, err)
}

func (f fixture) add(id string, revision int64, text string) {
	f.replace(id, revision, outbox.Append(event{revision, text}))
}

func (f fixture) stored(id string) (doc document) {
	require.NoError(f.t, f.docs.FindOne(f.t.Context(), bson.M{"_id": id}).Decode(&doc))
	return doc
}

// relay delivers one batch and returns it. Each function runs during the delivery.
func (f fixture) relay(during ...func()) (batch []*document) {
	n, err := outbox.Relay(f.t.Context(), f.docs, func(_ context.Context, docs []*document) error {
		require.NotEmpty(f.t, docs)
		batch = docs
		for _, act := range during {
			act()
		}
		return nil
	})
	require.NoError(f.t, err)
	require.Len(f.t, batch, n)
	return batch
}

func (f fixture) waiting() bool {
	waiting, err := outbox.Waiting(f.t.Context(), f.docs)
	require.NoError(f.t, err)
	return waiting
}

// events lists a batch as "id/revision".
func events(batch []*document) (all []string) {
	for _, doc := range batch {
		for _, e := range doc.Box.Events {
			all = append(all, fmt.Sprint(doc.ID, "/", e.Revision))
		}
	}
	return all
}

func sizeOf(t *testing.T, e event) int {
	encoded, err := bson.Marshal(e)
	require.NoError(t, err)
	return len(encoded)
}

func TestEventsAreDeliveredInOrderAndTheLongestWaitFirst(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "c", "a", "b")
	f.add("c", 2, "edited")
	f.add("a", 2, "edited")
	f.add("c", 3, "edited again")

	assert.Equal(t, []string{"c/1", "c/2", "c/3", "a/1", "a/2", "b/1"}, events(f.relay()))
	assert.Empty(t, f.relay())
}

func TestADocumentKeepsNoOutboxFieldAfterDelivery(t *testing.T) {
	f := newFixture(t)
	assert.False(t, f.waiting())
	f.insert("created", "a")
	f.add("a", 2, "edited")
	assert.True(t, f.waiting())

	f.relay()
	assert.False(t, f.waiting())
	var stored bson.M
	require.NoError(t, f.docs.FindOne(t.Context(), bson.M{}).Decode(&stored))
	assert.Equal(t, bson.M{"_id": "a", "revision": int64(2)}, stored)
}

func TestAFailedDeliveryIsRepeated(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "a", "b")
	down := errors.New("the receiver is down")

	n, err := outbox.Relay(t.Context(), f.docs, func(context.Context, []*document) error { return down })
	require.ErrorIs(t, err, down)
	assert.Zero(t, n)
	assert.Equal(t, []string{"a/1", "b/1"}, events(f.relay()))
}

func TestADeliveryIsRepeatedIfTheRelayStopsBeforeRemovingIt(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "a")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	_, err := outbox.Relay(ctx, f.docs, func(context.Context, []*document) error {
		stop()
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"a/1"}, events(f.relay()))
}

func TestAnEventAddedDuringDeliveryWaitsBehindOtherDocuments(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "busy")
	f.add("busy", 2, "edited")

	first := f.relay(func() {
		f.add("busy", 3, "edited meanwhile")
		f.insert("created", "other", "another")
	})
	assert.Equal(t, []string{"busy/1", "busy/2"}, events(first))
	assert.Equal(t, sizeOf(t, event{3, "edited meanwhile"}), f.stored("busy").Box.Bytes)
	assert.Equal(t, []string{"other/1", "another/1", "busy/3"}, events(f.relay()))
}

func TestTwoRelaysAtOnceLoseNothing(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "a")

	f.relay(func() {
		f.add("a", 2, "edited")
		assert.Equal(t, []string{"a/1", "a/2"}, events(f.relay()))
		f.add("a", 3, "edited again")
	})
	assert.Equal(t, []string{"a/3"}, events(f.relay()))
}

func TestKeepCarriesWaitingEventsAndRevivesNone(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "a")
	f.add("a", 2, "edited")
	before := f.stored("a").Box

	f.replace("a", 3, outbox.Keep())
	assert.Equal(t, before, f.stored("a").Box)

	f.relay()
	f.replace("a", 4, outbox.Keep())
	assert.Zero(t, f.stored("a").Box)
	assert.False(t, f.waiting())
}

func TestABatchHasAtMost500Documents(t *testing.T) {
	f := newFixture(t)
	var ids []string
	for i := range 501 {
		ids = append(ids, fmt.Sprint(i))
	}
	f.insert("created", ids...)

	assert.Len(t, f.relay(), 500)
	assert.Equal(t, []string{"500/1"}, events(f.relay()))
}

func TestABatchEndsWithTheDocumentThatReaches8MB(t *testing.T) {
	f := newFixture(t)
	f.insert(strings.Repeat("x", 3<<20), "a", "b", "c", "d")
	assert.Equal(t, []string{"a/1", "b/1", "c/1"}, events(f.relay()))
	assert.Equal(t, []string{"d/1"}, events(f.relay()))

	f.insert(strings.Repeat("x", 9<<20), "larger than a batch")
	assert.Len(t, f.relay(), 1)
	assert.False(t, f.waiting())
}

func TestAppendStoresADollarTextAsItIs(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "a")
	f.relay()

	var want []event
	var size int
	for i, text := range []string{"$revision", "$$NOW", "$$REMOVE", "$"} {
		e := event{int64(i + 2), text}
		f.add("a", e.Revision, e.Text)
		want, size = append(want, e), size+sizeOf(t, e)
	}
	batch := f.relay()
	require.Len(t, batch, 1)
	assert.Equal(t, want, batch[0].Box.Events)
	assert.Equal(t, size, batch[0].Box.Bytes)
}

func TestAppendComputedReadsTheStoredDocument(t *testing.T) {
	f := newFixture(t)
	f.insert("created", "a")
	f.replace("a", 2, outbox.AppendComputed(bson.M{"revision": bson.M{"$add": bson.A{"$revision", 1}}, "text": "$_id"}))
	assert.Equal(t, []event{{1, "created"}, {2, "a"}}, f.stored("a").Box.Events)
}
