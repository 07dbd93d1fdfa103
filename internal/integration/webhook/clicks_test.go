package webhook

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
)

// requireClicks checks that n clicks arrived, and none twice.
func (r *receiver) requireClicks(t *testing.T, n int) {
	t.Helper()
	total, distinct := 0, map[string]bool{}
	for _, m := range r.got() {
		for _, c := range m.Data.Clicks {
			total, distinct[c.Cursor] = total+1, true
		}
	}
	require.Equal(t, [2]int{n, n}, [2]int{total, len(distinct)})
}

func TestClicksComeInBatchesFromWhenTheyWereChosen(t *testing.T) {
	f := newFixture(t)
	l := f.link(owner, link.Input{Settings: link.Settings{ExternalID: "order-7", Metadata: `{"list":4}`}})
	f.click(l, 3)
	r, deaf := f.receiver(owner, Clicks), f.receiver(owner, LinkDeleted)
	f.click(l, 2100)
	f.click(f.link(stranger, link.Input{}), 5)
	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() { assert.NoError(t, f.ClickJob().Run(t.Context(), nil)) })
	}
	workers.Wait()
	f.send()

	r.requireClicks(t, 2100)
	assert.Len(t, r.got(), 3)
	assert.Empty(t, deaf.got())
	c := r.got()[0].Data.Clicks[0]
	assert.Equal(t, []any{l.ID.Public(), l.Code, new("order-7"), "GB", f.now()}, []any{c.LinkID, c.Code, c.ExternalID, c.Country, c.At})
	assert.JSONEq(t, `{"list":4}`, string(c.Metadata))

	f.edit(r, Edit{Enabled: new(false)})
	f.click(l, 7)
	f.batch()
	f.edit(r, Edit{Enabled: new(true)})
	f.click(l, 1)
	f.edit(r, Edit{Description: new("An edit skips no click")})
	f.batch()
	f.send()
	r.requireClicks(t, 2101)
}

func TestAWorkerThatDiesAfterRecordingABatchRepeatsAndLosesNoClick(t *testing.T) {
	f := newFixture(t)
	r, l := f.receiver(owner, Clicks), f.link(owner, link.Input{})
	f.click(l, 4)
	f.batch()
	_, err := f.endpoints.UpdateByID(t.Context(), r.ID, bson.M{"$set": bson.M{"feed": r.Feed}})
	require.NoError(t, err)
	f.click(l, 3)
	f.batch()
	f.send()
	r.requireClicks(t, 7)
}

func TestLargeMetadataMakesSmallerBatches(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, Clicks)
	f.click(f.link(owner, link.Input{Settings: link.Settings{Metadata: link.JSON(`{"a":"` + strings.Repeat("x", 4000) + `"}`)}}), 300)
	f.batch()
	f.send()
	r.requireClicks(t, 300)
	for _, m := range r.got() {
		assert.Less(t, len(m.body), 600<<10)
	}
}

func TestBatchingGoesOnPastClicksThatAreGone(t *testing.T) {
	f := newFixture(t)
	r, kept, deleted := f.receiver(owner, Clicks), f.link(owner, link.Input{}), f.link(owner, link.Input{})
	f.click(kept, 200)
	f.clock.Advance(402 * 24 * time.Hour)
	require.NoError(t, f.opts.Ledger.Expire(t.Context()))
	f.click(deleted, 2)
	require.NoError(t, f.links.Delete(t.Context(), owner, deleted.ID, nil))
	_, err := f.links.Erase(t.Context(), owner, []link.ID{deleted.ID})
	require.NoError(t, err)
	f.batch()
	assert.Empty(t, f.log(r, ""))
	f.click(kept, 3)
	f.batch()
	f.send()
	r.requireClicks(t, 3)
}

func TestTheClicksOfALinkInTheTrashAreSent(t *testing.T) {
	f := newFixture(t)
	r, l := f.receiver(owner, Clicks), f.link(owner, link.Input{})
	f.click(l, 2)
	require.NoError(t, f.links.Delete(t.Context(), owner, l.ID, nil))
	f.batch()
	f.send()
	r.requireClicks(t, 2)
}
