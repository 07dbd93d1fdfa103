package ledger

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/access"
	"hopline/internal/click"
	"hopline/internal/database"
	"hopline/internal/link"
)

// anonymise leaves of a deleted link's click what its workspace's figures are counted from.
func anonymise(c *click.Click) {
	c.Link, c.Alias, c.At = "", "", Floor(c.At, Minute)
}

// EraseDeleted erases the clicks of deleted links. A click that arrives later is never stored under its link.
func (l *Ledger) EraseDeleted(ctx context.Context) error {
	if waiting, err := l.Links.AwaitingErasure(ctx, 1); len(waiting) == 0 {
		return err
	}
	return database.WithLease(ctx, l.db, upkeepLease, func(ctx context.Context) error {
		for {
			tombstones, err := l.Links.AwaitingErasure(ctx, l.Sizes.Page)
			if len(tombstones) == 0 {
				return err
			}
			if err := l.erase(ctx, tombstones); err != nil {
				return err
			}
		}
	})
}

func (l *Ledger) erase(ctx context.Context, tombstones []link.Tombstone) error {
	var orders []order
	var ids []link.ID
	var streams []Stream
	workspaces := map[access.WorkspaceID]bool{}
	for _, t := range tombstones {
		ids, streams = append(ids, t.ID), append(streams, OfLink(t.ID))
		orders = append(orders, order{Stream: OfLink(t.ID), Workspace: t.Workspace, Erase: true})
		if !workspaces[t.Workspace] {
			workspaces[t.Workspace] = true
			// With its tail cut, all that the workspace has of these links is in chunks.
			orders = append(orders, order{Stream: OfWorkspace(t.Workspace), Workspace: t.Workspace})
		}
	}
	if err := l.carryOut(ctx, orders); err != nil {
		return err
	}
	heads, err := l.HeadsWithoutTails(ctx, streams)
	if err != nil {
		return err
	}

	erased := map[link.ID]bool{}
	var inWorkspaces []Selection
	for _, head := range heads {
		if head.Earliest == 0 {
			continue
		}
		id, _ := head.Stream.Link()
		erased[id] = true
		inWorkspaces = append(inWorkspaces, ChunksDuring(OfWorkspace(head.Workspace), head.Earliest, head.Latest+1))
		if err := l.deleteStream(ctx, head.Stream); err != nil {
			return err
		}
	}
	err = l.scanChunks(ctx, inWorkspaces, bson.M{"hours": 0}, func(chunk *Chunk) error {
		return l.rewrite(ctx, chunk, func(c *click.Click) bool {
			if erased[c.Link] {
				anonymise(c)
			}
			return true
		})
	})
	if err != nil {
		return err
	}
	return l.Links.MarkErased(ctx, ids)
}

func (l *Ledger) deleteStream(ctx context.Context, stream Stream) error {
	if _, err := l.chunks.DeleteMany(ctx, stream.everything()); err != nil {
		return fmt.Errorf("erase the chunks of %q: %w", stream, err)
	}
	if _, err := l.summaries.DeleteMany(ctx, stream.everything()); err != nil {
		return fmt.Errorf("erase the summaries of %q: %w", stream, err)
	}
	return nil
}
