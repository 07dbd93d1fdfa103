package app

import (
	"context"
	"errors"

	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/link"
	"hopline/internal/link/domain/autotls"
	"hopline/internal/ops/erasure"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

// erasureJob lists the eraser of every package that keeps something of a workspace or a user.
func (c *core) erasureJob(abuse *abuseServices, integration *integrationServices) queue.Job {
	reports := c.newReports(integration.accounts)
	forgetLinks := func(ctx context.Context, ids []link.ID) error {
		return errors.Join(c.ledger.ForgetLinks(ctx, ids), abuse.moderation.ForgetLinks(ctx, ids), abuse.checker.ForgetLinks(ctx, ids))
	}
	return erasure.Job(erasure.Options{
		DB: c.db, Accounts: integration.accounts.workspaces, Now: c.Now,
		// What can still make links or deliveries goes first.
		OfWorkspace: []erasure.Eraser[auth.WorkspaceID]{
			integration.imports.EraseWorkspace,
			integration.webhooks.EraseWorkspace,
			reports.EraseWorkspace,
			c.newBundles(integration.accounts).EraseWorkspace,
			c.domains.EraseWorkspace,
			c.unknown.EraseWorkspace,
			func(ctx context.Context, id auth.WorkspaceID) (bool, error) {
				return autotls.EraseWorkspace(ctx, c.db, c.domains, id)
			},
			// The clicks and conversions of a link that has moved must have followed it first.
			func(ctx context.Context, id auth.WorkspaceID) (bool, error) {
				moving, err := c.ledger.Moving(ctx, id)
				return !moving, err
			},
			c.ledger.Conversions.EraseWorkspace,
			c.ledger.EraseWorkspace,
			func(ctx context.Context, id auth.WorkspaceID) (bool, error) {
				return c.links.EraseWorkspace(ctx, id, forgetLinks)
			},
			abuse.moderation.EraseWorkspace,
			// Finishing the erasure does this too, but is not repeated for an entry that comes late.
			func(ctx context.Context, id auth.WorkspaceID) (bool, error) {
				return true, c.audit.EraseWorkspace(ctx, id)
			},
		},
		// Links go first. They can take many turns, in each of which the others would search again.
		OfUser: []erasure.Eraser[workspace.ErasedUser]{
			func(ctx context.Context, u workspace.ErasedUser) (bool, error) {
				return c.links.EraseUser(ctx, u.CallerID, u.Emails)
			},
			func(ctx context.Context, u workspace.ErasedUser) (bool, error) {
				return integration.imports.EraseUser(ctx, u.CallerID, u.Emails, u.Workspaces)
			},
			func(ctx context.Context, u workspace.ErasedUser) (bool, error) {
				return integration.webhooks.EraseUser(ctx, u.CallerID, u.Emails, u.Workspaces)
			},
			func(ctx context.Context, u workspace.ErasedUser) (bool, error) {
				return reports.EraseUser(ctx, u.CallerID)
			},
			func(ctx context.Context, u workspace.ErasedUser) (bool, error) {
				return abuse.moderation.EraseUser(ctx, u.Emails)
			},
			// This too is for an entry that comes late.
			func(ctx context.Context, u workspace.ErasedUser) (bool, error) {
				return true, c.audit.EraseUser(ctx, u.ID, u.CallerID, nil)
			},
		},
	})
}

// halted reports, from memory, whether a workspace is suspended or deleted.
func (accounts *accountServices) halted(id auth.WorkspaceID) bool {
	return accounts.workspaces.Suspended(id) || accounts.workspaces.Deleted(id)
}

// purgeWorkspace has the CDN drop the links of a workspace that has just been deleted.
func (c *core) purgeWorkspace(ctx context.Context, id auth.WorkspaceID) {
	if c.purger == nil {
		return
	}
	// The deletion has happened, whether or not its caller is still there.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), mongodb.Timeout)
	defer cancel()
	if err := c.purger.PurgeWorkspace(ctx, c.links, id); err != nil {
		c.Logger.ErrorContext(ctx, "the CDN keeps a deleted workspace's links until its copies expire", "workspace", id, "error", err)
	}
}
