package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/abuse/moderation"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) InspectLink(ctx context.Context, id, shortURL *string) (*generated.InspectedLink, error) {
	var found *link.Link
	var err error
	switch {
	case id != nil && shortURL == nil:
		found, err = r.opts.Links.Inspect(ctx, auth.From(ctx), link.ParseID(*id))
	case id == nil && shortURL != nil:
		found, err = r.opts.Links.InspectURL(ctx, auth.From(ctx), *shortURL)
	default:
		err = fault.New(fault.BadRequest, "Give either `id` or `shortUrl`.")
	}
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &generated.InspectedLink{
		ID:           found.ID.Public(),
		WorkspaceID:  string(found.Workspace),
		ShortURL:     found.ShortURL,
		Destinations: found.URLs(),
		Status:       generated.LinkStatus(found.Status(r.opts.Now())),
		Blocks:       found.Blocks,
		Caution:      found.Caution,
		CreatedAt:    found.CreatedAt,
	}, nil
}

func (r queryResolver) Takedowns(ctx context.Context, first int, after *string) (*generated.TakedownConnection, error) {
	return list[generated.TakedownConnection](ctx, first, after, r.opts.Moderation.Takedowns, r.takedownNode)
}

func (r mutationResolver) TakeDown(ctx context.Context, subject generated.TakedownSubjectInput, reason string) (*generated.TakedownPayload, error) {
	made, err := r.opts.Moderation.TakeDown(ctx, auth.From(ctx), takedownSubject(subject), reason)
	node, problems, err := outcome(ctx, made, err, r.takedownNode, "subject")
	return &generated.TakedownPayload{Takedown: node, Blocked: int64(made.Blocked), UserErrors: problems}, err
}

func (r mutationResolver) TakeDownReviewGroup(ctx context.Context, workspaceID, host, reason string) (*generated.TakeDownReviewGroupPayload, error) {
	blocked, err := r.opts.Moderation.TakeDownGroup(ctx, auth.From(ctx), auth.WorkspaceID(workspaceID), host, reason)
	problems, err := userErrors(ctx, err)
	return &generated.TakeDownReviewGroupPayload{Blocked: int64(blocked), UserErrors: problems}, err
}

func (r mutationResolver) UndoTakedown(ctx context.Context, subject generated.TakedownSubjectInput) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Moderation.Restore(ctx, auth.From(ctx), takedownSubject(subject)), "subject")
}

// takedownSubject returns the empty subject, which is refused, if more than one field is set.
// Otherwise moderation would overlook an empty or malformed field, and act on the other.
func takedownSubject(in generated.TakedownSubjectInput) moderation.Subject {
	switch in {
	case generated.TakedownSubjectInput{Host: in.Host}:
		return moderation.Subject{Host: ptr.OrZero(in.Host)}
	case generated.TakedownSubjectInput{WorkspaceID: in.WorkspaceID}:
		return moderation.Subject{Workspace: auth.WorkspaceID(*in.WorkspaceID)}
	case generated.TakedownSubjectInput{LinkID: in.LinkID}:
		return moderation.Subject{Link: link.ParseID(*in.LinkID)}
	default:
		return moderation.Subject{}
	}
}

func (r *resolver) takedownNode(t moderation.Takedown) generated.Takedown {
	node := generated.Takedown{Host: ptr.OrNil(t.Host), WorkspaceID: ptr.OrNil(string(t.Workspace)), Reason: t.Reason, CreatedAt: t.CreatedAt}
	if t.Link != "" {
		node.LinkID, node.ShortURL = new(t.Link.Public()), new(r.shortURLOf(t.Link))
	}
	return node
}
