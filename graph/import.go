package graph

import (
	"cmp"
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/integration/importer"
	"hopline/internal/platform/paging"
)

func (r queryResolver) Import(ctx context.Context, id string) (*generated.Import, error) {
	found, err := r.opts.Imports.Get(ctx, auth.From(ctx), importer.ID(id))
	if err != nil {
		return nil, unlessMissing(err)
	}
	return new(importNode(found)), nil
}

func (r queryResolver) Imports(ctx context.Context, first int, after *string) (*generated.ImportConnection, error) {
	return list[generated.ImportConnection](ctx, first, after, r.opts.Imports.List, importNode)
}

func (r queryResolver) ImportPreview(ctx context.Context, id, encoding string) (*generated.ImportPreview, error) {
	preview, err := r.opts.Imports.Preview(ctx, auth.From(ctx), importer.ID(id), encoding)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return previewNode(preview), nil
}

func (r queryResolver) ImportProblems(ctx context.Context, id string, first int, after *string) (*generated.ImportProblemConnection, error) {
	read := func(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[importer.Problem], error) {
		return r.opts.Imports.Problems(ctx, caller, importer.ID(id), page)
	}
	problems, err := list[generated.ImportProblemConnection](ctx, first, after, read, problemNode)
	return problems, unlessMissing(err)
}

func (r mutationResolver) StartImport(ctx context.Context, id string, in generated.StartImportInput) (*generated.ImportPayload, error) {
	started, err := r.opts.Imports.Start(ctx, auth.From(ctx), importer.ID(id), importer.Settings{
		DryRun:           in.DryRun,
		OnConflict:       importer.Conflict(in.OnConflict),
		Mapping:          each(in.Mapping, assignment),
		LiftRestrictions: in.LiftRestrictions,
		Domain:           orZero(in.Domain),
		DateOrder:        string(orZero(in.DateOrder)),
		TimeZone:         orZero(in.TimeZone),
		Encoding:         orZero(in.Encoding),
		Tags:             in.Tags,
	})
	node, problems, err := outcome(ctx, started, err, importNode, "input")
	return &generated.ImportPayload{Import: node, UserErrors: problems}, err
}

func (r mutationResolver) CancelImport(ctx context.Context, id string) (*generated.ImportPayload, error) {
	cancelled, err := r.opts.Imports.Cancel(ctx, auth.From(ctx), importer.ID(id))
	node, problems, err := outcome(ctx, cancelled, err, importNode)
	return &generated.ImportPayload{Import: node, UserErrors: problems}, err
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

func importNode(i *importer.Import) generated.Import {
	node := generated.Import{
		ID:            string(i.ID),
		FileName:      i.FileName,
		Size:          i.Size,
		Status:        generated.ImportStatus(i.Status),
		Preview:       previewNode(i.Preview),
		Remarks:       i.Remarks,
		TotalRows:     i.TotalRows,
		Progress:      i.Progress(),
		Counts:        new(generated.ImportCounts(i.Counts)),
		Failure:       orNull(i.Failure),
		FailureFields: i.FailureFields,
		WaitingUntil:  timeOrNull(i.WaitingUntil),
		CreatedAt:     i.CreatedAt,
		StartedAt:     timeOrNull(i.StartedAt),
		FinishedAt:    timeOrNull(i.FinishedAt),
		ExpiresAt:     i.ExpiresAt,
	}
	if s := i.Settings; i.Status != importer.Uploaded {
		node.Settings = &generated.ImportSettings{
			DryRun:           s.DryRun,
			OnConflict:       generated.ImportConflict(cmp.Or(s.OnConflict, importer.Skip)),
			Mapping:          each(s.Mapping, columnNode),
			LiftRestrictions: s.LiftRestrictions,
			Domain:           orNull(s.Domain),
			DateOrder:        orNull(generated.DateOrder(s.DateOrder)),
			TimeZone:         orNull(s.TimeZone),
			Encoding:         orNull(s.Encoding),
			Tags:             s.Tags,
		}
	}
	return node
}

func previewNode(p importer.Preview) *generated.ImportPreview {
	return &generated.ImportPreview{
		Source: orNull(p.Source), Columns: p.Columns, Mapping: each(p.Mapping, columnNode), Rows: p.Rows, Encodings: each(p.Readings(), encodingNode),
	}
}

func encodingNode(r importer.Reading) generated.ImportEncoding {
	return generated.ImportEncoding{Encoding: string(r.Encoding), Cells: r.Cells}
}

func assignment(in generated.ImportColumnInput) importer.Assignment {
	return importer.Assignment{Field: in.Field, Column: orZero(in.Column)}
}

func columnNode(a importer.Assignment) generated.ImportColumn {
	return generated.ImportColumn{Field: a.Field, Column: orNull(a.Column)}
}

func problemNode(p importer.Problem) generated.ImportProblem {
	return generated.ImportProblem{
		Line: p.Line, Outcome: generated.ImportOutcome(p.Outcome), Code: orNull(string(p.Code)), Field: orNull(p.Field), Message: p.Message,
	}
}
