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
	if err := caller.Require(s.scopes()...); err != nil {
		return err
	}
	if _, err := imports.New(ctx, svc.opts.Links, caller, s.importOptions()); err != nil {
		return err
	}
	_, badTags := link.CheckTags("tags", s.Settings.Tags)
	problems := []error{s.formatOptions().Check(), badTags}
	if s.Kind == Clicks && len(s.Settings.Tags) > 0 {
		problems = append(problems, fault.New(fault.Invalid, "The file holds clicks, which take no tags. Leave them out.").On("tags"))
	}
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
	layout, err := formats.Survey(ctx, f, s.formatOptions())
	if err == nil && s.Kind == Clicks && layout.Rows > svc.maxClicks {
		err = fault.New(fault.LimitExceeded, "The file has more than %d clicks. Split it between two days.", svc.maxClicks).On("file")
	}
	return layout, f.preferReadError(err)
}

func (s *storedImport) importOptions() imports.Options {
	return imports.Options{
		Run: s.Run, Domain: s.Settings.Domain, DryRun: s.Settings.DryRun,
		Update: s.Settings.OnConflict == Update, NewCode: s.Settings.OnConflict == NewCode, LiftRestrictions: s.Settings.LiftRestrictions,
	}
}

func (s *storedImport) formatOptions() formats.Options {
	opts := formats.Options{
		Kind: s.Kind, Now: s.StartedAt,
		DateOrder: formats.DateOrder(s.Settings.DateOrder), TimeZone: s.Settings.TimeZone, Encoding: sheet.Encoding(s.Settings.Encoding),
	}
	for _, a := range s.Settings.Mapping {
		opts.Mapping = append(opts.Mapping, formats.Column{Field: formats.Field(a.Field), Name: a.Column})
	}
	return opts
}
