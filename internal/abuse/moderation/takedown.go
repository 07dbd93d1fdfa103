package moderation

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	maxReason = 500
	// decisionTimeout bounds a takedown or a restore, which continues if the admin disconnects.
	decisionTimeout = 30 * time.Minute
)

// Takedown is an admin's block.
type Takedown struct {
	Subject `bson:",inline"`

	ID string `bson:"_id"`
	// Reason is shown to the owners of the links.
	Reason string `bson:"reason"`
	// URL is where a single link led, for the classifier to learn from.
	URL string `bson:"url,omitempty"`
	// AlreadyBlocked is set if the host was already on the admin's block list, or the workspace was
	// already suspended. Undoing the takedown then leaves that as it is.
	AlreadyBlocked bool      `bson:"wasBarred"`
	CreatedAt      time.Time `bson:"createdAt"`
	// Blocked is how many links this call has blocked. It is not stored.
	Blocked int `bson:"-"`
}

// TakeDown blocks the subject's links and closes their cases. To keep new links out, a host also
// goes on the admins' block list, and a workspace is suspended. Taking the same subject down again
// changes the reason. It needs [auth.Admin].
func (svc *Service) TakeDown(ctx context.Context, caller auth.Caller, subject Subject, reason string) (Takedown, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Takedown{}, err
	}
	subject, err := subject.canonical()
	reason = strings.TrimSpace(reason)
	if err := errors.Join(err, checkReason(reason)); err != nil {
		return Takedown{}, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), decisionTimeout)
	defer cancel()
	t := Takedown{Subject: subject, Reason: reason}
	if err := svc.inspectSubject(ctx, &t); err != nil {
		return Takedown{}, err
	}
	return svc.enforce(ctx, caller, t)
}

// TakeDownGroup gives each link of a [Group] a takedown of its own, and returns how many links that
// blocked. It leaves the host alone, since an owner can point a reported link at anybody's site.
func (svc *Service) TakeDownGroup(ctx context.Context, caller auth.Caller, workspace auth.WorkspaceID, host, reason string) (blocked int, err error) {
	if err := caller.Require(auth.Admin); err != nil {
		return 0, err
	}
	cases, _, err := casesOfGroup(workspace, host)
	reason = strings.TrimSpace(reason)
	if err := errors.Join(err, checkReason(reason)); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), decisionTimeout)
	defer cancel()
	err = mongodb.Each(ctx, svc.cases, cases, func(c *Case) error {
		t, err := svc.enforce(ctx, caller, Takedown{Subject: Subject{Link: c.Link}, Reason: reason})
		blocked += t.Blocked
		return err
	})
	return blocked, err
}

// enforce records a takedown, blocks its links and closes their cases.
func (svc *Service) enforce(ctx context.Context, caller auth.Caller, t Takedown) (Takedown, error) {
	now, reason := svc.now(), t.Reason
	t.ID, t.CreatedAt = t.key(), now
	// The takedown is stored first, so that every later step can be undone.
	t, err := mongodb.Upsert[Takedown](ctx, svc.takedowns, t.ID, bson.A{bson.M{"$replaceWith": bson.M{"$mergeObjects": bson.A{
		bson.M{"$literal": t}, "$$ROOT", bson.M{"$literal": bson.M{"reason": reason}},
	}}}})
	if err != nil {
		return Takedown{}, err
	}
	err = svc.setNewLinksBlocked(ctx, caller, t, true)
	if refusals := fault.All(err); len(refusals) > 0 {
		if err = refusals[0].On("subject"); t.CreatedAt.Equal(now) {
			// This call created the takedown and has blocked nothing yet, so it can be deleted.
			err = errors.Join(err, svc.deleteTakedown(ctx, t))
		}
		return Takedown{}, err
	}
	if err == nil {
		t.Blocked, err = svc.options.Links.Block(ctx, t.selection(), link.Block{Source: link.SourceAdmin, Key: t.ID, Reason: reason})
	}
	svc.options.Audit.Record(ctx, caller, t.event("taken_down", auditDetails(t, t.Blocked, err)))
	if err == nil && (t.Host != "" || t.Workspace != "") {
		// A link that was edited to another host, or moved to another workspace, was not blocked, so its case must stay open.
		err = svc.refreshCases(ctx, t.waitingCases())
	}
	if err == nil {
		_, err = svc.closeCases(ctx, t.waitingCases(), bson.M{"state": takenDown, "takedown": t.ID})
	}
	return t, err
}

func checkReason(reason string) error {
	if reason == "" {
		return fault.New(fault.Invalid, "Give a reason. The owners of the links can read it.").On("reason")
	}
	return fault.CheckText("reason", "reason", reason, maxReason)
}

// Takedowns lists those in force, newest first. It needs [auth.Admin].
func (svc *Service) Takedowns(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Takedown], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Takedown]{}, err
	}
	return paging.Find[Takedown](ctx, svc.takedowns, bson.M{}, request)
}

// setNewLinksBlocked suspends a workspace or puts a host on the admin's block list, or undoes that.
func (svc *Service) setNewLinksBlocked(ctx context.Context, caller auth.Caller, t Takedown, blocked bool) (err error) {
	switch {
	case t.AlreadyBlocked && !blocked:
	case t.Workspace != "":
		_, err = svc.options.Workspaces.SuspendWorkspace(ctx, caller, t.Workspace, blocked)
	case t.Host != "" && !blocked:
		err = svc.blocklist.Remove(ctx, caller, blocklist.Block, destination.Bracket(t.Host))
	case t.Host != "" && !svc.onBlocklist(t.Host):
		_, err = svc.blocklist.Add(ctx, caller, blocklist.Block, destination.Bracket(t.Host), "Added by a takedown.")
	}
	return err
}

func (svc *Service) onBlocklist(host string) bool {
	to, problem := destination.Parse("https://" + destination.Bracket(host))
	return problem == nil && slices.Contains(svc.options.Lists.Check(to), destination.Listing{Entry: host, Source: blocklist.AdminSource})
}

func (svc *Service) deleteTakedown(ctx context.Context, t Takedown) error {
	_, err := svc.takedowns.DeleteOne(ctx, bson.M{"_id": t.ID})
	return fault.Wrap(err, "remove a takedown")
}

// auditDetails describes a decision for the audit log, and marks one that failed halfway.
func auditDetails(t Takedown, links int, err error) map[string]string {
	details := map[string]string{"reason": t.Reason, "links": strconv.Itoa(links)}
	if err != nil {
		details["unfinished"] = "true"
	}
	return details
}
