package ledger

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// EraseWorkspace takes one step in deleting a workspace's stream, and reports whether nothing is left.
// Its head stays, marked as erased, so a click that was still in a spool or the inbox is dropped.
// Call it before the workspace's links are erased, which then have no clicks to anonymise here.
func (l *Ledger) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	const largeAtOnce = 200
	stream := OfWorkspace(workspace)
	heads, err := l.HeadsWithoutTails(ctx, []Stream{stream})
	var moving bool
	if err == nil && (heads[stream] == nil || !heads[stream].Erased) {
		err = mongodb.WithLease(ctx, l.db, maintenanceLease, func(ctx context.Context) (err error) {
			// A late click on a link that has moved may have come during the wait for the lease.
			if moving, err = l.Moving(ctx, workspace); moving || err != nil {
				return err
			}
			return l.runCuts(ctx, []tailCut{{Stream: stream, Workspace: workspace, Erase: true}})
		})
	}
	if moving || err != nil {
		return false, err
	}
	if done, err := mongodb.DeletePage(ctx, l.chunks, bson.M{"stream": stream}, largeAtOnce); !done {
		return false, err
	}
	return mongodb.DeletePage(ctx, l.summaries, stream.summaries(), largeAtOnce)
}

// ForgetLinks takes the workspace and the time of the first click out of the heads of erased links.
// Only their workspace's statistics needed those.
func (l *Ledger) ForgetLinks(ctx context.Context, ids []link.ID) error {
	_, err := l.heads.UpdateMany(ctx, idIn(ids), bson.M{"$unset": bson.M{"workspace": "", "firstPerson": ""}})
	return fault.Wrap(err, "take a workspace out of its links' heads")
}
