package service_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/link/search"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

// moveAway moves links of the fixture to the workspace of another caller.
func moveAway(f *linktest.Fixture, to auth.Caller, ids ...link.ID) {
	f.Workspaces = linktest.Makers{}
	results, err := f.Move(f.Ctx, f.Caller, ids, to.Workspace)
	require.NoError(f.T, err)
	for _, result := range results {
		require.NoError(f.T, result.Err)
	}
}

func TestAMoveChangesNothingButTheWorkspace(t *testing.T) {
	f, next := linktest.NewSite(t).Server(t), linktest.NewCaller()
	made := f.MustCreate(link.Input{Password: new("secret"), Settings: link.Settings{
		URL: linktest.Page, Tags: []string{"a"}, ExternalID: "1", MaxClicks: 2, ExpiresAt: f.In(time.Hour),
	}})
	_, _, err := f.Visit(made.ID)
	require.NoError(t, err)
	_, err = f.Block(f.Ctx, screening.Selection{ID: made.ID}, link.Block{Source: link.SourceAdmin, Key: "case"})
	require.NoError(t, err)
	want := f.MustGet(made.ID)
	require.Equal(t, 1, want.Spent)

	moveAway(f, next, made.ID)
	assert.Zero(t, f.Total())
	f.Caller, want.Workspace, want.Revision = next, next.Workspace, want.Revision+1
	assert.Equal(t, want, f.MustGet(made.ID))
	assert.Equal(t, want.Target(), f.Target(made.ID))
}

func TestLinksThatShareWordsAreFoundAfterAMove(t *testing.T) {
	f, next := linktest.NewSite(t).Server(t), linktest.NewCaller()
	moved := f.MustCreateAll(linktest.Pages(100)...)[0].ID
	moveAway(f, next, moved)
	f.Caller = next
	assert.Equal(t, []link.ID{moved}, f.ListAll(search.Query{First: 10, Filter: search.Filter{Search: "example page"}}))
}

func TestEachEventGoesToTheWorkspaceThatHadTheLinkThen(t *testing.T) {
	f, next := linktest.NewSite(t).Server(t), linktest.NewCaller()
	id, old := f.MustCreate(linktest.Pages(1)[0]).ID, f.Caller
	f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "Before"}})
	moveAway(f, next, id)
	f.Caller = next
	f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "After"}})

	heard := map[auth.WorkspaceID][]string{}
	require.NoError(t, f.RelayJob(func(_ context.Context, events []link.Event) error {
		for _, e := range events {
			heard[e.Link.Workspace] = append(heard[e.Link.Workspace], fmt.Sprint(e.Fields, e.Link.Title))
		}
		return nil
	}).Run(f.Ctx, nil))
	assert.Equal(t, map[auth.WorkspaceID][]string{old.Workspace: {"[title]Before"}, next.Workspace: {"[workspace]Before", "[title]After"}}, heard)
}

func TestAPrefixFollowsItsLastLink(t *testing.T) {
	f, next := linktest.NewSite(t).Server(t), linktest.NewCaller()
	under := func(alias string) link.Input {
		return link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: &alias}
	}
	hats, trashed, renamed := f.MustCreate(under("shop/hats")), f.MustCreate(under("shop/caps")), f.MustCreate(under("socks"))
	f.MustUpdate(renamed.ID, link.Edit{Alias: link.Set("shop/socks")})
	require.NoError(t, f.Delete(f.Ctx, f.Caller, trashed.ID, nil))
	// passes moves a link, and reports whether the prefix is then the new workspace's.
	passes := func(id link.ID) bool {
		moveAway(f, next, id)
		move, err := f.NextMove(f.Ctx, 10, new(auth.WorkspaceID))
		require.NoError(t, err)
		require.NoError(t, f.FinishMove(f.Ctx, move.Links))
		_, err = f.Create(f.Ctx, next, under("shop/new"), "")
		return err == nil
	}

	assert.False(t, passes(hats.ID), "one link is left in the trash")
	_, err := f.Recover(f.Ctx, f.Caller, []link.ID{trashed.ID})
	require.NoError(t, err)
	assert.False(t, passes(trashed.ID), "one link has a further code there")
	assert.True(t, passes(renamed.ID))
	_, err = f.Create(f.Ctx, f.Caller, under("shop/late"), "")
	assert.Equal(t, fault.AliasTaken, fault.CodeOf(err))
}

func TestAPrefixPassesWhenItsLastLinkIsErased(t *testing.T) {
	f, next := linktest.NewSite(t).Server(t), linktest.NewCaller()
	under := func(alias string) link.Input {
		return link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: &alias}
	}
	hats, left := f.MustCreate(under("shop/hats")), f.MustCreate(under("shop/old"))
	moveAway(f, next, hats.ID)
	_, err := f.NextMove(f.Ctx, 10, new(auth.WorkspaceID))
	require.NoError(t, err)
	require.NoError(t, f.Delete(f.Ctx, f.Caller, left.ID, nil))
	_, err = f.Create(f.Ctx, next, under("shop/new"), "")
	assert.Equal(t, fault.AliasTaken, fault.CodeOf(err))

	f.Caller.Scopes = auth.AllScopes()
	_, err = f.Erase(f.Ctx, f.Caller, []link.ID{left.ID})
	require.NoError(t, err)
	_, err = f.Create(f.Ctx, next, under("shop/new"), "")
	require.NoError(t, err)
	_, err = f.Create(f.Ctx, f.Caller, under("shop/late"), "")
	assert.Equal(t, fault.AliasTaken, fault.CodeOf(err))
}

func TestALinkThatKeepsMovingHoldsUpNoOtherWorkspace(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	in := func(workspace auth.WorkspaceID) auth.Caller {
		caller := f.Caller
		caller.Workspace = workspace
		return caller
	}
	page := link.Input{Settings: link.Settings{URL: linktest.Page}}
	f.Caller = in("z")
	quiet := f.MustCreate(page)
	moveAway(f, in("y"), quiet.ID)
	f.Caller = in("a")
	restless, other := f.MustCreate(page), in("b")
	for range 10 {
		moveAway(f, other, restless.ID)
		f.Caller, other = other, f.Caller
	}
	results, err := f.Move(f.Ctx, f.Caller, []link.ID{restless.ID}, other.Workspace)
	require.NoError(t, err)
	assert.Equal(t, fault.LimitExceeded, fault.CodeOf(results[0].Err))

	var order []link.ID
	for turn := new(auth.WorkspaceID); ; {
		move, err := f.NextMove(f.Ctx, 10, turn)
		require.NoError(t, err)
		if move.Links == nil {
			break
		}
		require.NoError(t, f.FinishMove(f.Ctx, move.Links))
		order = append(order, move.Links...)
	}
	require.Len(t, order, 11)
	assert.Equal(t, quiet.ID, order[2])
}

func TestAMoveCostsAnEditAndMovesNothingBeyondTheQuota(t *testing.T) {
	f, next := linktest.NewSite(t).Server(t), linktest.NewCaller()
	f.Limiter = ratelimit.New(nil, nil, f.Clock.Now, testenv.Logger(t))
	f.Caller.Quota = auth.Quota{EditsPerHour: 3, Account: "account"}
	ids := linktest.IDsOf(f.MustCreateAll(linktest.Pages(4)...))
	moveAway(f, next, ids[:2]...)
	_, err := f.Move(f.Ctx, f.Caller, ids[2:], next.Workspace)
	assert.Equal(t, fault.RateLimited, fault.CodeOf(err))
	assert.Equal(t, 2, f.Total())
}
