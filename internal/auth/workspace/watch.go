package workspace

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

const (
	// suspensionsID names the installation's document whose mark changes with every suspension.
	suspensionsID = "suspensions"
	// watchEvery is how long a server takes to notice a suspension or a replaced admin key.
	watchEvery = 200 * time.Millisecond
)

// suspensions is this server's copy of the suspended workspaces.
type suspensions struct {
	// set is replaced whole and never changed, so the redirect path takes no lock.
	set atomic.Pointer[map[auth.WorkspaceID]bool]

	// refreshing keeps an older read from replacing a newer one. It guards mark.
	refreshing sync.Mutex
	mark       string
}

// Suspended reports whether the workspace is suspended. It reads memory only.
func (s *Service) Suspended(workspace auth.WorkspaceID) bool {
	return (*s.suspensions.set.Load())[workspace]
}

// Watch follows suspensions and the generated admin key until ctx ends.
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
	s.suspensions.refreshing.Lock()
	defer s.suspensions.refreshing.Unlock()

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
	if mark == s.suspensions.mark && s.suspensions.set.Load() != nil {
		return nil
	}

	// The mark was read first, so a suspension that this read misses leaves another one.
	set := map[auth.WorkspaceID]bool{}
	err = mongodb.Each(ctx, s.workspaces, bson.M{"suspended": true}, func(w *Workspace) error {
		set[w.ID] = true
		return nil
	}, options.Find().SetProjection(bson.M{"_id": 1}))
	if err != nil {
		return err
	}
	s.suspensions.set.Store(&set)
	s.suspensions.mark = mark
	return nil
}
