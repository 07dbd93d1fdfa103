package workspace

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

const (
	// suspensionsID names the installation's document whose mark changes with every suspension and deletion.
	suspensionsID = "suspensions"
	// watchEvery is how long a server takes to notice a suspension or a replaced admin key.
	watchEvery = 200 * time.Millisecond
)

// stopped is this server's copy of the workspaces that are suspended or deleted.
type stopped struct {
	// set is replaced whole and never changed, so the redirect path takes no lock.
	set atomic.Pointer[map[auth.WorkspaceID]stop]

	// refreshing keeps an older read from replacing a newer one. It guards mark.
	refreshing sync.Mutex
	mark       string
}

type stop struct{ suspended, deleted bool }

// Suspended reports whether the workspace is suspended. It reads memory only.
func (s *Service) Suspended(workspace auth.WorkspaceID) bool {
	return (*s.stopped.set.Load())[workspace].suspended
}

// Deleted reports whether the workspace is deleted and not yet erased. It reads memory only.
func (s *Service) Deleted(workspace auth.WorkspaceID) bool {
	return (*s.stopped.set.Load())[workspace].deleted
}

// changeStopped runs a transaction that changes which workspaces are suspended or deleted, and tells every server.
func (s *Service) changeStopped(ctx context.Context, change func(context.Context) error) error {
	err := s.transact(ctx, func(ctx context.Context) error {
		if err := change(ctx); err != nil {
			return err
		}
		// The mark is random because a counter could repeat after a restore, and servers would miss the change.
		_, err := s.installation.UpdateByID(ctx, suspensionsID, bson.M{"$set": bson.M{"mark": rand.Text()}}, options.UpdateOne().SetUpsert(true))
		return fault.Wrap(err, "use %s", s.installation.Name())
	})
	if err == nil {
		_ = s.refresh(ctx) // If this fails, Watch picks the change up later.
	}
	return err
}

// Watch follows suspensions, deletions and the generated admin key until ctx ends.
func (s *Service) Watch(ctx context.Context, changes *wake.Stream) {
	changed := changes.Subscribe(wake.Topic{Collection: installation})
	for changed.Wait(ctx, watchEvery, wake.SlowPoll) == nil {
		if err := s.refresh(ctx); err != nil && ctx.Err() == nil {
			s.options.Logger.Debug("suspensions and admin key not refreshed", "error", err)
		}
	}
}

// refresh costs one query while nothing changes.
func (s *Service) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, dbTimeout)
	defer cancel()
	s.stopped.refreshing.Lock()
	defer s.stopped.refreshing.Unlock()

	found, err := mongodb.FindAll[struct {
		ID   string     `bson:"_id"`
		Hash secretHash `bson:"hash"`
		Mark string     `bson:"mark"`
	}](ctx, s.installation, bson.M{"_id": bson.M{"$in": bson.A{adminKeyID, suspensionsID}}})
	if err != nil {
		return err
	}
	var adminKey secretHash
	var mark string
	for _, document := range found {
		if document.ID == adminKeyID {
			adminKey = document.Hash
		} else {
			mark = document.Mark
		}
	}
	if s.options.AdminKey == "" {
		s.adminKey.Store(&adminKey)
	}
	if mark == s.stopped.mark && s.stopped.set.Load() != nil {
		return nil
	}

	// The mark was read first, so a suspension that this read misses leaves another one.
	set := map[auth.WorkspaceID]stop{}
	either := bson.A{bson.M{"suspended": true}, bson.M{"deletion.erasesAt": bson.M{"$exists": true}}}
	err = mongodb.Each(ctx, s.workspaces, bson.M{"$or": either}, func(w *Workspace) error {
		set[w.ID] = stop{suspended: w.Suspended, deleted: w.Deletion != nil}
		return nil
	}, options.Find().SetProjection(bson.M{"suspended": 1, "deletion": 1}))
	if err != nil {
		return err
	}
	s.stopped.set.Store(&set)
	s.stopped.mark = mark
	return nil
}
