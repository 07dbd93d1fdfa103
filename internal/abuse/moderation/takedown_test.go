package moderation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

func TestEachTakedownIsUndoneByItself(t *testing.T) {
	f, ctx := install(t), t.Context()
	shop := f.owner("shop")
	links := f.create(shop, "https://bad.example/1", "https://www.bad.example/2", "https://notbad.example")
	other := f.create(f.owner("blog"), "https://notbad.example")[0]
	f.report(links...)
	blocked := func() []bool {
		return []bool{f.current(links[0]).Target().Blocked, f.current(links[1]).Target().Blocked, f.current(links[2]).Target().Blocked, f.current(other).Target().Blocked}
	}
	create := func() error {
		result, err := f.links.Create(ctx, shop, link.Input{Settings: link.Settings{URL: "https://new.bad.example"}}, "")
		if err != nil {
			return err
		}
		return result.Err
	}

	f.takeDown(Subject{Link: links[0].ID})
	assert.Equal(t, []bool{true, false, false, false}, blocked())
	assert.Equal(t, "$phishing", f.current(links[0]).Blocks[0].Reason)
	f.report(links[0])
	assert.Len(t, f.queue(Filter{}), 2, "a report does not bring back what is taken down")

	f.takeDown(Subject{Host: "BAD.example."})
	f.takeDown(Subject{Host: "bad.example"})
	assert.Equal(t, []bool{true, true, false, false}, blocked())
	assert.Len(t, f.queue(Filter{}), 1)
	assert.Equal(t, fault.URLBlocked, fault.CodeOf(create()))

	f.takeDown(Subject{Workspace: shop.Workspace})
	assert.Equal(t, []bool{true, true, true, false}, blocked())
	assert.True(t, f.options.Workspaces.Suspended(shop.Workspace))
	assert.Empty(t, f.queue(Filter{}))
	inForce, err := f.Takedowns(ctx, admin, all)
	require.NoError(t, err)
	assert.Len(t, inForce.Items, 3)

	require.NoError(t, f.Restore(ctx, admin, Subject{Workspace: shop.Workspace}))
	assert.Equal(t, []bool{true, true, false, false}, blocked())
	assert.False(t, f.options.Workspaces.Suspended(shop.Workspace))
	require.NoError(t, f.Restore(ctx, admin, Subject{Host: "bad.example"}))
	assert.Equal(t, []bool{true, false, false, false}, blocked())
	require.NoError(t, create())
	require.NoError(t, f.Restore(ctx, admin, Subject{Link: links[0].ID}))
	assert.Equal(t, []bool{false, false, false, false}, blocked())
	assert.False(t, f.current(links[0]).Caution)

	assert.Subset(t, f.audited(), []audit.Action{
		"link.taken_down", "host.taken_down", "workspace.taken_down", "link.restored", "host.restored", "workspace.restored",
	})
	examples, err := f.examples(ctx)
	require.NoError(t, err)
	assert.Empty(t, examples, "an undone takedown teaches nothing")
}

func TestUndoingLeavesWhatWasBarredBefore(t *testing.T) {
	f, ctx := install(t), t.Context()
	shop := f.owner("shop")
	require.NoError(t, errorOf(f.blocklist.Add(ctx, admin, blocklist.Block, "bad.example", "")))
	require.NoError(t, errorOf(f.options.Workspaces.SuspendWorkspace(ctx, admin, shop.Workspace, true)))
	for _, subject := range []Subject{{Host: "bad.example"}, {Host: "sub.bad.example"}, {Host: "2001:db8::1"}, {Workspace: shop.Workspace}} {
		f.takeDown(subject)
		require.NoError(t, f.Restore(ctx, admin, subject))
	}
	entries, err := f.blocklist.Entries(ctx, admin, blocklist.Block, all)
	require.NoError(t, err)
	require.Len(t, entries.Items, 1)
	assert.Equal(t, "bad.example", entries.Items[0].Value)
	assert.True(t, f.options.Workspaces.Suspended(shop.Workspace))
}

func TestARefusedTakedownLeavesNothing(t *testing.T) {
	f, ctx := install(t), t.Context()
	try := func(subject Subject) error { return errorOf(f.TakeDown(ctx, admin, subject, "why")) }
	requireFault(t, try(Subject{}), fault.Invalid, "subject")
	requireFault(t, try(Subject{Link: " a", Host: "a.example"}), fault.Invalid, "subject")
	requireFault(t, try(Subject{Link: " a"}), fault.NotFound, "linkId")
	requireFault(t, try(Subject{Workspace: "none"}), fault.NotFound, "workspaceId")
	requireFault(t, try(Subject{Host: "https://a.example/page"}), fault.Invalid, "host")
	requireFault(t, try(Subject{Host: "co.uk"}), fault.Invalid, "host")
	requireFault(t, errorOf(f.TakeDown(ctx, admin, Subject{Host: "a.example"}, " ")), fault.Invalid, "reason")
	requireFault(t, f.Restore(ctx, admin, Subject{Host: "a.example"}), fault.NotFound, "subject")
	workspaces, err := f.options.Workspaces.AllWorkspaces(ctx, admin, all)
	require.NoError(t, err)
	for _, workspace := range workspaces.Items {
		if workspace.Name == "Default" {
			requireFault(t, try(Subject{Workspace: workspace.ID}), fault.Invalid, "subject")
		}
	}

	inForce, err := f.Takedowns(ctx, admin, all)
	require.NoError(t, err)
	assert.Empty(t, inForce.Items)
	assert.Empty(t, f.audited())
}
