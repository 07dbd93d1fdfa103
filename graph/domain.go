package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link/domain"
	"hopline/internal/link/unknown"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) Domain(ctx context.Context, id string) (*domain.Domain, error) {
	found, err := r.opts.Domains.Get(ctx, auth.From(ctx), domain.ID(id))
	return found, unlessMissing(err)
}

func (r queryResolver) Domains(ctx context.Context, first int, after *string) (*generated.DomainConnection, error) {
	return list[generated.DomainConnection](ctx, first, after, r.opts.Domains.List, same)
}

func (r queryResolver) AllDomains(ctx context.Context, first int, after, host *string) (*generated.DomainConnection, error) {
	page, err := r.opts.Domains.ListAll(ctx, auth.From(ctx), ptr.OrZero(host), pageRequest(first, after))
	return connect[generated.DomainConnection](page, after, same), err
}

func (r queryResolver) UnknownCodes(ctx context.Context, domainID string) ([]unknown.Code, error) {
	return r.opts.Unknown.List(ctx, auth.From(ctx), domain.ID(domainID))
}

func (r mutationResolver) AddDomain(ctx context.Context, host string) (*generated.DomainPayload, error) {
	added, err := r.opts.Domains.Add(ctx, auth.From(ctx), host)
	return domainPayload(ctx, added, err)
}

func (r mutationResolver) UpdateDomain(ctx context.Context, id string, in generated.UpdateDomainInput) (*generated.DomainPayload, error) {
	updated, err := r.opts.Domains.Update(ctx, auth.From(ctx), domain.ID(id), domain.Edit{
		RootURL:                 nullAsEmpty(in.RootURL),
		NotFoundURL:             nullAsEmpty(in.NotFoundURL),
		AppleAppSiteAssociation: nullAsEmpty(in.AppleAppSiteAssociation),
		AssetLinks:              nullAsEmpty(in.AssetLinks),
	})
	return domainPayload(ctx, updated, err, "input")
}

func (r mutationResolver) CheckDomain(ctx context.Context, id string) (*generated.DomainPayload, error) {
	checked, err := r.opts.Domains.Check(ctx, auth.From(ctx), domain.ID(id))
	return domainPayload(ctx, checked, err)
}

func (r mutationResolver) MarkDomainVerified(ctx context.Context, id string) (*generated.DomainPayload, error) {
	verified, err := r.opts.Domains.MarkVerified(ctx, auth.From(ctx), domain.ID(id))
	return domainPayload(ctx, verified, err)
}

func (r mutationResolver) RemoveDomain(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Domains.Remove(ctx, auth.From(ctx), domain.ID(id)))
}

func domainPayload(ctx context.Context, d *domain.Domain, err error, input ...string) (*generated.DomainPayload, error) {
	node, problems, err := outcome(ctx, ptr.OrZero(d), err, same, input...)
	return &generated.DomainPayload{Domain: node, UserErrors: problems}, err
}

func (domainResolver) TxtRecord(_ context.Context, d *domain.Domain) (*generated.TxtRecord, error) {
	if d.RecordValue == "" {
		return nil, nil
	}
	return &generated.TxtRecord{Name: d.RecordName(), Value: d.RecordValue}, nil
}
