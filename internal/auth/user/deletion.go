package user

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

// The methods in this file do an account's part of deleting a user. Package workspace authorises them,
// and does the rest.

// DeletionTopic stands for the writes that change a user's deletion.
var DeletionTopic = wake.Topic{Collection: users, Field: "deletion"}

// SetDeletion deletes a user and ends their sessions, or with nil recovers them. It refuses to delete the
// last admin. It runs in its caller's transaction.
func (u *Users) SetDeletion(ctx context.Context, caller auth.Caller, person User, deletion *auth.Deletion) (User, error) {
	if person.Admin && person.Deletion == nil {
		if err := u.lockAdmins(ctx, caller); err != nil {
			return User{}, err
		}
		if err := u.checkOtherAdmin(ctx, person.ID); err != nil {
			return User{}, err
		}
	}
	return u.update(ctx, bson.M{"_id": person.ID}, endingSessions(bson.M{"deletion": deletion}, ""))
}

// DueForErasure is [auth.DueForErasure] for users.
func (u *Users) DueForErasure(ctx context.Context) ([]User, error) {
	return auth.DueForErasure[User](ctx, u.users, u.opts.Now())
}

// EmailsOf returns the addresses that a user has had, and that no other user has now.
func (u *Users) EmailsOf(ctx context.Context, person User) ([]string, error) {
	emails := append([]string{person.Email}, person.FormerEmails...)
	others, err := mongodb.FindAll[claim](ctx, u.claims, bson.M{"_id": bson.M{"$in": emails}, "user": bson.M{"$ne": person.ID}})
	return slices.DeleteFunc(emails, func(email string) bool {
		return slices.ContainsFunc(others, func(held claim) bool { return held.ID == email })
	}), err
}

// Erase removes an account for good, and frees its address. A hash of its sign-on identity stays. It is harmless to repeat.
func (u *Users) Erase(ctx context.Context, person User) error {
	_, err := u.sessions.DeleteMany(ctx, bson.M{"user": person.ID})
	if err == nil {
		_, err = u.claims.DeleteOne(ctx, bson.M{"_id": person.Email, "user": person.ID})
	}
	if err == nil {
		_, err = u.claims.UpdateOne(ctx, bson.M{"_id": person.SignOn.claim(), "user": person.ID}, bson.M{"$set": bson.M{"user": nobody}})
	}
	if err == nil {
		_, err = u.users.DeleteOne(ctx, bson.M{"_id": person.ID})
	}
	return fault.Wrap(err, "erase a user")
}
