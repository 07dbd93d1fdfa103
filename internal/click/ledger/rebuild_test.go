package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

var firstOfJune = time.Date(2024, 6, 1, 0, 10, 0, 0, time.UTC)

func TestARebuildReportsAndRepairsWhatDiffers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.newLink()
	stream, start := OfLink(id), firstOfJune.UnixMilli()
	f.send(clicksAt(id, firstOfJune, time.Hour, 72))
	f.fold()
	require.Empty(t, f.differences())

	_, err := f.summaries.DeleteOne(t.Context(), bson.M{"_id": PeriodAt(stream, start+Day, Day).id()})
	require.NoError(t, err)
	_, err = f.summaries.UpdateByID(t.Context(), PeriodAt(stream, start+2*Day+5*Hour, Hour).id(), bson.M{"$set": bson.M{"quarters": []byte{0, 9, 0}}})
	require.NoError(t, err)
	clickless := PeriodAt(stream, start+4*Day, Day)
	_, err = f.summaries.InsertOne(t.Context(), Summary{ID: clickless.id(), Period: clickless, Quarters: Series{0, 2, 0}})
	require.NoError(t, err)
	_, err = f.heads.UpdateByID(t.Context(), stream, bson.M{"$inc": bson.M{"people": 5}})
	require.NoError(t, err)

	const times = " clicks and 14 by bots, from 2024-06-01T00:10:00Z to 2024-06-03T23:10:00Z"
	assert.Equal(t, []Difference{
		{Stream: stream, What: "totals", Stored: "63" + times, Counted: "58" + times},
		{Stream: stream, What: "day 2024-06-02", Stored: "no summary", Counted: "19 clicks and 5 by bots"},
		{Stream: stream, What: "hour 2024-06-03 05:00", Stored: "9 clicks and 0 by bots", Counted: "1 clicks and 0 by bots"},
		{Stream: stream, What: "day 2024-06-05", Stored: "2 clicks and 0 by bots", Counted: "no summary"},
	}, f.differences())
	assert.Empty(t, f.differences())
	f.requireCountedOnce(t)
}

func TestARebuildAlsoCountsTheClicksThatAreFoldedMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.newLink()
	f.send(clicksAt(id, firstOfJune, time.Minute, 7))
	f.fold()
	_, err := f.heads.UpdateByID(t.Context(), OfLink(id), bson.M{"$inc": bson.M{"people": 5}})
	require.NoError(t, err)

	// A difference is reported after the recount and before the repair.
	_, err = f.Rebuild(t.Context(), func(Difference) {
		f.send(clicksAt(id, now, time.Minute, 3))
		f.fold()
	})
	require.NoError(t, err)
	require.Len(t, f.sent[OfLink(id)], 10)
	f.requireCountedOnce(t)
}

func TestARebuildKeepsTotalsAndSummariesWhoseClicksAreMissing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.newLink()
	f.send(clicksAt(id, firstOfJune, time.Hour, 30))
	f.fold()
	_, err := f.chunks.DeleteOne(t.Context(), bson.M{"stream": id})
	require.NoError(t, err)

	found := f.differences()
	require.Len(t, found, 1)
	assert.True(t, found[0].Kept)
	head, sent := f.head(OfLink(id)), f.sent[OfLink(id)]
	assert.Equal(t, totalsOf(OfLink(id), sent), head.Totals)
	f.requireSummaries(t, head, sent)
}
