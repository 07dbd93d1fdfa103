package webhook

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
)

func TestDeliveriesWaitThirtyDaysForATakeover(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	f.lapsed.Store(true)
	f.announce(1)
	f.clock.Advance(takeoverWait - time.Second)
	f.announce(2)
	f.send()
	require.Len(t, f.log(r, Pending), 3)
	assert.Zero(t, f.log(r, Pending)[0].DueAt)

	f.clock.Advance(time.Second)
	f.send()
	assert.Len(t, f.log(r, Failed), 1)
	assert.Empty(t, r.got())

	f.lapsed.Store(false)
	f.send()
	assert.Len(t, f.log(r, Delivered), 2)
}

func TestTheMigrationFindsWhoChoseEachHost(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	as := func(id string) auth.Caller {
		return auth.Caller{ID: id, Name: "name of " + id, Workspace: owner.Workspace, Scopes: owner.Scopes}
	}
	change := func(by string, r *receiver, edit Edit) {
		_, err := f.Update(ctx, as(by), r.ID, edit)
		require.NoError(t, err)
	}
	kept, moved, unlogged := f.receiver(as("user:ann"), LinkBroken), f.receiver(as("user:ann"), LinkBroken), f.receiver(owner, LinkBroken)
	change("user:bob", kept, Edit{Description: new("CRM")})
	change("key:crm", moved, Edit{URL: new("https://crm.example/hook")})
	change("user:ann", moved, Edit{Enabled: new(false)})
	db := f.opts.DB
	_, err := db.Collection("apiKeys").InsertOne(ctx, bson.M{"_id": "crm", "maker": "bob"})
	require.NoError(t, err)
	_, err = db.Collection("audit").DeleteMany(ctx, bson.M{"target": unlogged.ID})
	require.NoError(t, err)
	_, err = f.endpoints.UpdateMany(ctx, bson.M{}, bson.M{"$unset": bson.M{"maker": ""}})
	require.NoError(t, err)

	require.NoError(t, backfillMakers(ctx, db))
	since := f.state(kept).CreatedAt
	assert.Equal(t, Maker{ID: "user:ann", Name: "name of user:ann", User: "ann", Since: since}, f.state(kept).Maker)
	assert.Equal(t, Maker{ID: "key:crm", Name: "name of key:crm", User: "bob", Since: since}, f.state(moved).Maker)
	f.lapsed.Store(true)
	assert.Equal(t, MakerLostAccess, f.state(kept).Stopped())
	assert.Empty(t, f.state(unlogged).Stopped())
}
