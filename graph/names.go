package graph

import (
	"context"
	"encoding/json"
	"strings"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/domain"
	"hopline/internal/platform/ptr"
)

// These fields give the name that goes with an id. Whoever was given the id may read the name.

type (
	reviewCaseResolver    struct{ *resolver }
	takedownResolver      struct{ *resolver }
	inspectedLinkResolver struct{ *resolver }
	domainResolver        struct{ *resolver }
	auditEntryResolver    struct{ *resolver }
	apiKeyResolver        struct{ *resolver }
)

func (r *resolver) ReviewCase() generated.ReviewCaseResolver       { return reviewCaseResolver{r} }
func (r *resolver) Takedown() generated.TakedownResolver           { return takedownResolver{r} }
func (r *resolver) InspectedLink() generated.InspectedLinkResolver { return inspectedLinkResolver{r} }
func (r *resolver) Domain() generated.DomainResolver               { return domainResolver{r} }
func (r *resolver) AuditEntry() generated.AuditEntryResolver       { return auditEntryResolver{r} }

//nolint:revive // gqlgen chooses the name.
func (r *resolver) ApiKey() generated.ApiKeyResolver { return apiKeyResolver{r} }

func (r reviewCaseResolver) WorkspaceName(ctx context.Context, c *generated.ReviewCase) (string, error) {
	return r.workspaceName(ctx, c.WorkspaceID)
}

func (r inspectedLinkResolver) WorkspaceName(ctx context.Context, l *generated.InspectedLink) (string, error) {
	return r.workspaceName(ctx, l.WorkspaceID)
}

func (r takedownResolver) WorkspaceName(ctx context.Context, t *generated.Takedown) (*string, error) {
	name, err := r.workspaceName(ctx, ptr.OrZero(t.WorkspaceID))
	return ptr.OrNil(name), err
}

func (r domainResolver) WorkspaceName(ctx context.Context, d *domain.Domain) (*string, error) {
	name, err := r.workspaceName(ctx, string(d.Workspace))
	return ptr.OrNil(name), err
}

func (r auditEntryResolver) TargetName(ctx context.Context, e *generated.AuditEntry) (*string, error) {
	id := ptr.OrZero(e.TargetID)
	switch subject, _, _ := strings.Cut(e.Action, "."); {
	case subject == "user", subject == "member":
		return r.emailOf(ctx, id)
	case subject == "workspace", e.Action == "review.group_dismissed":
		name, err := r.workspaceName(ctx, id)
		return ptr.OrNil(name), err
	case subject == "link", subject == "review":
		return ptr.OrNil(r.shortURLOf(link.ParseID(id))), nil
	default:
		return nil, nil
	}
}

func (r auditEntryResolver) WorkspaceName(ctx context.Context, e *generated.AuditEntry) (*string, error) {
	var details struct{ Workspace string }
	if err := json.Unmarshal(e.Details, &details); err != nil {
		return nil, err
	}
	name, err := r.workspaceName(ctx, details.Workspace)
	return ptr.OrNil(name), err
}

func (r apiKeyResolver) MakerEmail(ctx context.Context, key *generated.APIKey) (*string, error) {
	return r.emailOf(ctx, ptr.OrZero(key.MakerID))
}

// emailOf returns nil if no user has the id.
func (r *resolver) emailOf(ctx context.Context, id string) (*string, error) {
	people, err := r.opts.Users.GetMany(ctx, []auth.UserID{auth.UserID(id)})
	return ptr.OrNil(people[auth.UserID(id)].Email), err
}

// workspaceName returns "" if no workspace has the id.
func (r *resolver) workspaceName(ctx context.Context, id string) (string, error) {
	if id == "" {
		return "", nil
	}
	found, err := r.opts.Workspaces.Describe(ctx, auth.WorkspaceID(id))
	return found[auth.WorkspaceID(id)].Name, err
}

// shortURLOf returns the address of a link's first code, which is known even after the link is erased.
func (r *resolver) shortURLOf(id link.ID) string {
	if id == "" {
		return ""
	}
	return r.opts.Links.ShortURL(id.Host(), id.Code())
}
