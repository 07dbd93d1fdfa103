package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	actionMovedOut audit.Action = "link.moved_out"
	actionMovedIn  audit.Action = "link.moved_in"
)

// Workspaces is what links need to know of workspaces and their members.
type Workspaces interface {
	// CheckMove refuses a caller who may not take links from the one workspace to the other.
	CheckMove(ctx context.Context, caller auth.Caller, from, to auth.WorkspaceID) error
	// KeyIDsOf returns the caller IDs of the API keys that the user has ever made, in any workspace.
	KeyIDsOf(ctx context.Context, user auth.UserID) ([]string, error)
}

// WorkspacesOf returns the workspaces that have any of the live links.
func (s *Store) WorkspacesOf(ctx context.Context, ids []link.ID) (found []auth.WorkspaceID, err error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	err = s.Collection.Distinct(ctx, "workspace", bson.M{"_id": bson.M{"$in": append([]link.ID{}, ids...)}, "deleted": nil}).Decode(&found)
	return found, fault.Wrap(err, "find the workspaces of links")
}

// Move gives the link to another workspace. The one write that stores this also records that its clicks have to follow.
func (d *Document) Move(to auth.WorkspaceID, now time.Time) {
	// The fingerprint stands for an input in the workspace that the link was made in.
	d.left, d.Workspace, d.Fingerprint, d.UpdatedAt = d.Workspace, to, nil, now
}

// movedFromAfter returns the expression for the link's MovedFrom after a change. It starts from the
// stored list, which gets shorter without a new revision.
func (d *Document) movedFromAfter() any {
	if d.left == "" {
		return "$movedFrom"
	}
	return bson.M{"$concatArrays": bson.A{bson.M{"$ifNull": bson.A{"$movedFrom", bson.A{}}}, bson.A{d.left}}}
}

// ownersAfterEvents returns the workspace that had the link after each of the events that wait in it.
func (d *Document) ownersAfterEvents() []auth.WorkspaceID {
	owners, owner := make([]auth.WorkspaceID, len(d.Outbox.Events)), d.Workspace
	for i, e := range slices.Backward(d.Outbox.Events) {
		owners[i], owner = owner, cmp.Or(e.From, owner)
	}
	return owners
}

// recordMoves adds the moves that wait in the links' outboxes to the audit logs of both workspaces.
func (s *Store) recordMoves(ctx context.Context, docs []*Document) error {
	var entries []audit.Entry
	for _, d := range docs {
		for i, owner := range d.ownersAfterEvents() {
			e := d.Outbox.Events[i]
			add := func(action audit.Action, in, other auth.WorkspaceID) {
				details := map[string]string{"shortUrl": s.Home.ShortURL(d.ID.Host(), d.ID.Code()), "workspace": string(other)}
				entries = append(entries, audit.Entry{
					ID: fmt.Sprint(action, "-", d.ID.Public(), "-", e.Revision), Actor: e.By.ID, ActorName: e.By.Name, At: e.At,
					Event: audit.Event{Workspace: in, Action: action, Target: d.ID.Public(), Details: details},
				})
			}
			if e.From != "" {
				add(actionMovedOut, e.From, owner)
				add(actionMovedIn, owner, e.From)
			}
		}
	}
	if s.Audit == nil || len(entries) == 0 {
		return nil
	}
	return s.Audit.Add(ctx, entries)
}
