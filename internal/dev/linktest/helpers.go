package linktest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/link/routing"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
	"hopline/internal/link/tag"
	"hopline/internal/platform/paging"
)

func (f *Fixture) Target(key link.ID) link.Target {
	f.T.Helper()
	targets, err := f.Targets(f.Ctx, []link.ID{key})
	require.NoError(f.T, err)
	require.Contains(f.T, targets, key)
	return targets[key]
}

func Split() []routing.Variant {
	return []routing.Variant{{ID: "a", URL: "https://a.example/", Weight: 70}, {ID: "b", URL: "https://b.example/", Weight: 30}}
}

// Relay runs the relay until no event waits, and returns those of the fixture's workspace.
func (f *Fixture) Relay() (events []link.Event) {
	f.T.Helper()
	require.NoError(f.T, f.RelayJob(func(_ context.Context, batch []link.Event) error {
		for _, e := range batch {
			if e.Link.Workspace == f.Caller.Workspace {
				events = append(events, e)
			}
		}
		return nil
	}).Run(f.Ctx, nil))
	return events
}

// Summaries returns each event as "revision KIND fields".
func Summaries(events []link.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(e.Link.Revision, " ", e.Kind, " ", strings.Join(e.Fields, ","))))
	}
	return lines
}

// readAll reads a list to its end, in pages of that size.
func readAll[T any](t *testing.T, size int, read func(paging.Request) (paging.Page[T], error)) (all []T) {
	t.Helper()
	for request := (paging.Request{First: size}); ; {
		page, err := read(request)
		require.NoError(t, err)
		if all = append(all, page.Items...); !page.More {
			return all
		}
		require.Len(t, page.Items, size)
		request.After = page.Cursors[size-1]
	}
}

// AllVersions reads every version of a link, in pages of that size.
func (f *Fixture) AllVersions(id link.ID, size int) []store.Version {
	return readAll(f.T, size, func(r paging.Request) (paging.Page[store.Version], error) { return f.History(f.Ctx, f.Caller, id, r) })
}

// ListAll reads a listing to its end.
func (f *Fixture) ListAll(query search.Query) []link.ID {
	return IDsOf(readAll(f.T, query.First, func(r paging.Request) (paging.Page[*link.Link], error) {
		query.After = r.After
		return f.List(f.Ctx, f.Caller, query)
	}))
}

// LargeRules returns n rules of about 6.4 KB each. Fifty make a link of 320 KB.
func LargeRules(n int, letter string) []routing.Rule {
	rules := make([]routing.Rule, n)
	for i := range rules {
		rules[i].URL = fmt.Sprintf("%s/%d/%s", Page, i, strings.Repeat("u", 1200))
		for j := range 10 {
			rules[i].Parameters = append(rules[i].Parameters, routing.Parameter{Name: fmt.Sprint(j, strings.Repeat("n", 250)), Value: strings.Repeat(letter, 250)})
		}
	}
	return rules
}

// LargeCost is how many edits a change to a link with fifty such rules counts as.
const LargeCost = 81

func (f *Fixture) CreateLarge(n int) []link.ID {
	return IDsOf(f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: Page, Extras: link.Extras{Routes: routing.Routes{Rules: LargeRules(50, "v")}}}}}, n)...))
}

// Import imports the arrivals over the workspace's links. Every call is a try of the same import.
func (f *Fixture) Import(arrivals ...imports.Row) (outcomes []imports.Outcome, err error) {
	f.T.Helper()
	importer, err := imports.New(f.Ctx, f.Store, f.Caller, imports.Options{Run: 1, Update: true})
	require.NoError(f.T, err)
	batch, err := importer.Check(f.Ctx, arrivals)
	require.NoError(f.T, err)
	landings, err := importer.Write(f.Ctx, batch)
	for _, landing := range landings {
		outcomes = append(outcomes, landing.Outcome)
	}
	return outcomes, err
}

func Allowed(context.Context, auth.WorkspaceID, string, time.Time, ...auth.Scope) error {
	return nil
}

var Retitle = link.Edit{Settings: link.Settings{Title: "new"}}

func Pages(n int) []link.Input {
	return slices.Repeat([]link.Input{{Settings: link.Settings{URL: Page}}}, n)
}

// AllTags reads the tags with that prefix, two to a page.
func (f *Fixture) AllTags(prefix string) []tag.Tag {
	return readAll(f.T, 2, func(r paging.Request) (paging.Page[tag.Tag], error) { return f.Tags(f.Ctx, f.Caller, prefix, r) })
}

// ListsOf returns a function that loads a list file for each text, as a worker does.
func ListsOf(f *Fixture, names ...string) func(texts ...string) func(context.Context) error {
	dir := f.T.TempDir()
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
		require.NoError(f.T, os.WriteFile(paths[i], nil, 0o600))
	}
	loader, err := blocklist.NewLoader(f.Lists.(*blocklist.Lists), paths, nil, dir)
	require.NoError(f.T, err)
	return func(texts ...string) func(context.Context) error {
		for i, text := range texts {
			require.NoError(f.T, os.WriteFile(paths[i], []byte(strings.ReplaceAll("filler.example "+text+" ", " ", "\n")), 0o600))
		}
		return loader.Load
	}
}
