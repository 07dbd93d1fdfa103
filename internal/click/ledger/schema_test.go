package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/dev/oldledger"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// The first release wrote a round's links, then its workspaces, and then marked its batches one by one.
func TestARoundThatTheFirstReleaseLeftAtAnyStepIsFinishedOnce(t *testing.T) {
	t.Parallel()
	for steps := range 5 {
		f := newFixture(t)
		links := []link.ID{f.newLinkIn(0), f.newLinkIn(1)}
		f.send(clicksAt(links[0], now.Add(-3*time.Hour), time.Minute, 43))
		f.fold()
		f.send(clicksAt(links[0], now.Add(-4*time.Hour), time.Minute, 30), clicksAt(links[1], now, time.Second, 2))
		f.send(clicksAt(links[1], now.Add(time.Minute), time.Second, 1))
		shares, err := f.Inbox.Ready(t.Context(), click.Quiet, 1000, true)
		require.NoError(t, err)
		batches := shares[1].Batches
		require.NoError(t, oldledger.Rewind(t.Context(), f.db))

		const number = 2
		ofBatches, err := mongodb.FindAll[click.Packed](t.Context(), f.db.Collection("click_batches"), idIn(batches), options.Find().SetSort(mongodb.Keys("pendingSince")))
		require.NoError(t, err)
		for _, stream := range []Stream{OfLink(links[0]), OfLink(links[1]), f.workspace()}[:min(steps, 3)] {
			var clicks click.List
			for _, packed := range ofBatches {
				require.NoError(t, clicks.Unpack(packed, click.Whole))
			}
			if id, ok := stream.Link(); ok {
				clicks.Keep(func(c *click.Row) bool { return clicks.Text(c.Codes[click.LinkColumn]) == string(id) })
			}
			require.NoError(t, f.apply(t.Context(), round{Number: number, Share: click.Share{Partition: stream.Partition()}, Sizes: tiny}, &clicks))
		}
		if steps == 4 {
			_, err = f.db.Collection("click_batches").ReplaceOne(t.Context(), bson.M{"_id": batches[0]}, bson.M{})
			require.NoError(t, err)
		}
		_, err = f.state.ReplaceOne(t.Context(), bson.M{"_id": "round"}, bson.M{"number": number, "batches": batches, "sizes": tiny, "done": false})
		require.NoError(t, err)

		require.NoError(t, mongodb.Migrate(t.Context(), f.db, click.Schema, Schema))
		f.send(clicksAt(links[1], now.Add(time.Hour), time.Second, 1))
		f.fold()
		f.unmarked = 43
		f.requireCountedOnce(t)
		f.merge()
		require.Zero(t, f.head(f.workspace()).IncompleteFrom)
		f.unmarked = 0
		f.requireCountedOnce(t)
	}
}
