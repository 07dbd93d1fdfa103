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
	// longestDecision bounds a decision, which goes on when its admin hangs up.
	longestDecision = 30 * time.Minute
)

// Takedown is an admin's block.
type Takedown struct {
	Subject `bson:",inline"`

	ID string `bson:"_id"`
	// Reason is shown to the owners of the links.
	Reason string `bson:"reason"`
	// URL is where a single link led, for the classifier to learn from.
	URL string `bson:"url,omitempty"`
	// WasBarred says that the host was already on the admins' block list, or the workspace
	// suspended. Undoing the takedown leaves it so.
	WasBarred bool      `bson:"wasBarred"`
	CreatedAt time.Time `bson:"createdAt"`
	// Blocked is how many links the call that returned the takedown has blocked.
	Blocked int `bson:"-"`
}

// TakeDown blocks the subject's links and closes their cases. To keep new links out, a host also
// goes on the admins' block list, and a workspace is suspended. Taking the same subject down again
// changes the reason. It needs [auth.Admin].
func (d *Desk) TakeDown(ctx context.Context, caller auth.Caller, subject Subject, reason string) (Takedown, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Takedown{}, err
	}
	subject, err := subject.canonical()
	reason = strings.TrimSpace(reason)
	if err := errors.Join(err, checkReason(reason)); err != nil {
		return Takedown{}, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestDecision)
	defer cancel()
	t := Takedown{Subject: subject, Reason: reason}
	if err := d.examine(ctx, &t); err != nil {
		return Takedown{}, err
	}
	return d.enforce(ctx, caller, t)
}

// TakeDownGroup gives each link of a [Group] a takedown of its own, and returns how many links that
// blocked. It leaves the host alone, since an owner can point a reported link at anybody's site.
func (d *Desk) TakeDownGroup(ctx context.Context, caller auth.Caller, workspace auth.WorkspaceID, host, reason string) (blocked int, err error) {
	if err := caller.Require(auth.Admin); err != nil {
		return 0, err
	}
	cases, _, err := casesOfGroup(workspace, host)
	reason = strings.TrimSpace(reason)
	if err := errors.Join(err, checkReason(reason)); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestDecision)
	defer cancel()
	err = mongodb.Each(ctx, d.cases, cases, func(c *Case) error {
		t, err := d.enforce(ctx, caller, Takedown{Subject: Subject{Link: c.Link}, Reason: reason})
		blocked += t.Blocked
		return err
	})
	return blocked, err
}

// enforce records a takedown, blocks its links and closes their cases.
func (d *Desk) enforce(ctx context.Context, caller auth.Caller, t Takedown) (Takedown, error) {
	now, reason := d.now(), t.Reason
	t.ID, t.CreatedAt = t.key(), now
	// The record comes first, so that whatever is done after it can be undone.
	t, err := mongodb.Upsert[Takedown](ctx, d.takedowns, t.ID, bson.A{bson.M{"$replaceWith": bson.M{"$mergeObjects": bson.A{
		bson.M{"$literal": t}, "$$ROOT", bson.M{"$literal": bson.M{"reason": reason}},
	}}}})
	if err != nil {
		return Takedown{}, err
	}
	err = d.bar(ctx, caller, t, true)
	if refusals := fault.All(err); len(refusals) > 0 {
		if err = refusals[0].On("subject"); t.CreatedAt.Equal(now) {
			// The record is this call's, and nothing has been done under it.
			err = errors.Join(err, d.forget(ctx, t))
		}
		return Takedown{}, err
	}
	if err == nil {
		t.Blocked, err = d.options.Links.Block(ctx, t.selection(), link.Block{Source: link.SourceAdmin, Key: t.ID, Reason: reason})
	}
	d.options.Audit.Record(ctx, caller, t.event("taken_down", outcome(t, t.Blocked, err)))
	if err == nil && t.Host != "" {
		// A link that has left the host was not blocked, so its case must stay open.
		err = d.follow(ctx, t.waitingCases())
	}
	if err == nil {
		_, err = d.closeCases(ctx, t.waitingCases(), bson.M{"state": takenDown, "takedown": t.ID})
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
func (d *Desk) Takedowns(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Takedown], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Takedown]{}, err
	}
	return paging.Find[Takedown](ctx, d.takedowns, bson.M{}, request)
}

// bar stops the subject from getting new links, or lets it again.
func (d *Desk) bar(ctx context.Context, caller auth.Caller, t Takedown, barred bool) (err error) {
	switch {
	case t.WasBarred && !barred:
	case t.Workspace != "":
		_, err = d.options.Accounts.SuspendWorkspace(ctx, caller, t.Workspace, barred)
	case t.Host != "" && !barred:
		err = d.blocklist.Remove(ctx, caller, blocklist.Block, destination.Bracket(t.Host))
	case t.Host != "" && !d.onBlocklist(t.Host):
		_, err = d.blocklist.Add(ctx, caller, blocklist.Block, destination.Bracket(t.Host), "Added by a takedown.")
	}
	return err
}

func (d *Desk) onBlocklist(host string) bool {
	to, problem := destination.Parse("https://" + destination.Bracket(host))
	return problem == nil && slices.Contains(d.options.Lists.Check(to), destination.Listing{Entry: host, Source: blocklist.AdminSource})
}

func (d *Desk) forget(ctx context.Context, t Takedown) error {
	_, err := d.takedowns.DeleteOne(ctx, bson.M{"_id": t.ID})
	return failure("remove a takedown", err)
}

// outcome is for the audit log, which also takes a decision that failed halfway.
func outcome(t Takedown, links int, err error) map[string]string {
	details := map[string]string{"reason": t.Reason, "links": strconv.Itoa(links)}
	if err != nil {
		details["unfinished"] = "true"
	}
	return details
}
