package link

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/link/routing"
	"hopline/internal/platform/paging"
)

func (f *fixture) target(key ID) Target {
	f.t.Helper()
	targets, err := f.Targets(f.ctx, []ID{key})
	require.NoError(f.t, err)
	return targets[key]
}

func split() []routing.Variant {
	return []routing.Variant{{ID: "a", URL: "https://a.example/", Weight: 70}, {ID: "b", URL: "https://b.example/", Weight: 30}}
}

// relay runs the relay until no event waits, and returns those of the fixture's workspace.
func (f *fixture) relay() (events []Event) {
	f.t.Helper()
	require.NoError(f.t, f.RelayJob(func(_ context.Context, batch []Event) error {
		for _, e := range batch {
			if e.Link.Workspace == f.caller.Workspace {
				events = append(events, e)
			}
		}
		return nil
	}).Run(f.ctx, nil))
	return events
}

// told returns each event as "revision KIND fields".
func told(events []Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(e.Link.Revision, " ", e.Kind, " ", strings.Join(e.Fields, ","))))
	}
	return lines
}

// allVersions reads every version, in pages of that size.
func (f *fixture) allVersions(id ID, size int) (all []Version) {
	f.t.Helper()
	for request := (paging.Request{First: size}); ; {
		got, err := f.History(f.ctx, f.caller, id, request)
		require.NoError(f.t, err)
		if all = append(all, got.Items...); !got.More {
			return all
		}
		request.After = got.Cursors[size-1]
	}
}

// all reads a listing to its end.
func (f *fixture) all(query Query) []ID {
	f.t.Helper()
	ids := []ID{}
	for {
		got, err := f.List(f.ctx, f.caller, query)
		require.NoError(f.t, err)
		for i, l := range got.Items {
			ids, query.After = append(ids, l.ID), got.Cursors[i]
		}
		if !got.More {
			return ids
		}
		require.Len(f.t, got.Items, query.First)
	}
}

// largeRules returns n rules of about 6.4 KB each. Fifty make a link of 320 KB.
func largeRules(n int, letter string) []routing.Rule {
	rules := make([]routing.Rule, n)
	for i := range rules {
		rules[i].URL = fmt.Sprintf("%s/%d/%s", page, i, strings.Repeat("u", 1200))
		for j := range 10 {
			rules[i].Parameters = append(rules[i].Parameters, routing.Parameter{Name: fmt.Sprint(j, strings.Repeat("n", 250)), Value: strings.Repeat(letter, 250)})
		}
	}
	return rules
}

// largeCost is how many edits a change to a link with fifty such rules counts as.
const largeCost = 81

func (f *fixture) createLarge(n int) []ID {
	return idsOf(f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{Rules: largeRules(50, "v")}}}}}, n)...))
}

// land imports the arrivals over the workspace's links. Every call is a try of the same import.
func (f *fixture) land(arrivals ...Arrival) (outcomes []Outcome, err error) {
	f.t.Helper()
	importer, err := NewImporter(f.ctx, f.Store, f.caller, ImportOptions{Run: 1, Update: true})
	require.NoError(f.t, err)
	batch, err := importer.Check(f.ctx, arrivals)
	require.NoError(f.t, err)
	landings, err := importer.Land(f.ctx, batch)
	for _, landing := range landings {
		outcomes = append(outcomes, landing.Outcome)
	}
	return outcomes, err
}

func allowed(context.Context, auth.WorkspaceID, string, time.Time, ...auth.Scope) error {
	return nil
}

var retitle = Edit{Settings: Settings{Title: "new"}}

func pages(n int) []Input { return slices.Repeat([]Input{{Settings: Settings{URL: page}}}, n) }

// allTags reads the tags with that prefix, two to a page.
func (f *fixture) allTags(prefix string) (all []Tag) {
	f.t.Helper()
	for request := (paging.Request{First: 2}); ; {
		got, err := f.Tags(f.ctx, f.caller, prefix, request)
		require.NoError(f.t, err)
		if all = append(all, got.Items...); !got.More {
			return all
		}
		request.After = got.Cursors[1]
	}
}

// listsOf returns a function that loads a list file for each text, as a worker does.
func listsOf(f *fixture, names ...string) func(texts ...string) func(context.Context) error {
	dir := f.t.TempDir()
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
		require.NoError(f.t, os.WriteFile(paths[i], nil, 0o600))
	}
	loader, err := blocklist.NewLoader(f.lists.(*blocklist.Lists), paths, nil, dir)
	require.NoError(f.t, err)
	return func(texts ...string) func(context.Context) error {
		for i, text := range texts {
			require.NoError(f.t, os.WriteFile(paths[i], []byte(strings.ReplaceAll("filler.example "+text+" ", " ", "\n")), 0o600))
		}
		return loader.Load
	}
}
