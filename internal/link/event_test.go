package link

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
)

func TestARevisionThatRepeatsAfterARestoreIsAnotherEvent(t *testing.T) {
	t.Parallel()
	lost := Event{Kind: EventUpdated, At: time.Now(), Link: &Link{}}
	lost.Link.Revision = 4
	again := lost
	again.At = lost.At.Add(time.Minute)
	assert.NotEqual(t, lost.ID(), again.ID())
}

// A relay takes every workspace's events, so these subtests take turns.
func TestEvents(t *testing.T) {
	s := newSite(t)

	t.Run("tell a link's life in order, each with the link as it then was", func(t *testing.T) {
		f := s.server(t)
		f.caller.Name = "owner@example.com"
		id := f.create(Input{Settings: Settings{URL: page, ExternalID: "order-7", ExpiresAt: f.in(time.Hour)}, Alias: new("life")}).ID
		done := func(n int, err error) {
			require.NoError(t, err)
			require.Equal(t, 1, n)
		}
		f.update(id, Edit{Settings: Settings{Title: "$url"}, Alias: Set("life2")})
		f.update(id, Edit{Settings: Settings{Title: "$url"}})
		done(f.Block(f.ctx, Selection{ID: id}, Block{Source: SourceAdmin}))
		done(f.Unblock(f.ctx, Selection{ID: id}, SourceAdmin, ""))
		done(f.SetBroken(f.ctx, id, page, true))
		done(f.SetCaution(f.ctx, Selection{ID: id}, true))
		f.clock.Advance(time.Hour)
		require.NoError(t, f.ExpiryJob(0).Run(f.ctx, nil))
		require.NoError(t, f.Delete(f.ctx, f.caller, id))

		events := f.relay()
		require.Equal(t, []string{"2 UPDATED alias,title", "4 BLOCKED", "5 UNBLOCKED", "6 BROKEN", "7 UPDATED caution", "8 EXPIRED", "9 DELETED"}, told(events))
		assert.Equal(t, Actor{f.caller.ID, "owner@example.com"}, events[0].By)
		assert.Equal(t, "$url", events[0].Link.Title)
		assert.Zero(t, events[1].By)
		assert.True(t, events[1].Link.Target().Blocked)
		assert.False(t, events[2].Link.Target().Blocked)
		deleted := events[6]
		assert.Equal(t, f.clock.Now(), deleted.At)
		assert.Equal(t, "order-7", deleted.Link.ExternalID)
		assert.Equal(t, []string{"https://hop.example/s/life2", "https://hop.example/s/life"}, deleted.ShortURLs)

		assert.Empty(t, f.relay())
		for field := range f.raw(id) {
			assert.NotContains(t, field, "outbox")
		}
	})

	t.Run("tell of the click that uses a link up", func(t *testing.T) {
		f := s.server(t)
		plain := f.create(Input{Settings: Settings{URL: page}}).ID
		for _, id := range []ID{plain, f.create(Input{Settings: Settings{URL: page}}).ID} {
			edit := Edit{Settings: Settings{MaxClicks: 2}}
			if id != plain {
				edit.Password = Set("open sesame")
			}
			f.update(id, edit)
			for range 3 {
				_, _, err := f.spend(id)
				require.NoError(t, err)
			}
			events := f.relay()
			require.Len(t, events, 2)
			assert.Equal(t, "3 EXPIRED", told(events)[1])
			assert.Equal(t, Active, events[0].Link.Status(events[0].At))
			assert.Equal(t, UsedUp, events[1].Link.Status(events[1].At))
			assert.Equal(t, events[1].ShortURLs, events[0].ShortURLs)
			assert.Len(t, f.allVersions(id, 10), 3)

			stored, err := f.firstEntry(f.ctx, bson.M{"link": id, "revision": 3}, byRevision)
			require.NoError(t, err)
			assert.Equal(t, id != plain, stored.Before.Settings.PasswordHash == redactedHash)
		}
	})

	t.Run("of an import are quiet, and only for a link that it changes", func(t *testing.T) {
		f := s.server(t)
		f.create(Input{Settings: Settings{URL: page}, Alias: new("moved")})
		importer, err := NewImporter(f.ctx, f.Store, f.caller, ImportOptions{Run: 1, Update: true})
		require.NoError(t, err)
		batch, err := importer.Check(f.ctx, []Arrival{{Edit: Edit{Settings: Settings{URL: page + "/2"}}, Codes: []string{"moved"}}, {Edit: Edit{Settings: Settings{URL: page}}, Row: 1, Codes: []string{"arrived"}}})
		require.NoError(t, err)
		_, err = importer.Land(f.ctx, batch)
		require.NoError(t, err)
		events := f.relay()
		require.Equal(t, []string{"2 UPDATED url"}, told(events))
		assert.True(t, events[0].Quiet)
	})

	t.Run("include a creation only for a workspace that listens", func(t *testing.T) {
		f := s.server(t)
		assert.NotContains(t, f.raw(f.create(Input{Settings: Settings{URL: page}}).ID), "outbox")
		f.Links = f.open(s.db, Options{Listening: func(_ context.Context, w auth.WorkspaceID) bool { return w == f.caller.Workspace }})
		var id ID
		for range 2 {
			result, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page, Metadata: `{"a":1}`}}, "once")
			require.NoError(t, err)
			id = result.Link.ID
		}
		f.update(id, Edit{Blanks: Null("metadata")})
		events := f.relay()
		require.Equal(t, []string{"1 CREATED", "2 UPDATED metadata"}, told(events))
		assert.JSONEq(t, `{"a":1}`, string(events[0].Link.Metadata))
		assert.Len(t, f.allVersions(id, 10), 2)
	})

	t.Run("come again after a consumer fails, and are recorded once", func(t *testing.T) {
		f := s.server(t)
		id := f.create(Input{Settings: Settings{URL: page}}).ID
		f.update(id, Edit{Settings: Settings{Title: "one"}})
		down := errors.New("down")
		var first string
		require.ErrorIs(t, f.RelayJob(func(_ context.Context, batch []Event) error {
			first = batch[0].ID()
			return down
		}).Run(f.ctx, nil), down)
		assert.Len(t, f.allVersions(id, 10), 2)

		f.update(id, Edit{Settings: Settings{Title: "two"}})
		events := f.relay()
		require.Equal(t, []string{"2 UPDATED title", "3 UPDATED title"}, told(events))
		assert.Equal(t, first, events[0].ID())
		assert.Len(t, f.allVersions(id, 10), 3)
	})

	t.Run("of an edit during a delivery are kept for the next", func(t *testing.T) {
		f := s.server(t)
		id := f.create(Input{Settings: Settings{URL: page}}).ID
		f.update(id, Edit{Settings: Settings{Title: "one"}})
		var events []Event
		require.NoError(t, f.RelayJob(func(_ context.Context, batch []Event) error {
			if events = append(events, batch...); len(events) == 1 {
				f.update(id, Edit{Settings: Settings{Title: "two"}})
			}
			return nil
		}).Run(f.ctx, nil))
		assert.Equal(t, []string{"2 UPDATED title", "3 UPDATED title"}, told(events))
	})

	t.Run("that pile up stop edits, but no takedown", func(t *testing.T) {
		f := s.server(t)
		id := f.create(Input{Settings: Settings{URL: page}}).ID
		f.update(id, Edit{Settings: Settings{URL: page + "/2"}})
		assert.Greater(t, f.raw(id)["outboxBytes"], int32(len(page)))
		_, err := f.links.UpdateByID(f.ctx, id, bson.M{"$set": bson.M{"outboxBytes": maxBacklog}})
		require.NoError(t, err)

		_, err = f.Update(f.ctx, f.caller, id, Edit{Settings: Settings{Title: "late"}})
		refused(t, err, "UNAVAILABLE")
		f.update(id, Edit{Settings: Settings{Disabled: true}})
		assert.Len(t, f.relay(), 2)
		f.update(id, Edit{Settings: Settings{Title: "late"}})
	})
}
