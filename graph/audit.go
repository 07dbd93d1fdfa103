package graph

import (
	"context"
	"encoding/json"

	"hopline/graph/generated"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) AuditLog(ctx context.Context, first int, after *string) (*generated.AuditEntryConnection, error) {
	return list[generated.AuditEntryConnection](ctx, first, after, r.opts.Audit.OfWorkspace, auditNode)
}

func (r queryResolver) InstallationAuditLog(ctx context.Context, first int, after *string) (*generated.AuditEntryConnection, error) {
	return list[generated.AuditEntryConnection](ctx, first, after, r.opts.Audit.OfInstallation, auditNode)
}

func auditNode(e audit.Entry) generated.AuditEntry {
	details := json.RawMessage("{}")
	if len(e.Details) > 0 {
		details, _ = json.Marshal(e.Details) // A map of strings always encodes.
	}
	return generated.AuditEntry{
		ID:        e.ID,
		At:        e.At,
		Action:    string(e.Action),
		ActorID:   ptr.OrNil(e.Actor),
		ActorName: ptr.OrNil(e.ActorName),
		TargetID:  ptr.OrNil(e.Target),
		Details:   details,
	}
}
