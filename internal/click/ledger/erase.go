package ledger

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// anonymise removes what ties a click to an erased link, and keeps what its workspace's statistics need.
// untagged is the code of the marks that say nothing.
func anonymise(r *click.Row, untagged click.Code) {
	r.Codes[click.LinkColumn], r.Codes[click.AliasColumn], r.Codes[click.MarksColumn] = 0, 0, untagged
	r.At = Floor(r.At, Minute)
}

// EraseDeleted deletes the streams of erased links, and anonymises their clicks in their workspaces'
// streams. A click that arrives later is stored only for the workspace, anonymised too.
func (l *Ledger) EraseDeleted(ctx context.Context) error {
	if waiting, err := l.Links.AwaitingErasure(ctx, 1); len(waiting) == 0 {
		return err
	}
	return mongodb.WithLease(ctx, l.db, maintenanceLease, l.eraseAll)
}

func (l *Ledger) eraseAll(ctx context.Context) error {
	for {
		// Links that were made together share their workspace's chunks, so many go in one pass.
		tombstones, err := l.Links.AwaitingErasure(ctx, 20*l.Sizes.Page)
		if len(tombstones) == 0 {
			return err
		}
		byWorkspace := map[auth.WorkspaceID][]link.ID{}
		for _, t := range tombstones {
			byWorkspace[t.Workspace] = append(byWorkspace[t.Workspace], t.ID)
		}
		for workspace, ids := range byWorkspace {
			if err := l.erase(ctx, workspace, ids); err != nil {
				return err
			}
		}
	}
}

// erase deletes the links' own chunks last, because their hours say which of the workspace's chunks
// hold the links' clicks. An interrupted erasure can therefore be repeated.
func (l *Ledger) erase(ctx context.Context, workspace auth.WorkspaceID, ids []link.ID) error {
	// Once the tails are cut, every stored click of these links is in a chunk. One that the workspace's
	// stream has still to get is anonymised on its way there.
	cuts := []tailCut{{Stream: OfWorkspace(workspace), Workspace: workspace}}
	erased := map[link.ID]bool{}
	for _, id := range ids {
		cuts, erased[id] = append(cuts, tailCut{Stream: OfLink(id), Workspace: workspace, Erase: true}), true
	}
	if err := l.runCuts(ctx, cuts); err != nil {
		return err
	}

	own := bson.M{"stream": bson.M{"$in": ids}}
	hours := []int64{}
	if err := l.chunks.Distinct(ctx, "hours", own).Decode(&hours); err != nil {
		return fmt.Errorf("find the hours of deleted links' clicks: %w", err)
	}
	shared := bson.M{"stream": OfWorkspace(workspace), "hours": bson.M{"$in": hours}}
	var clicks click.List
	err := mongodb.Each(ctx, l.chunks, shared, func(chunk *Chunk) error {
		clicks.Reset()
		if err := chunk.unpack(&clicks); err != nil || !anonymiseLinks(&clicks, erased) {
			return err
		}
		return l.rewrite(ctx, chunk, &clicks)
	})
	if err != nil {
		return err
	}

	summaries := make([]mongo.WriteModel, len(ids))
	for i, id := range ids {
		summaries[i] = mongo.NewDeleteManyModel().SetFilter(OfLink(id).summaries())
	}
	if _, err := l.summaries.BulkWrite(ctx, summaries, unordered); err != nil {
		return fmt.Errorf("erase the summaries of deleted links: %w", err)
	}
	if _, err := l.chunks.DeleteMany(ctx, own); err != nil {
		return fmt.Errorf("erase the chunks of deleted links: %w", err)
	}
	if err = l.Conversions.Anonymise(ctx, ids); err == nil && l.OnErase != nil {
		err = l.OnErase(ctx, ids)
	}
	if err != nil {
		return err
	}
	return l.Links.MarkErased(ctx, ids)
}

// anonymiseLinks anonymises the clicks on those links, and reports whether there were any.
func anonymiseLinks(clicks *click.List, links map[link.ID]bool) (found bool) {
	untagged := clicks.NewCode(string(click.NewMarks(nil)))
	listed := click.ByColumn(clicks, click.LinkColumn, func(id string) bool { return links[link.ID(id)] })
	for i := range clicks.Rows {
		if r := &clicks.Rows[i]; listed(r) {
			anonymise(r, untagged)
			found = true
		}
	}
	return found
}
