package importer

import (
	"context"
	"errors"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/integration/sheet"
	"hopline/internal/link"
	"hopline/internal/link/imports"
	"hopline/internal/platform/fault"
)

// checkSettings refuses settings with which a whole run would fail. It also surveys a small file, so
// that the caller gets the file's errors at once and not from the worker.
func (svc *Service) checkSettings(ctx context.Context, caller auth.Caller, s *storedImport) error {
	if _, err := imports.New(ctx, svc.opts.Links, caller, s.importOptions()); err != nil {
		return err
	}
	_, badTags := link.CheckTags("tags", s.Settings.Tags)
	problems := []error{s.Settings.formatOptions().Check(), badTags}
	if choice := s.Settings.OnConflict; !slices.Contains([]Conflict{Skip, Update, NewCode}, choice) {
		problems = append(problems, fault.New(fault.Invalid, "%.40q is no way to settle a conflict. Choose to skip the row, update the link or make a new code.", choice).On("onConflict"))
	}
	if err := errors.Join(problems...); err != nil || s.Size > chunkSize {
		return err
	}
	_, err := svc.survey(ctx, s)
	return err
}

func (svc *Service) survey(ctx context.Context, s *storedImport) (formats.Layout, error) {
	f := svc.open(ctx, s, s.Size)
	options := s.Settings.formatOptions()
	options.Now = s.StartedAt
	layout, err := formats.Survey(ctx, f, options)
	return layout, f.preferReadError(err)
}

func (s *storedImport) importOptions() imports.Options {
	return imports.Options{
		Run: s.Run, Domain: s.Settings.Domain, DryRun: s.Settings.DryRun,
		Update: s.Settings.OnConflict == Update, NewCode: s.Settings.OnConflict == NewCode, LiftRestrictions: s.Settings.LiftRestrictions,
	}
}

func (s Settings) formatOptions() formats.Options {
	opts := formats.Options{DateOrder: formats.DateOrder(s.DateOrder), TimeZone: s.TimeZone, Encoding: sheet.Encoding(s.Encoding)}
	for _, a := range s.Mapping {
		opts.Mapping = append(opts.Mapping, formats.Column{Field: formats.Field(a.Field), Name: a.Column})
	}
	return opts
}
