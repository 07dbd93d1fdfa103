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
func (svc *Service) Dismiss(ctx context.Context, caller auth.Caller, id link.ID) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	closed, err := svc.closeCases(ctx, bson.M{"state": waiting, "_id": id}, bson.M{"state": dismissed})
	if err != nil {
		return err
	}
	if closed == 0 {
		return fault.New(fault.NotFound, "That link is not in the review queue.").On("linkId")
	}
	svc.options.Audit.Record(ctx, caller, audit.Event{Action: "review.dismissed", Target: id.Public(), Details: map[string]string{"code": id.Code()}})
	return nil
}

// DismissGroup is [Service.Dismiss] for every link of a [Group], and returns how many there were.
func (svc *Service) DismissGroup(ctx context.Context, caller auth.Caller, workspace auth.WorkspaceID, host string) (int, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return 0, err
	}
	cases, host, err := casesOfGroup(workspace, host)
	if err == nil {
		// A link that was edited to another host is not part of the group that the admin reviewed.
		err = svc.refreshCases(ctx, cases)
	}
	if err != nil {
		return 0, err
	}
	closed, err := svc.closeCases(ctx, cases, bson.M{"state": dismissed})
	if closed > 0 {
		svc.options.Audit.Record(ctx, caller, audit.Event{
			Action: "review.group_dismissed", Target: string(workspace),
			Details: map[string]string{"host": host, "links": strconv.Itoa(closed)},
		})
	}
	return closed, err
}

// closeCases sets the outcome of the matching cases, removes their warning pages, and returns how many there were.
func (svc *Service) closeCases(ctx context.Context, filter, outcome bson.M) (closed int, err error) {
	err = svc.eachPage(ctx, filter, func(ids []link.ID) error {
		if err := svc.setAll(ctx, ids, outcome); err != nil {
			return err
		}
		closed += len(ids)
		svc.trySetCaution(ctx, ids, false)
		return nil
	})
	return closed, err
}
