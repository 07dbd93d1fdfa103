package audit_test

import (
	"bytes"
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var owner = auth.Caller{ID: "user:1", Name: "owner@example.com", Workspace: "ours", Scopes: auth.AllScopes()}

func TestEachLogShowsItsOwnEntriesToThoseWhoManageIt(t *testing.T) {
	t.Parallel()
	db, clock := testenv.Mongo(t), testenv.NewClock(time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC))
	require.NoError(t, mongodb.Migrate(t.Context(), db, audit.Schema))
	log, all := audit.New(db, testenv.Logger(t), clock.Now), paging.Request{First: 10}
	hungUp, cancel := context.WithCancel(t.Context())
	cancel()
	events := []audit.Event{
		{Workspace: "ours", Action: "key.created", Target: "k", Details: map[string]string{"name": "$where"}},
		{Workspace: "ours", Action: "key.revoked", Target: "k"},
		{Workspace: "theirs", Action: "key.created"},
		{Action: "user.suspended"},
	}
	for _, event := range events {
		log.Record(hungUp, owner, event)
	}

	ours, err := log.OfWorkspace(t.Context(), owner, all)
	require.NoError(t, err)
	require.Len(t, ours.Items, 2)
	assert.Equal(t, events[1], ours.Items[0].Event)
	assert.Equal(t, audit.Entry{Event: events[0], ID: ours.Items[1].ID, Actor: owner.ID, ActorName: owner.Name, At: clock.Now()}, ours.Items[1])

	installation, err := log.OfInstallation(t.Context(), auth.Caller{ID: "admin", Scopes: []auth.Scope{auth.Admin}}, all)
	require.NoError(t, err)
	require.Len(t, installation.Items, 1)
	assert.Equal(t, events[3], installation.Items[0].Event)

	_, err = log.OfInstallation(t.Context(), owner, all)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	_, err = log.OfWorkspace(t.Context(), auth.Caller{ID: "key", Workspace: "ours", Scopes: []auth.Scope{auth.ReadLinks}}, all)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
}

func TestAnEntryThatCannotBeStoredIsLogged(t *testing.T) {
	t.Parallel()
	db, err := mongodb.Connect(testenv.MongoURL(t))
	require.NoError(t, err)
	require.NoError(t, db.Client().Disconnect(t.Context()))
	var logged bytes.Buffer

	audit.New(db, slog.New(slog.NewTextHandler(&logged, nil)), time.Now).
		Record(t.Context(), owner, audit.Event{Workspace: "ours", Action: "key.revoked", Target: "k"})

	assert.Contains(t, logged.String(), "actor=user:1 workspace=ours action=key.revoked target=k")
}
