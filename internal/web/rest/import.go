package rest

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/integration/exporter"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/platform/paging"
	"hopline/internal/web/middleware"
)

func (a *api) listImports(r *request) (reply, error) {
	asked, err := r.query.page()
	if err != nil {
		return reply{}, err
	}
	page, err := a.Imports.List(r.Context(), r.caller, asked)
	return ok(showPage(paging.Map(page, showImport))), err
}

func (a *api) getImport(r *request) (reply, error) { return onImport(r, a.Imports.Get) }

func (a *api) cancelImport(r *request) (reply, error) { return onImport(r, a.Imports.Cancel) }

func onImport(r *request, do func(context.Context, auth.Caller, importer.ID) (*importer.Import, error)) (reply, error) {
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	found, err := do(r.Context(), r.caller, r.importID())
	if err != nil {
		return reply{}, err
	}
	return ok(showImport(found)), nil
}

func (a *api) startImport(r *request) (reply, error) {
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	settings, err := decode(r, importSettings)
	if err != nil {
		return reply{}, err
	}
	started, err := a.Imports.Start(r.Context(), r.caller, r.importID(), settings)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusAccepted, body: showImport(started)}, nil
}

func importSettings(o *object) importer.Settings {
	return importer.Settings{
		DryRun:           orZero(o.flag("dry_run")),
		OnConflict:       choose(&o.input, "on_conflict", orZero(o.text("on_conflict")), importer.Skip, importer.Update, importer.NewCode),
		LiftRestrictions: orZero(o.flag("lift_restrictions")),
		Mapping:          orZero(nestedList(o, "mapping", readAssignment)),
		Domain:           orZero(o.text("domain")),
		DateOrder:        choose(&o.input, "date_order", orZero(o.text("date_order")), "DMY", "MDY", "YMD"),
		Encoding:         orZero(o.text("encoding")),
		TimeZone:         orZero(o.text("time_zone")),
		Tags:             orZero(o.texts("tags")),
	}
}

// readAssignment also takes a field in camel case, which is how the header of an export spells it.
func readAssignment(o *object) importer.Assignment {
	given, column := o.requiredText("field"), orZero(o.text("column"))
	var names []string
	for _, field := range slices.Concat(formats.Links.Fields(), formats.Clicks.Fields()) {
		name := middleware.SnakeCase(string(field))
		if strings.EqualFold(given, name) || strings.EqualFold(given, string(field)) {
			return importer.Assignment{Field: string(field), Column: column}
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	o.mustBe("field", oneOf(names))
	return importer.Assignment{}
}

func (a *api) deleteImport(r *request) (reply, error) {
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusNoContent}, a.Imports.Delete(r.Context(), r.caller, r.importID())
}

func (a *api) importProblems(r *request) (reply, error) {
	asked, err := r.query.page()
	if err != nil {
		return reply{}, err
	}
	page, err := a.Imports.Problems(r.Context(), r.caller, r.importID(), asked)
	return ok(showPage(paging.Map(page, showRowProblem))), err
}

func (a *api) importResult(r *request) (reply, error) {
	return attach(r, "result", exporter.CSV, func(ctx context.Context, w io.Writer) error {
		return a.Imports.WriteResult(ctx, r.caller, r.importID(), w)
	})
}

func (a *api) importErrors(r *request) (reply, error) {
	return attach(r, "errors", exporter.CSV, func(ctx context.Context, w io.Writer) error {
		return a.Imports.WriteProblems(ctx, r.caller, r.importID(), w)
	})
}

func (r *request) importID() importer.ID { return importer.ID(r.code) }
