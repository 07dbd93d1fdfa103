package exporter

import (
	"bytes"
	"crypto/rand"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// site is an installation with a database of its own, and a caller with every scope.
type site struct {
	*Service
	links  *linktest.Links
	t      *testing.T
	db     *mongo.Database
	clock  *testenv.Clock
	caller auth.Caller
	inbox  *click.Inbox
	ledger *ledger.Ledger
}

func newSite(t *testing.T) *site {
	s := &site{t: t, db: testenv.MigratedMongo(t, store.Schema, click.Schema, ledger.Schema, conversion.Schema), clock: testenv.NewClock(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)), caller: newCaller()}
	logger := testenv.Logger(t)
	links := linktest.New(t, s.db, blocklist.New(s.db, logger, s.clock.Now), s.clock.Now, store.Options{
		BaseURL: "https://hop.example", Passwords: password.New(password.Cheap), Limiter: ratelimit.New(nil, nil, s.clock.Now, logger),
	})
	s.links = links
	s.inbox = click.NewInbox(s.db, s.clock.Now)
	s.ledger = ledger.New(s.db, ledger.Options{Inbox: s.inbox, Links: links.Totals, Retention: 400 * 24 * time.Hour, Now: s.clock.Now, Logger: logger})
	s.Service = New(Options{Links: links.Store, Analytics: stats.New(s.ledger, links.Totals, s.clock.Now), Conversions: conversion.NewService(s.db, links.Store, nil), Now: s.clock.Now})
	return s
}

func newCaller() auth.Caller {
	return auth.Caller{ID: rand.Text(), Workspace: auth.WorkspaceID(rand.Text()), Scopes: auth.AllScopes()}
}

func (s *site) with(scopes ...auth.Scope) auth.Caller {
	return auth.Caller{ID: s.caller.ID, Workspace: s.caller.Workspace, Scopes: scopes}
}

func (s *site) create(caller auth.Caller, alias string, in link.Input) *link.Link {
	s.t.Helper()
	in.Alias = &alias
	made, err := s.links.Create(s.t.Context(), caller, in, "")
	require.NoError(s.t, err)
	return made.Link
}

func (s *site) written(write func(io.Writer) error) string {
	s.t.Helper()
	var out bytes.Buffer
	require.NoError(s.t, write(&out))
	return out.String()
}

func refused(t *testing.T, err error, code fault.Code, field string) {
	t.Helper()
	require.Equal(t, code, fault.CodeOf(err), "the error was: %v", err)
	require.Equal(t, field, fault.All(err)[0].Field)
}
