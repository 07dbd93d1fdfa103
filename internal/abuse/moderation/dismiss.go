package moderation

import (
	"context"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// Dismiss takes a link out of the queue as harmless. It needs [auth.Admin].
func (d *Desk) Dismiss(ctx context.Context, caller auth.Caller, id link.ID) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	closed, err := d.closeCases(ctx, bson.M{"state": waiting, "_id": id}, bson.M{"state": dismissed})
	if err != nil {
		return err
	}
	if closed == 0 {
		return fault.New(fault.NotFound, "That link is not in the review queue.").On("linkId")
	}
	d.options.Audit.Record(ctx, caller, audit.Event{Action: "review.dismissed", Target: id.Public(), Details: map[string]string{"code": id.Code()}})
	return nil
}

// DismissGroup is [Desk.Dismiss] for every link of a [Group], and returns how many there were.
func (d *Desk) DismissGroup(ctx context.Context, caller auth.Caller, workspace auth.WorkspaceID, host string) (int, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return 0, err
	}
	cases, host, err := casesOfGroup(workspace, host)
	if err == nil {
		// A link that now leads to another host was not what the admin judged.
		err = d.follow(ctx, cases)
	}
	if err != nil {
		return 0, err
	}
	closed, err := d.closeCases(ctx, cases, bson.M{"state": dismissed})
	if closed > 0 {
		d.options.Audit.Record(ctx, caller, audit.Event{
			Action: "review.group_dismissed", Target: string(workspace),
			Details: map[string]string{"host": host, "links": strconv.Itoa(closed)},
		})
	}
	return closed, err
}

// closeCases gives the matching cases an outcome, lifts their caution pages, and counts them.
func (d *Desk) closeCases(ctx context.Context, filter, outcome bson.M) (closed int, err error) {
	err = d.eachPage(ctx, filter, func(ids []link.ID) error {
		if err := d.setAll(ctx, ids, outcome); err != nil {
			return err
		}
		closed += len(ids)
		d.tryCaution(ctx, ids, false)
		return nil
	})
	return closed, err
}
