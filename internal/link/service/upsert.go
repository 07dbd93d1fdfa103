package service

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// UpsertInput describes the link that its ExternalID stands for. If there is one already, the fields that it gives
// are applied as in an edit, and the others are kept. Prefix, CodeStyle, ExpiresInDays and FetchTitle count only
// for a new link, so that sending the input again moves no expiry.
type UpsertInput struct {
	link.Input
	// ClearPassword stands for a password that was given as null.
	ClearPassword bool
}

// UpsertOutcome says what an upsert did. The values are part of the public API.
type UpsertOutcome string

// The outcomes.
const (
	Created   UpsertOutcome = "CREATED"
	Updated   UpsertOutcome = "UPDATED"
	Unchanged UpsertOutcome = "UNCHANGED"
)

// UpsertResult has a link and an outcome, or the faults that refused the input.
type UpsertResult struct {
	Link    *link.Link
	Outcome UpsertOutcome
	Err     error
}

// Upsert is [Service.UpsertMany] for one input, with a refusal as the error.
func (s *Service) Upsert(ctx context.Context, caller auth.Caller, input UpsertInput) (UpsertResult, error) {
	results, err := s.UpsertMany(ctx, caller, []UpsertInput{input})
	if err != nil {
		return UpsertResult{}, err
	}
	return results[0], results[0].Err
}

// UpsertMany changes the workspace's live link that has each input's external id, however that link was made, or
// else makes one. It gives one result for each input, in order, and needs the scopes to create, change and read links.
// Upserts never make two live links with one external id. If other calls have, the input is refused with CONFLICT.
//
// A link that is made or changed costs what it would in a create or an edit, and any other costs nothing. The error
// concerns the call as a whole. After a refusal nothing has changed, and after a failure the call can be sent again.
func (s *Service) UpsertMany(ctx context.Context, caller auth.Caller, inputs []UpsertInput) ([]UpsertResult, error) {
	if err := caller.Require(auth.CreateLinks, auth.ChangeLinks, auth.ReadLinks); err != nil {
		return nil, err
	}
	if len(inputs) > link.MaxBulk {
		return nil, link.OverLimit("inputs", "The call has %d links. Send at most %d at a time.", len(inputs), link.MaxBulk)
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()

	results, wishes := make([]UpsertResult, len(inputs)), []*wish{}
	byExternalID, repeats := map[string]*wish{}, map[int]UpsertOutcome{}
	for i, in := range inputs {
		if results[i].Err = checkExternalID(in.ExternalID); results[i].Err != nil {
			continue
		}
		if w := byExternalID[in.ExternalID]; w == nil {
			wishes = append(wishes, &wish{UpsertInput: in})
			byExternalID[in.ExternalID] = wishes[len(wishes)-1]
		} else if repeats[i] = Unchanged; w.merge(in) {
			repeats[i] = Updated
		}
	}
	if err := s.upsert(ctx, caller, wishes); err != nil {
		return nil, err
	}
	for i, in := range inputs {
		if w := byExternalID[in.ExternalID]; w != nil {
			if results[i] = w.result; w.result.Outcome == Created || w.result.Outcome == Updated {
				results[i].Outcome = cmp.Or(repeats[i], w.result.Outcome)
			}
		}
	}
	return results, nil
}

func checkExternalID(id string) error {
	if id == "" {
		return link.Invalid("externalId", "An upsert finds its link by the external id. Give one that is not empty.")
	}
	_, _, err := new(link.Settings).Apply(link.Edit{Settings: link.Settings{ExternalID: id}}, link.Circumstances{})
	return err
}

// wish is all that one call asks for one external id.
type wish struct {
	UpsertInput
	// existing is the link that has the external id, once one is found.
	existing *store.Document
	result   UpsertResult
}

// merge lays a later input for the same external id over w, and reports whether that changed anything.
func (w *wish) merge(later UpsertInput) bool {
	was := w.UpsertInput
	edit := link.Edit{Settings: w.Settings, Blanks: w.Blanks}
	for _, f := range link.Fields {
		if gives, null := givenIn(later.Input, f.Name); null {
			edit.Give(f.Name, nil)
		} else if gives {
			edit.Give(f.Name, reflect.ValueOf(f.In(&later.Settings)).Elem().Interface())
		}
	}
	w.Settings, w.Blanks = edit.Settings, edit.Blanks
	w.Alias, w.Domain, w.Prefix = cmp.Or(later.Alias, w.Alias), cmp.Or(later.Domain, w.Domain), cmp.Or(later.Prefix, w.Prefix)
	w.CodeStyle, w.ExpiresInDays = cmp.Or(later.CodeStyle, w.CodeStyle), cmp.Or(later.ExpiresInDays, w.ExpiresInDays)
	w.UTMTemplate, w.FetchTitle = cmp.Or(later.UTMTemplate, w.UTMTemplate), later.FetchTitle || w.FetchTitle
	if later.Password != nil || later.ClearPassword {
		w.Password, w.ClearPassword = later.Password, later.ClearPassword
	}
	return !reflect.DeepEqual(was, w.UpsertInput)
}

// givenIn reports whether an input gives a field, and whether it gives it as null.
func givenIn(in link.Input, name string) (gives, null bool) {
	edit := link.Edit{Settings: in.Settings, Blanks: in.Blanks}
	if !edit.Gives(name) {
		return false, false
	}
	edit.Give(name, nil)
	return true, edit.Blanks == in.Blanks
}

// upsert gives each wish its result.
func (s *Service) upsert(ctx context.Context, caller auth.Caller, wishes []*wish) error {
	if err := s.findByExternalID(ctx, caller.Workspace, wishes); err != nil {
		return err
	}
	var existing, missing []*wish
	for _, w := range wishes {
		if w.existing != nil {
			existing = append(existing, w)
		} else {
			missing = append(missing, w)
		}
	}
	// The new links are paid for first, and made last, so that neither quota refuses a call that is half done.
	making, err := s.draftMissing(ctx, caller, missing)
	if err != nil {
		return err
	}
	defer making.quota.ReleaseUnused(ctx)
	if err := making.charge(ctx); err != nil {
		return err
	}
	if err := s.updateExisting(ctx, caller, existing); err != nil {
		return err
	}
	overtaken, err := making.makeAll(ctx)
	if err != nil {
		return err
	}
	// Another call made these first. By now a refusal can only concern them.
	err = s.updateExisting(ctx, caller, overtaken)
	if _, refused := errors.AsType[*fault.Error](err); !refused {
		return err
	}
	for _, w := range overtaken {
		if w.result.Link == nil {
			w.result.Err = cmp.Or(w.result.Err, err)
		}
	}
	return nil
}
