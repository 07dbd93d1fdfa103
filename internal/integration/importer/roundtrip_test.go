package importer

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/click/stats"
	"hopline/internal/integration/exporter"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/platform/mongodb"
)

func (s *site) exporter() *exporter.Service {
	return exporter.New(exporter.Options{
		Links: s.links.Store, Analytics: stats.New(s.ledger, s.links.Totals, s.now), Conversions: conversion.NewService(s.db, s.links.Store, nil),
		Recheck: s.opts.Recheck, Now: s.now,
	})
}

func (s *site) exportLinks(caller auth.Caller, format exporter.Format) string {
	return s.written(func(w io.Writer) error {
		return s.exporter().ExportLinks(s.t.Context(), caller, w, exporter.LinkExport{Format: format})
	})
}

func TestImportingAnExport(t *testing.T) {
	t.Parallel()
	from, ctx := newSite(t), t.Context()
	require.NoError(t, mongodb.Migrate(ctx, from.db, click.Schema, ledger.Schema))
	now := from.clock.Now()
	rich := from.create(from.caller, "first", link.Input{
		Settings: link.Settings{
			URL:                "https://example.com/?a=1&b=2",
			Title:              " =1+1",
			Tags:               []string{"a,b", "c|d"},
			ExternalID:         "NULL",
			Metadata:           `{"n":12345678901234567890,"h":"<&>"}`,
			Redirect:           307,
			MaxClicks:          2,
			StartsAt:           now.Add(-time.Hour),
			ExpiresAt:          now.Add(time.Hour),
			FallbackURL:        "https://example.com/over",
			FallbackWhenBroken: true,
			Extras: link.Extras{
				Routes: routing.Routes{
					Rules:        []routing.Rule{{Countries: []string{"GB"}, URL: "https://example.com/gb"}},
					Variants:     []routing.Variant{{URL: "https://example.com/a", Weight: 1}, {URL: "https://example.com/b", Weight: 3}},
					UTM:          routing.UTM{Source: "mail"},
					DeepLinks:    routing.DeepLinks{IOS: "app://open"},
					ForwardQuery: true,
				},
				Card: link.Card{Title: "Card", ImageURL: "https://example.com/card.png"},
			},
		},
		Password: new("open sesame"),
	})
	rich, err := from.links.Update(ctx, from.caller, rich.ID, link.Edit{Alias: link.Set("rich")})
	require.NoError(t, err)
	_, _, err = from.links.Spend(ctx, rich.ID, rich.Revision)
	require.NoError(t, err)
	from.imported("code,url,title,clicks,disabled\nplain,https://example.com/,=1+1,7,true\n", Settings{})
	from.create(newCaller(), "foreign", link.Input{Settings: link.Settings{URL: "https://example.com/"}})
	var clicks click.Packer
	for i, country := range []string{"GB", "GB", "FR"} {
		clicks.Add(&click.Click{
			Workspace: from.caller.Workspace, Link: from.link("plain").ID, At: now.Add(time.Duration(i-3) * time.Hour).UnixMilli(),
			Visitor: uint64(i+1) << 40, Traits: click.Traits{click.Country: country},
		})
	}
	require.NoError(t, from.inbox.Store(ctx, spool.BatchID{1}, &clicks))
	require.NoError(t, from.ledger.Fold(ctx))

	t.Run("JSON Lines lose nothing", func(t *testing.T) {
		to := newSite(t)
		done := to.imported(from.exportLinks(from.caller, exporter.JSONLines), Settings{})
		assert.Equal(t, Counts{Created: 2}, done.Counts)
		assert.Equal(t, []string{"2 CREATED"}, to.problems(done.ID), "that it is disabled")
		assert.Empty(t, done.Remarks)
		for code, total := range map[string]int64{"rich": 0, "plain": 10} {
			want, got := from.link(code), to.link(code)
			want.ID, want.Workspace, want.Revision, want.ScreenedAt, want.ImportedClicks = got.ID, got.Workspace, got.Revision, got.ScreenedAt, total
			want.CreatedBy.ID = to.caller.ID // Whoever imports a link is its creator.
			assert.Equal(t, want, got)
		}
		assert.Equal(t, 1, to.link("first").Spent)

		forged := `{"url":"https://example.com/","code":"forged","importedClicks":0,"passwordHash":"guess"}`
		costly := strings.Replace(forged, "guess", strings.Replace(rich.PasswordHash, "m=8,", "m=1048576,", 1), 1)
		assert.Equal(t, []string{"1 FAILED INVALID", "2 FAILED INVALID"}, to.problems(to.imported(forged+"\n"+costly, Settings{}).ID))
	})

	t.Run("nor when every column is mapped, as the dashboard does", func(t *testing.T) {
		to, file := newSite(t), strings.ReplaceAll(from.exportLinks(from.caller, exporter.JSONLines), "hop.example", "former.example")
		uploaded := to.upload(file)
		done := to.finish(to.start(uploaded.ID, Settings{Mapping: uploaded.Preview.Mapping}))
		assert.Equal(t, []string{"2 CREATED"}, to.problems(done.ID))
		assert.Empty(t, done.Remarks)
		assert.Equal(t, rich.Title, to.link("rich").Title)
	})

	t.Run("CSV says what it leaves behind", func(t *testing.T) {
		to := newSite(t)
		done := to.imported(from.exportLinks(from.caller, exporter.CSV), Settings{})
		assert.Contains(t, to.result(done.ID, "hoplineMessage")[0], "fallbackWhenBroken, rules, variants, deepLinks, utm, card")
		assert.True(t, to.link("rich").ForwardQuery)
		assert.Empty(t, done.Remarks)

		done = to.imported("url,code,importedClicks\nhttps://example.com/,released,0\n", Settings{})
		assert.Contains(t, done.Remarks[0], "no rules", "a file without the column that names them")
	})

	t.Run("an export changes nothing where it came from", func(t *testing.T) {
		assert.Equal(t, Counts{Unchanged: 2}, from.imported(from.exportLinks(from.caller, exporter.JSONLines), Settings{OnConflict: Update}).Counts)
	})

	t.Run("CSV has no formula, and a protected link arrives disabled", func(t *testing.T) {
		file, to := from.exportLinks(from.caller, exporter.CSV), newSite(t)
		assert.Contains(t, file, ",'=1+1,")
		assert.NotContains(t, file, "argon2")
		to.imported(file, Settings{})
		assert.Equal(t, "=1+1", to.link("plain").Title)
		assert.Equal(t, rich.Tags, to.link("first").Tags)
		assert.True(t, to.link("rich").Disabled)
		assert.Equal(t, 1, to.link("rich").Spent)

		to.imported("code,url,clicks,maxClicks,spentClicks,status\nonce,https://example.com/,,1,,USED_UP\nlate,https://example.com/,100,50,0,ACTIVE\nlowered,https://example.com/,,4,5,USED_UP\n", Settings{})
		assert.Equal(t, link.UsedUp, to.link("once").Status(now))
		assert.Equal(t, link.Active, to.link("late").Status(now), "it was capped after its clicks")
		assert.Equal(t, 5, to.link("lowered").Spent)
	})

	t.Run("a reader gets neither hashes nor clicks", func(t *testing.T) {
		file := from.exportLinks(from.with(auth.ReadLinks), exporter.JSONLines)
		assert.NotContains(t, file, "passwordHash")
		assert.Equal(t, 2, strings.Count(file, `"clicks":null,"importedClicks":null`))

		to := newSite(t)
		id := to.imported(file, Settings{}).ID
		assert.True(t, to.link("rich").Disabled)
		assert.Contains(t, to.written(func(w io.Writer) error { return to.WriteProblems(ctx, to.caller, id, w) }), "had a password")
	})

}

func TestAnEditedExportChangesOnlyWhatItSays(t *testing.T) {
	s := newSite(t)
	const url = "https://example.com/"
	s.create(s.caller, "moved", link.Input{Settings: link.Settings{URL: url, Title: "old", Redirect: 301}})
	s.create(s.caller, "locked", link.Input{Settings: link.Settings{URL: url}, Password: new("open sesame")})
	const row = `{"shortUrl":"https://hop.example/%[1]s","domain":"","code":%[1]q,"codes":[%[1]q],"url":%[2]q,"title":"","tags":[],"externalId":"",` +
		`"metadata":null,"createdAt":"2026-01-01T00:00:00Z","clicks":0,"importedClicks":0,"status":%[3]q,"disabled":false,"password":%[4]t}` + "\n"
	s.imported(fmt.Sprintf(row, "moved", url, "ACTIVE", false)+fmt.Sprintf(row, "locked", url, "protected", true), Settings{OnConflict: Update})

	assert.Empty(t, s.link("moved").Title, "the row is a whole link")
	assert.Equal(t, 301, s.link("moved").Redirect, "the row has no redirect type")
	assert.True(t, s.link("locked").Disabled, "the row's status closes the link")
}
