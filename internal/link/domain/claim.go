package domain

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// maxPerWorkspace bounds the DNS queries and certificates that one workspace can cause.
const maxPerWorkspace = 100

const (
	actionAdded    audit.Action = "domain.added"
	actionVerified audit.Action = "domain.verified"
	actionUpdated  audit.Action = "domain.updated"
	actionRemoved  audit.Action = "domain.removed"
)

// idOf derives the id from the workspace and the host, so that a second claim is a duplicate key.
func idOf(workspace auth.WorkspaceID, host string) ID {
	sum := sha256.Sum256([]byte(string(workspace) + " " + host))
	return ID(hex.EncodeToString(sum[:16]))
}

// Add claims a host for the caller's workspace, and has the worker look for its TXT record.
// Adding a host again returns the claim as it is. It needs [auth.Manage].
func (s *Store) Add(ctx context.Context, caller auth.Caller, host string) (*Domain, error) {
	if err := caller.Require(auth.Manage); err != nil {
		return nil, err
	}
	host, err := s.claimable(host)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()

	id, now := idOf(caller.Workspace, host), s.now()
	err = mongodb.Limit{
		In: s.domains, Owner: string(caller.Workspace), Most: maxPerWorkspace,
		Filter: bson.M{"workspace": caller.Workspace, "state": notRemoved, "_id": bson.M{"$ne": id}},
		Full:   fault.New(fault.LimitExceeded, "A workspace may have %d domains. Remove one first.", maxPerWorkspace).On("host"),
	}.Add(ctx, func(ctx context.Context) error {
		// A tombstone keeps its version, so the host answers 410 until it is verified again.
		_, err := s.domains.UpdateOne(ctx, bson.M{"_id": id, "state": removed}, bson.M{"$set": bson.M{
			"workspace": caller.Workspace, "host": host, "state": Pending,
			"recordValue": valuePrefix + rand.Text(), "createdAt": now, "checkAt": now,
		}}, options.UpdateOne().SetUpsert(true))
		return err
	})
	if err != nil && !mongo.IsDuplicateKeyError(err) {
		return nil, fmt.Errorf("add a domain: %w", err)
	}
	if err == nil {
		s.record(ctx, caller, actionAdded, &Domain{ID: id, Workspace: caller.Workspace, Host: host})
	}
	return s.find(ctx, id)
}

// Remove gives a domain up. If it was verified, its host answers 410 from then on, its codes stay
// taken, and its settings are kept for when the workspace adds it again. It needs [auth.Manage],
// or [auth.Admin] for another workspace's.
func (s *Store) Remove(ctx context.Context, caller auth.Caller, id ID) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.findAuthorized(ctx, caller, auth.Manage, id)
	if err != nil {
		return err
	}
	if id == DefaultID {
		return invalid("id", "The default domain cannot be removed. HOPLINE_BASE_URL sets it.")
	}
	err = s.change(ctx, func(ctx context.Context, version int64) error {
		_, err := s.domains.DeleteOne(ctx, bson.M{"_id": id, "version": bson.M{"$exists": false}})
		if err != nil {
			return err
		}
		_, err = s.domains.UpdateByID(ctx, id, bson.M{
			"$set":   bson.M{"state": removed, "version": version},
			"$unset": bson.M{"problem": "", "checkAt": "", "checkedAt": "", "verifiedAt": ""},
		})
		return err
	})
	if err == nil {
		s.record(ctx, caller, actionRemoved, d)
	}
	return err
}

// Owner returns the workspace that has verified a canonical host, or "". A host that is not in memory is
// looked up in MongoDB, so that a domain accepts links on every server as soon as it is verified.
func (s *Store) Owner(ctx context.Context, host string) (auth.WorkspaceID, error) {
	if site := s.custom(host); site != nil && !site.Removed {
		return site.Workspace, nil
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return s.storedOwner(ctx, host)
}

func (s *Store) storedOwner(ctx context.Context, host string) (auth.WorkspaceID, error) {
	d, err := mongodb.FindOne[Domain](ctx, s.domains, bson.M{"host": host, "state": Verified}, nil,
		options.FindOne().SetProjection(bson.M{"workspace": 1}))
	return d.Workspace, err
}

// record writes to the log of the domain's workspace, and to the installation's when an admin
// acted from outside it.
func (s *Store) record(ctx context.Context, caller auth.Caller, action audit.Action, d *Domain) {
	event := audit.Event{Workspace: d.Workspace, Action: action, Target: string(d.ID), Details: map[string]string{"host": d.Host}}
	s.audit.Record(ctx, caller, event)
	if caller.Has(auth.Admin) && d.Workspace != "" && d.Workspace != caller.Workspace {
		event.Workspace, event.Details["workspace"] = "", string(d.Workspace)
		s.audit.Record(ctx, caller, event)
	}
}
