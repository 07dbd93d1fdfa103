package graph

import (
	"cmp"
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/integration/importer"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) Import(ctx context.Context, id string) (*importer.Import, error) {
	found, err := r.opts.Imports.Get(ctx, auth.From(ctx), importer.ID(id))
	return found, unlessMissing(err)
}

func (r queryResolver) Imports(ctx context.Context, first int, after *string) (*generated.ImportConnection, error) {
	return list[generated.ImportConnection](ctx, first, after, r.opts.Imports.List, ptr.OrZero)
}

func (r queryResolver) ImportPreview(ctx context.Context, id, encoding string) (*importer.Preview, error) {
	preview, err := r.opts.Imports.Preview(ctx, auth.From(ctx), importer.ID(id), encoding)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &preview, nil
}

func (r queryResolver) ImportProblems(ctx context.Context, id string, first int, after *string) (*generated.ImportProblemConnection, error) {
	read := func(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[importer.Problem], error) {
		return r.opts.Imports.Problems(ctx, caller, importer.ID(id), page)
	}
	problems, err := list[generated.ImportProblemConnection](ctx, first, after, read, same)
	return problems, unlessMissing(err)
}

func (r mutationResolver) StartImport(ctx context.Context, id string, in generated.StartImportInput) (*generated.ImportPayload, error) {
	started, err := r.opts.Imports.Start(ctx, auth.From(ctx), importer.ID(id), importer.Settings{
		DryRun:           in.DryRun,
		OnConflict:       importer.Conflict(in.OnConflict),
		Mapping:          in.Mapping,
		LiftRestrictions: in.LiftRestrictions,
		Domain:           ptr.OrZero(in.Domain),
		DateOrder:        string(ptr.OrZero(in.DateOrder)),
		TimeZone:         ptr.OrZero(in.TimeZone),
		Encoding:         ptr.OrZero(in.Encoding),
		Tags:             in.Tags,
	})
	problems, err := userErrors(ctx, err, "input")
	return &generated.ImportPayload{Import: started, UserErrors: problems}, err
}

func (r mutationResolver) CancelImport(ctx context.Context, id string) (*generated.ImportPayload, error) {
	cancelled, err := r.opts.Imports.Cancel(ctx, auth.From(ctx), importer.ID(id))
	problems, err := userErrors(ctx, err)
	return &generated.ImportPayload{Import: cancelled, UserErrors: problems}, err
}

func (r mutationResolver) DeleteImport(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Imports.Delete(ctx, auth.From(ctx), importer.ID(id)))
}

// ImportedClicks checks the scope itself, because this statistic is stored on the link and no
// service is called for it.
func (linkResolver) ImportedClicks(ctx context.Context, l *generated.Link) (*int64, error) {
	if err := auth.From(ctx).Require(auth.ReadStats); err != nil {
		return nil, err
	}
	return &l.Imported, nil
}

// Settings is null until the import has been started.
func (importResolver) Settings(_ context.Context, i *importer.Import) (*generated.ImportSettings, error) {
	if i.Status == importer.Uploaded {
		return nil, nil
	}
	s := i.Settings
	return &generated.ImportSettings{
		DryRun:           s.DryRun,
		OnConflict:       generated.ImportConflict(cmp.Or(s.OnConflict, importer.Skip)),
		Mapping:          s.Mapping,
		LiftRestrictions: s.LiftRestrictions,
		Domain:           ptr.OrNil(s.Domain),
		DateOrder:        ptr.OrNil(generated.DateOrder(s.DateOrder)),
		TimeZone:         ptr.OrNil(s.TimeZone),
		Encoding:         ptr.OrNil(s.Encoding),
		Tags:             s.Tags,
	}, nil
}
