package store_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/link/screening"
	"hopline/internal/link/store"
)

func TestARevisionThatRepeatsAfterARestoreIsAnotherEvent(t *testing.T) {
	t.Parallel()
	lost := link.Event{Kind: link.EventUpdated, At: time.Now(), Link: &link.Link{}}
	lost.Link.Revision = 4
	again := lost
	again.At = lost.At.Add(time.Minute)
	assert.NotEqual(t, lost.ID(), again.ID())
}

// A relay takes every workspace's events, so these subtests take turns.
func TestEvents(t *testing.T) {
	s := linktest.NewSite(t)

	t.Run("tell a link's life in order, each with the link as it then was", func(t *testing.T) {
		f := s.Server(t)
		f.Caller.Name = "owner@example.com"
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, ExternalID: "order-7", ExpiresAt: f.In(time.Hour)}, Alias: new("life")}).ID
		done := func(n int, err error) {
			require.NoError(t, err)
			require.Equal(t, 1, n)
		}
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "$url"}, Alias: link.Set("life2")})
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "$url"}})
		done(f.Block(f.Ctx, screening.Selection{ID: id}, link.Block{Source: link.SourceAdmin}))
		done(f.Unblock(f.Ctx, screening.Selection{ID: id}, link.SourceAdmin, ""))
		done(f.SetBroken(f.Ctx, id, linktest.Page, true))
		done(f.SetCaution(f.Ctx, screening.Selection{ID: id}, true))
		f.Clock.Advance(time.Hour)
		require.NoError(t, f.ExpiryJob(0).Run(f.Ctx, nil))
		require.NoError(t, f.Delete(f.Ctx, f.Caller, id, nil))

		events := f.Relay()
		require.Equal(t, []string{"2 UPDATED alias,title", "4 BLOCKED", "5 UNBLOCKED", "6 BROKEN", "7 UPDATED caution", "8 EXPIRED", "9 DELETED"}, summaries(events))
		assert.Equal(t, link.Actor{ID: f.Caller.ID, Name: "owner@example.com"}, events[0].By)
		assert.Equal(t, "$url", events[0].Link.Title)
		assert.Zero(t, events[1].By)
		assert.True(t, events[1].Link.Target().Blocked)
		assert.False(t, events[2].Link.Target().Blocked)
		deleted := events[6]
		assert.Equal(t, f.Clock.Now(), deleted.At)
		assert.Equal(t, "order-7", deleted.Link.ExternalID)
		assert.Equal(t, []string{"https://hop.example/s/life2", "https://hop.example/s/life"}, deleted.ShortURLs)

		assert.Empty(t, f.Relay())
		for field := range f.Raw(id) {
			assert.NotContains(t, field, "outbox")
		}
	})

	t.Run("tell of the click that uses a link up", func(t *testing.T) {
		f := s.Server(t)
		plain := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		for _, id := range []link.ID{plain, f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID} {
			edit := link.Edit{Settings: link.Settings{MaxClicks: 2}}
			if id != plain {
				edit.Password = link.Set("open sesame")
			}
			f.MustUpdate(id, edit)
			for range 3 {
				_, _, err := f.Visit(id)
				require.NoError(t, err)
			}
			events := f.Relay()
			require.Len(t, events, 2)
			assert.Equal(t, "3 EXPIRED", summaries(events)[1])
			assert.Equal(t, link.Active, events[0].Link.Status(events[0].At))
			assert.Equal(t, link.UsedUp, events[1].Link.Status(events[1].At))
			assert.Equal(t, events[1].ShortURLs, events[0].ShortURLs)
			assert.Len(t, f.AllVersions(id, 10), 3)

			stored, err := f.FirstEntry(f.Ctx, bson.M{"link": id, "revision": 3})
			require.NoError(t, err)
			assert.Equal(t, id != plain, stored.Before.Settings.PasswordHash == store.RedactedHash)
		}
	})

	t.Run("of an import are quiet, and only for a link that it changes", func(t *testing.T) {
		f := s.Server(t)
		f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("moved")})
		importer, err := imports.New(f.Ctx, f.Store, f.Caller, imports.Options{Run: 1, Update: true})
		require.NoError(t, err)
		batch, err := importer.Check(f.Ctx, []imports.Row{{Edit: link.Edit{Settings: link.Settings{URL: linktest.Page + "/2"}}, Codes: []string{"moved"}}, {Edit: link.Edit{Settings: link.Settings{URL: linktest.Page}}, Number: 1, Codes: []string{"arrived"}}})
		require.NoError(t, err)
		_, err = importer.Write(f.Ctx, batch)
		require.NoError(t, err)
		events := f.Relay()
		require.Equal(t, []string{"2 UPDATED url"}, summaries(events))
		assert.True(t, events[0].Quiet)
	})

	t.Run("include a creation only for a workspace that listens", func(t *testing.T) {
		f := s.Server(t)
		assert.NotContains(t, f.Raw(f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID), "outbox")
		f.Links = f.Open(s.DB, store.Options{Listening: func(_ context.Context, w auth.WorkspaceID) bool { return w == f.Caller.Workspace }})
		var id link.ID
		for range 2 {
			result, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page, Metadata: `{"a":1}`}}, "once")
			require.NoError(t, err)
			id = result.Link.ID
		}
		f.MustUpdate(id, link.Edit{Blanks: link.Null("metadata")})
		events := f.Relay()
		require.Equal(t, []string{"1 CREATED", "2 UPDATED metadata"}, summaries(events))
		assert.JSONEq(t, `{"a":1}`, string(events[0].Link.Metadata))
		assert.Len(t, f.AllVersions(id, 10), 2)
	})

	t.Run("come again after a consumer fails, and are recorded once", func(t *testing.T) {
		f := s.Server(t)
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "one"}})
		down := errors.New("down")
		var first string
		require.ErrorIs(t, f.RelayJob(func(_ context.Context, batch []link.Event) error {
			first = batch[0].ID()
			return down
		}).Run(f.Ctx, nil), down)
		assert.Len(t, f.AllVersions(id, 10), 2)

		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "two"}})
		events := f.Relay()
		require.Equal(t, []string{"2 UPDATED title", "3 UPDATED title"}, summaries(events))
		assert.Equal(t, first, events[0].ID())
		assert.Len(t, f.AllVersions(id, 10), 3)
	})

	t.Run("of an edit during a delivery are kept for the next", func(t *testing.T) {
		f := s.Server(t)
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "one"}})
		var events []link.Event
		require.NoError(t, f.RelayJob(func(_ context.Context, batch []link.Event) error {
			if events = append(events, batch...); len(events) == 1 {
				f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "two"}})
			}
			return nil
		}).Run(f.Ctx, nil))
		assert.Equal(t, []string{"2 UPDATED title", "3 UPDATED title"}, summaries(events))
	})

	t.Run("that pile up stop edits, but no takedown", func(t *testing.T) {
		f := s.Server(t)
		id := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID
		f.MustUpdate(id, link.Edit{Settings: link.Settings{URL: linktest.Page + "/2"}})
		assert.Greater(t, f.Raw(id)["outboxBytes"], int32(len(linktest.Page)))
		_, err := f.Collection.UpdateByID(f.Ctx, id, bson.M{"$set": bson.M{"outboxBytes": store.MaxBacklog}})
		require.NoError(t, err)

		_, err = f.Update(f.Ctx, f.Caller, id, link.Edit{Settings: link.Settings{Title: "late"}})
		linktest.Refused(t, err, "UNAVAILABLE")
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Disabled: true}})
		assert.Len(t, f.Relay(), 2)
		f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "late"}})
	})
}

// summaries returns each event as "revision KIND fields".
func summaries(events []link.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(e.Link.Revision, " ", e.Kind, " ", strings.Join(e.Fields, ","))))
	}
	return lines
}
