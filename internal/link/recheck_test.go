package link

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

func TestLinksFollowTheLists(t *testing.T) {
	f := newSite(t).server(t)
	lists := listsOf(f, "one", "two")
	recheck := func(one, two string) { require.NoError(t, f.ReputationJob(time.Hour, lists(one, two)).Run(f.ctx, nil)) }
	links := f.createAll(Input{Settings: Settings{URL: "https://www.bad.example/"}}, Input{Settings: Settings{URL: page, FallbackURL: "https://bad.example/"}},
		Input{Settings: Settings{URL: "https://shared.example/malware"}}, Input{Settings: Settings{URL: "https://shared.example/fine"}}, Input{Settings: Settings{URL: "https://notbad.example/"}})
	expect := func(want ...Status) {
		t.Helper()
		for i, link := range links {
			assert.Equal(t, want[i], f.status(link.ID), link.URL)
		}
	}

	recheck("bad.example https://shared.example/malware", "www.bad.example")
	expect(Blocked, Blocked, Blocked, Active, Active)
	assert.Equal(t, []Block{{Source: SourceList, Key: "one", Reason: "bad.example is on a block list."}}, f.get(links[1].ID).Blocks)

	blockLinks(f, Selection{ID: links[2].ID}, takedown)
	recheck("", "www.bad.example")
	expect(Blocked, Active, Blocked, Active, Active)

	load, unreadable := lists("", ""), errors.New("another source is down")
	err := f.ReputationJob(time.Hour, func(ctx context.Context) error { return errors.Join(load(ctx), unreadable) }).Run(f.ctx, nil)
	require.ErrorIs(t, err, unreadable)
	expect(Active, Active, Blocked, Active, Active)
}

func TestAGainedEntryReadsOnlyItsLinks(t *testing.T) {
	s := newSite(t)
	f := s.server(t)
	f.createAll(Input{Settings: Settings{URL: "https://a.example/"}}, Input{Settings: Settings{URL: "https://www.bad.example/"}}, Input{Settings: Settings{URL: "https://bad-too.example/"}}, Input{Settings: Settings{URL: page}})
	require.NoError(t, s.db.RunCommand(f.ctx, bson.M{"profile": 2}).Err())
	require.NoError(t, f.ReputationJob(time.Hour, listsOf(f, "one")("bad.example other-host.example")).Run(f.ctx, nil))
	var query struct {
		Examined int `bson:"docsExamined"`
	}
	require.NoError(t, s.db.Collection("system.profile").FindOne(f.ctx, bson.M{"command.hint": byHost, "nreturned": 1}).Decode(&query))
	assert.Equal(t, 1, query.Examined)
}

func TestALinkFromAServerWithOlderListsIsCaught(t *testing.T) {
	s := newSite(t)
	f, stale := s.server(t), s.server(t)
	bad := Input{Settings: Settings{URL: "https://www.bad.example/"}}
	edited := stale.create(Input{Settings: Settings{URL: page}})
	require.NoError(t, f.ReputationJob(time.Hour, listsOf(f, "one")("bad.example")).Run(f.ctx, nil))
	after := func(d time.Duration) {
		f.clock.Advance(d)
		require.NoError(t, f.ListChangesJob().Run(f.ctx, nil))
	}

	slipped := stale.create(bad)
	stale.update(edited.ID, Edit{Settings: Settings{URL: bad.URL}})
	f.clock.Advance(stale.in(10 * time.Second).Sub(f.in(0)))
	f.create(Input{Settings: Settings{URL: page}})
	after(2 * time.Second)
	assert.Equal(t, Blocked, f.status(slipped.ID))
	assert.Equal(t, Blocked, f.status(edited.ID))

	late := stale.create(bad) // By a clock that is 12 seconds slow.
	after(time.Minute)
	assert.Equal(t, Blocked, f.status(late.ID))
}

func TestALinkJustPastAFullPageWithTheSameStampIsCaught(t *testing.T) {
	s := newSite(t)
	f, stale := s.server(t), s.server(t)
	require.NoError(t, f.ReputationJob(time.Hour, listsOf(f, "one")("bad.example")).Run(f.ctx, nil))
	slipped := stale.create(Input{Settings: Settings{URL: "https://www.bad.example/"}})
	_, err := f.links.UpdateByID(f.ctx, slipped.ID, bson.M{"$set": bson.M{"screenedWith": f.listsDigest() + 1}})
	require.NoError(t, err)
	ahead := slices.Repeat([]bson.M{{"screenedAt": slipped.Mark, "screenedWith": f.listsDigest()}}, rescreenPage)
	_, err = f.links.InsertMany(f.ctx, ahead)
	require.NoError(t, err)

	last, err := f.rescreenAfter(f.ctx, 0, stamp(slipped.Mark))
	require.NoError(t, err)
	assert.Equal(t, stamp(slipped.Mark), last)
	assert.Equal(t, Blocked, f.status(slipped.ID))
}
