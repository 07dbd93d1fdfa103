package webhook

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click/conversion"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/store"
)

func (f *fixture) narrowed(tag string, events ...Event) *receiver {
	f.links.Follower = f.Store
	r := f.receiver(owner, events...)
	f.edit(r, Edit{Tag: link.Set(tag)})
	return r
}

func (f *fixture) tagged(externalID string, tags ...string) *link.Link {
	return f.link(owner, link.Input{Settings: link.Settings{ExternalID: externalID, Tags: tags}})
}

// heard sends what waits, and returns each event that the receiver has got since the last call, with its link's external id.
func (f *fixture) heard(r *receiver) (events []string) {
	f.relay()
	f.batch()
	f.send()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.messages {
		for _, c := range m.Data.Clicks {
			events = append(events, "click "+*c.ExternalID)
		}
		if id := m.Data.Link.ExternalID; id != nil {
			events = append(events, string(m.Type)+" "+*id)
		}
	}
	r.messages = nil
	return events
}

func TestANarrowedEndpointHearsOnlyOfItsTagsLinks(t *testing.T) {
	f := newFixture(t)
	r, ctx := f.narrowed(" shop ", subscribable...), t.Context()
	own, other := f.tagged("own", "mail", "shop"), f.tagged("other", "mail", "Shop")
	f.click(other, 1500)
	f.click(own, 1)
	assert.ElementsMatch(t, []string{"link.created own", "click own"}, f.heard(r))

	require.NoError(t, f.ConsumeConversions(ctx, []conversion.Entry{
		{Conversion: &conversion.Conversion{ID: "1", Workspace: owner.Workspace, UnsentSince: f.now()}, Of: own},
		{Conversion: &conversion.Conversion{ID: "2", Workspace: owner.Workspace, UnsentSince: f.now()}, Of: other},
	}))
	sales := f.log(r, Pending)
	require.Len(t, sales, 1)
	assert.Contains(t, sales[0].Payload, `"own"`)

	for id, tag := range map[link.ID]string{own.ID: "mail", other.ID: "shop"} {
		_, err := f.links.Update(ctx, owner, id, link.Edit{Settings: link.Settings{Tags: []string{tag}}})
		require.NoError(t, err)
		require.NoError(t, f.links.Delete(ctx, owner, id, nil))
	}
	assert.ElementsMatch(t, []string{"link.updated own", "link.updated other", "link.deleted other"}, f.heard(r))

	_, err := f.Update(ctx, owner, r.ID, Edit{Tag: link.Set(" ")})
	linktest.Refused(t, err, "INVALID tag")
	f.edit(r, Edit{Description: new("Another edit keeps the tag")})
	assert.Equal(t, "shop", f.state(r).Tag)
	f.edit(r, Edit{Tag: link.Optional[string]{Present: true}})
	f.tagged("any")
	assert.Equal(t, []string{"link.created any"}, f.heard(r))
}

func TestANarrowedBatchIsNotRepeatedFromALaterCursor(t *testing.T) {
	f := newFixture(t)
	r, own := f.narrowed("shop", Clicks), f.tagged("own", "shop")
	f.click(f.tagged("other"), 2)
	f.batch()
	passed := f.state(r).Feed
	setFeed := func(to feedPosition) {
		_, err := f.endpoints.UpdateByID(t.Context(), r.ID, bson.M{"$set": bson.M{"feed": to}})
		require.NoError(t, err)
	}
	// One worker stores a batch from the start, while another, which saw fewer clicks, moves the cursor.
	setFeed(r.Feed)
	f.click(own, 1)
	f.batch()
	setFeed(passed)
	assert.Equal(t, []string{"click own"}, f.heard(r))
}

func TestANarrowedEndpointFollowsARenamingAndNeverWidens(t *testing.T) {
	f := newFixture(t)
	r, ctx := f.narrowed("shop", LinkCreated, Clicks), t.Context()
	own := f.tagged("own", "shop")
	f.click(own, 1)
	_, err := f.links.RenameTag(ctx, owner, "shop", "store")
	require.NoError(t, err)
	f.clock.Advance(time.Second)
	f.click(f.tagged("reuses the name", "shop"), 1)
	assert.ElementsMatch(t, []string{"link.created own", "click own"}, f.heard(r), "what waited under the old name arrives")
	assert.Equal(t, "store", f.state(r).Tag)

	_, err = f.links.RenameTag(ctx, owner, "store", "shop")
	linktest.Refused(t, err, "INVALID to")

	f.links.DiskRoom = func(bool) error { return link.OverLimit("tag", "The disk is full.") }
	_, err = f.links.RenameTag(ctx, owner, "store", "refused")
	require.Error(t, err)
	f.links.DiskRoom = func(bool) error { return nil }
	_, err = f.links.RemoveTag(ctx, owner, "store")
	require.NoError(t, err)
	f.click(own, 1)
	f.tagged("untagged")
	f.tagged("of a refused name", "refused")
	f.tagged("again", "store")
	assert.Equal(t, []string{"link.created again"}, f.heard(r))
}

func TestANarrowedEndpointCoversBothNamesWhileTheJobRenames(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	inputs := slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page, ExternalID: "old", Tags: []string{"shop"}}}}, store.SweepPage)
	made, err := f.links.CreateMany(ctx, owner, inputs, "")
	require.NoError(t, err)
	r := f.narrowed("shop", Clicks)
	change, err := f.links.RenameTag(ctx, owner, "shop", "store")
	require.NoError(t, err)
	require.False(t, change.Done)
	f.click(made[0].Link, 1)
	f.click(f.tagged("new", "store"), 1)
	assert.ElementsMatch(t, []string{"click old", "click new"}, f.heard(r))

	late := f.narrowed("shop", Clicks)
	require.NoError(t, f.links.TagJob(f.opts.Recheck).Run(ctx, nil))
	assert.Equal(t, []string{"store", "store"}, []string{f.state(r).Tag, f.state(late).Tag})
	f.click(made[0].Link, 1)
	assert.Equal(t, []string{"click old"}, f.heard(r))
}

func TestAnEndpointNarrowedDuringARunGetsNoOtherClicks(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, Clicks)
	readByTheJob := f.state(r)
	f.edit(r, Edit{Tag: link.Set("shop")})
	f.click(f.tagged("other"), 1)
	f.click(f.tagged("own", "shop"), 1)
	require.NoError(t, f.catchUp(t.Context(), readByTheJob, 2))
	assert.Equal(t, []string{"click own"}, f.heard(r))
}
