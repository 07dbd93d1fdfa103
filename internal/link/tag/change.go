package tag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

// Change is the renaming or removal of a tag.
type Change struct {
	From string `bson:"from"`
	// To is empty for a removal.
	To string `bson:"to,omitempty"`
	// Changed counts the links so far. A crash can leave one page of them out of it.
	Changed int `bson:"changed"`
	// Done is false while the job "tag-changes" has links left.
	Done bool `bson:"-"`
}

// runningChange is a change that the job has to finish. The links that still carry the tag are
// all that it needs to resume. A workspace has one at most, so two cannot undo each other for ever.
type runningChange struct {
	Workspace auth.WorkspaceID `bson:"_id"`
	Change    Change           `bson:",inline"`
	By        link.Actor       `bson:"by"`
	// Merges says that other links had the new name when the change began.
	Merges bool `bson:"merges,omitempty"`
	// Nonce keeps a slow worker from ending the workspace's next change.
	Nonce bson.ObjectID `bson:"nonce"`
	// TurnAt is when it last had a page, so that workspaces take turns.
	TurnAt time.Time `bson:"turnAt"`
	// Account, EditsPerHour and Address, which is pseudonymous, give the starter's quota, which pays for each link.
	Account      string `bson:"account,omitempty"`
	EditsPerHour int    `bson:"editsPerHour,omitempty"`
	Address      string `bson:"standIn,omitempty"`
	// WaitUntil is when to go on after a page was refused, as when that quota is used up.
	WaitUntil time.Time `bson:"waitUntil,omitempty"`
}

// retagRetry is the wait after a refusal that names none, such as that of a full disk.
const retagRetry = 10 * time.Second

// starter returns the caller who asked for the change. Their rights are checked again before each page.
func (r runningChange) starter() auth.Caller {
	address, _ := netip.ParseAddr(r.Address) // None gives the zero address.
	return auth.Caller{
		ID: r.By.ID, Name: r.By.Name, Workspace: r.Workspace, Address: address, Scopes: []auth.Scope{auth.ChangeLinks},
		Quota: auth.Quota{Account: r.Account, EditsPerHour: r.EditsPerHour, ByAddress: address.IsValid()},
	}
}

// RenameTag gives the workspace's links that carry one tag another in its place, merging the two
// if both are in use. A tag on many or large links is finished by the worker.
func (m *Manager) RenameTag(ctx context.Context, caller auth.Caller, tag, to string) (Change, error) {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return Change{}, err
	}
	from, fromErr := link.CheckTags("tag", []string{tag})
	next, toErr := link.CheckTags("to", []string{to})
	if err := errors.Join(fromErr, toErr); err != nil {
		return Change{}, err
	}
	if from[0] == next[0] {
		return Change{}, link.Invalid("to", "The tag already has this name. Give another.")
	}
	return m.changeTag(ctx, caller, Change{From: from[0], To: next[0]})
}

// RemoveTag takes a tag off the workspace's links, in the manner of [Manager.RenameTag].
func (m *Manager) RemoveTag(ctx context.Context, caller auth.Caller, tag string) (Change, error) {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return Change{}, err
	}
	from, err := link.CheckTags("tag", []string{tag})
	if err != nil {
		return Change{}, err
	}
	return m.changeTag(ctx, caller, Change{From: from[0]})
}

// RunningTagChange returns the workspace's change that is not yet done, or nil.
func (m *Manager) RunningTagChange(ctx context.Context, caller auth.Caller) (*Change, error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return m.runningTagChange(ctx, caller.Workspace)
}

func (m *Manager) runningTagChange(ctx context.Context, workspace auth.WorkspaceID) (*Change, error) {
	return mongodb.FindOne[*Change](ctx, m.store.TagChanges, bson.M{"_id": workspace}, nil)
}

func (m *Manager) changeTag(ctx context.Context, caller auth.Caller, change Change) (Change, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	heir := change.To
	if merged, err := m.store.Tagged(ctx, caller.Workspace, heir, 1); err != nil {
		return Change{}, err
	} else if len(merged) > 0 {
		heir = ""
	}
	change, err := m.start(ctx, caller, change, heir == "")
	if err == nil && m.OnRetag != nil {
		err = m.OnRetag(ctx, caller.Workspace, change.From, heir)
	}
	return change, err
}

// start makes a small change at once, and leaves a large one to the job.
func (m *Manager) start(ctx context.Context, caller auth.Caller, change Change, merges bool) (Change, error) {
	r := runningChange{
		Workspace: caller.Workspace, Change: change, Merges: merges, By: link.ActorOf(caller), Nonce: bson.NewObjectID(), TurnAt: m.store.Now(),
		Account: caller.Quota.Account, EditsPerHour: caller.Quota.BackgroundEdits(), Address: caller.PseudonymousAddress(),
	}
	// large is set once the links have proved too much for one page, or for a whole quota.
	large := false
	for begun := false; ; begun = true {
		running, err := m.runningTagChange(ctx, r.Workspace)
		if err != nil {
			return Change{}, err
		}
		ids, err := m.store.Tagged(ctx, r.Workspace, change.From, store.SweepPage)
		switch large = large || len(ids) == store.SweepPage; {
		case err != nil:
			return Change{}, err
		case running != nil && running.From == change.From && running.To == change.To:
			return *running, nil
		case running != nil && (large || running.names(change.From) || running.names(change.To)):
			err = link.OverLimit("tag", "The tag %q is still being changed, on %d links so far. Try again when that is done.", running.From, running.Changed)
			if begun {
				err = m.end(ctx, r.Workspace, change, err)
			}
			return Change{}, err
		}
		if m.follows(change) {
			if err := m.Follower.BeginRename(ctx, r.Workspace, change.From, change.To, merges); err != nil {
				return Change{}, err
			}
		}
		if !large {
			changed, err := m.retag(ctx, caller, change, ids, new(store.PageBudget).Hold)
			if large = store.TooLarge(err); large {
				continue
			}
			change.Changed, change.Done = changed, true
			return change, m.end(ctx, r.Workspace, change, err)
		}
		if err := m.store.DiskRoom(true); err != nil {
			return Change{}, m.end(ctx, r.Workspace, change, err)
		}
		_, err = m.store.TagChanges.InsertOne(ctx, r)
		if err == nil {
			return change, nil
		}
		if !mongo.IsDuplicateKeyError(err) {
			return Change{}, fmt.Errorf("record the change of a tag: %w", err)
		}
	}
}

func (m *Manager) follows(change Change) bool { return m.Follower != nil && change.To != "" }

// end tells the follower how a renaming has ended, and returns cause, which is nil if it is complete.
// After a refusal the new name is given up, unless an earlier try has left links with it.
func (m *Manager) end(ctx context.Context, workspace auth.WorkspaceID, change Change, cause error) error {
	if !m.follows(change) || fault.CodeOf(cause) == fault.Internal {
		return cause
	}
	if cause != nil {
		if renamed, err := m.store.Tagged(ctx, workspace, change.To, 1); err != nil || len(renamed) > 0 {
			return cause
		}
	}
	return cmp.Or(m.Follower.EndRename(ctx, workspace, change.From, change.To, cause == nil), cause)
}

func (c Change) names(tag string) bool { return tag != "" && (tag == c.From || tag == c.To) }

// TagJob returns the job "tag-changes", which finishes the changes of tags that many links carry.
// A change ends where it stands once recheck finds that its starter may no longer change links.
func (m *Manager) TagJob(recheck auth.Recheck) queue.Job {
	return queue.Periodic("tag-changes", time.Second, func(ctx context.Context) error {
		if r, err := m.nextChange(ctx); err != nil || r == nil {
			return err
		}
		return mongodb.WithLease(ctx, m.store.Collection.Database(), "tag-changes", func(ctx context.Context) error {
			for {
				r, err := m.nextChange(ctx)
				if err != nil || r == nil {
					return err
				}
				if err := m.changePage(ctx, *r, recheck); err != nil {
					return err
				}
				if err := mongodb.Pause(ctx, store.SweepPause); err != nil {
					return err
				}
			}
		})
	}, wake.Topic{Collection: m.store.TagChanges.Name()})
}

// nextChange returns the change that has waited longest for a turn and may have one, or nil.
func (m *Manager) nextChange(ctx context.Context) (*runningChange, error) {
	return mongodb.FindOne[*runningChange](ctx, m.store.TagChanges, bson.M{"waitUntil": store.NotAfter(m.store.Now())}, nil, options.FindOne().SetSort(mongodb.Keys("turnAt")))
}

// changePage changes one page of links, or ends the change if none is left or its starter has lost the right.
func (m *Manager) changePage(ctx context.Context, r runningChange, recheck auth.Recheck) error {
	var ids []link.ID
	err := recheck(ctx, r.Workspace, r.By.ID, r.TurnAt, auth.ChangeLinks)
	if err == nil {
		ids, err = m.store.Tagged(ctx, r.Workspace, r.Change.From, store.SweepPage)
	}
	if err == nil && m.follows(r.Change) && !r.Merges {
		// Something may have begun to follow the old name since the last page.
		err = m.Follower.BeginRename(ctx, r.Workspace, r.Change.From, r.Change.To, false)
	}
	if len(ids) == 0 {
		err = m.end(ctx, r.Workspace, r.Change, err)
	}
	if err != nil && fault.CodeOf(err) != fault.Forbidden {
		return err
	}
	changed, err := m.retag(ctx, r.starter(), r.Change, ids, nil)
	progress := bson.M{"turnAt": m.store.Now()}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		progress["waitUntil"] = m.store.Now().Add(cmp.Or(refusal.RetryAfter, retagRetry))
	} else if err != nil {
		return err
	}
	if record := (bson.M{"_id": r.Workspace, "nonce": r.Nonce}); len(ids) == 0 {
		_, err = m.store.TagChanges.DeleteOne(ctx, record)
	} else {
		_, err = m.store.TagChanges.UpdateOne(ctx, record, bson.M{"$inc": bson.M{"changed": changed}, "$set": progress})
	}
	if err != nil {
		return fmt.Errorf("record the progress of a tag's change: %w", err)
	}
	return nil
}

// retag returns how many of the links it has changed, also after an error. With hold, a refusal changes none.
func (m *Manager) retag(ctx context.Context, caller auth.Caller, change Change, ids []link.ID, hold store.MemoryCounter) (changed int, err error) {
	outcomes, err := m.store.Rewrite(ctx, ids, store.RewriteOptions{Caller: caller, Charged: true, Bulk: true, Hold: hold, Timeout: mongodb.Timeout, Alter: func(d *store.Document, now time.Time) error {
		i := slices.Index(d.Settings.Tags, change.From)
		if i < 0 {
			return store.ErrUnchanged
		}
		tags := slices.Clone(d.Settings.Tags)
		if change.To == "" || slices.Contains(tags, change.To) {
			tags = slices.Delete(tags, i, i+1)
		} else {
			tags[i] = change.To
		}
		d.Settings.Tags, d.Fingerprint, d.UpdatedAt = tags, nil, now
		return nil
	}})
	for _, done := range outcomes {
		if done.Err == nil {
			changed++
		}
	}
	return changed, err
}
