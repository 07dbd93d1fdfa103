package workspace

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/platform/wake"
)

// The methods in this file serve the job that erases what was deleted. They do not authorise. A user or
// workspace is due until its Finish method has succeeded, so that comes last, and may be repeated.

// ErasureTopics are the writes that can make an erasure due.
var ErasureTopics = []wake.Topic{{Collection: workspaces, Field: "deletion"}, user.DeletionTopic}

// WorkspacesToErase returns some of the deleted workspaces whose time is over. They can no longer be recovered.
func (s *Service) WorkspacesToErase(ctx context.Context) ([]auth.WorkspaceID, error) {
	due, err := auth.DueForErasure[Workspace](ctx, s.workspaces, s.now())
	return sliceutil.Map(due, func(w Workspace) auth.WorkspaceID { return w.ID }), err
}

// FinishWorkspace erases a workspace's keys, invitations, audit log and members, and then the workspace.
func (s *Service) FinishWorkspace(ctx context.Context, id auth.WorkspaceID) error {
	due := bson.M{"_id": id, "deletion.erasing": true}
	if found, err := mongodb.FindOne[*Workspace](ctx, s.workspaces, due, nil); found == nil {
		return err
	}
	if err := s.options.Audit.EraseWorkspace(ctx, id); err != nil {
		return err
	}
	// The installation has a document for a demo workspace, which would bring its id back.
	for _, in := range []*mongo.Collection{s.keys, s.invitations, s.installation, s.members} {
		if _, err := in.DeleteMany(ctx, bson.M{"workspace": id}); err != nil {
			return fault.Wrap(err, "use %s", in.Name())
		}
	}
	return s.changeStopped(ctx, func(ctx context.Context) error {
		_, err := s.workspaces.DeleteOne(ctx, due)
		return fault.Wrap(err, "use %s", s.workspaces.Name())
	})
}

// ErasedUser is what finds the traces of a user.
type ErasedUser struct {
	ID       auth.UserID
	CallerID string
	// Emails has every address that they have had, but for those that are another user's now.
	Emails []string
	// Workspaces has those in which other people's files may be erased for naming them. An address may be
	// borrowed, so that is where they could delete those files anyway, or wherever they are a member if
	// an admin deleted them.
	Workspaces []auth.WorkspaceID
}

// UsersToErase returns some of the deleted users whose time is over. They can no longer be recovered.
func (s *Service) UsersToErase(ctx context.Context) ([]ErasedUser, error) {
	due, err := s.options.Users.DueForErasure(ctx)
	if err != nil {
		return nil, err
	}
	erased := make([]ErasedUser, len(due))
	for i, person := range due {
		emails, err := s.options.Users.EmailsOf(ctx, person)
		if err != nil {
			return nil, err
		}
		filter := bson.M{"user": person.ID}
		if !person.Deletion.ByAdmin {
			filter["role"] = bson.M{"$ne": Viewer}
		}
		joined, err := mongodb.FindAll[storedMember](ctx, s.members, filter)
		if err != nil {
			return nil, err
		}
		erased[i] = ErasedUser{
			ID: person.ID, CallerID: person.Caller().ID, Emails: emails,
			Workspaces: sliceutil.Map(joined, func(m storedMember) auth.WorkspaceID { return m.Workspace }),
		}
	}
	return erased, nil
}

// FinishUser takes a user out of the audit logs, erases their keys, invitations and memberships, and then
// their account.
func (s *Service) FinishUser(ctx context.Context, id auth.UserID) error {
	found, err := s.options.Users.GetMany(ctx, []auth.UserID{id})
	person := found[id]
	if err != nil || person.Deletion == nil || !person.Deletion.Erasing {
		return err
	}
	emails, err := s.options.Users.EmailsOf(ctx, person)
	if err != nil {
		return err
	}
	if err := s.options.Audit.EraseUser(ctx, id, person.Caller().ID, emails); err != nil {
		return err
	}
	for in, filter := range map[*mongo.Collection]bson.M{
		s.keys:         {"maker": id},
		s.invitations:  {"$or": bson.A{bson.M{"maker": id}, bson.M{"email": bson.M{"$in": emails}}}},
		s.members:      {"user": id},
		s.adminInvited: {"_id": id},
	} {
		if _, err := in.DeleteMany(ctx, filter); err != nil {
			return fault.Wrap(err, "use %s", in.Name())
		}
	}
	return s.options.Users.Erase(ctx, person)
}
