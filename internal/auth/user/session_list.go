package user

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// ActiveSession is what a user can see of one of their sessions.
type ActiveSession struct {
	ID     string `bson:"_id"`
	Method Method `bson:"method"`
	// UserAgent is that of the request that signed in.
	UserAgent string    `bson:"userAgent,omitempty"`
	CreatedAt time.Time `bson:"createdAt"`
	// LastUsedAt is the time of the last refresh.
	LastUsedAt time.Time `bson:"lastUsedAt"`
	ExpiresAt  time.Time `bson:"expiresAt"`
}

// Sessions lists the caller's sessions that have not ended, newest first.
func (u *Users) Sessions(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[ActiveSession], error) {
	_, owner, err := u.self(ctx, caller)
	if err != nil {
		return paging.Page[ActiveSession]{}, err
	}
	filter := bson.M{
		"user": owner.ID, "pending": nil, "expiresAt": bson.M{"$gt": u.opts.Now()},
		"$or": bson.A{bson.M{"epoch": owner.Epoch}, bson.M{"_id": owner.KeptSession}},
	}
	if u.opts.NoPasswords {
		filter["method"] = bson.M{"$ne": ByPassword}
	}
	return paging.Find[ActiveSession](ctx, u.sessions, filter, page)
}

// EndSession ends one of the caller's sessions.
func (u *Users) EndSession(ctx context.Context, caller auth.Caller, id string) error {
	if err := caller.RequireUser(); err != nil {
		return err
	}
	missing := fault.New(fault.NotFound, "You have no such session.").On("id")
	if _, err := mongodb.FindOne[ActiveSession](ctx, u.sessions, bson.M{"_id": id, "user": caller.User}, missing); err != nil {
		return err
	}
	return u.end(ctx, id)
}

// EndOtherSessions ends all of the caller's sessions but the one that they call with.
func (u *Users) EndOtherSessions(ctx context.Context, caller auth.Caller) error {
	_, owner, err := u.self(ctx, caller)
	if err == nil {
		_, err = u.updateSelf(ctx, owner, endingSessions(bson.M{}, caller.Session))
	}
	return err
}
