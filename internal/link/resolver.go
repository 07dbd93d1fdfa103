package link

import (
	"context"
	"errors"

	"hopline/internal/auth"
)

// resolver does the slow part of checking input, which [Store.apply] must not repeat with every
// try: it hashes passwords and looks up templates. It serves one call, and does each thing once.
type resolver struct {
	*Service
	workspace auth.WorkspaceID
	secrets
	// templates is nil until one is asked for.
	templates *templateSet
}

// sealed returns the edit ready for [Store.apply], with its password hashed and its template filled in.
// Sealing it again costs nothing.
func (s *Service) sealed(ctx context.Context, caller auth.Caller, edit Edit) (Edit, error) {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return edit, err
	}
	r := resolver{Service: s, workspace: caller.Workspace}
	refusal, err := r.seal(ctx, &edit)
	return edit, errors.Join(refusal, err)
}

// seal tells what is wrong with the input apart from a failure, which ends the whole call.
func (r *resolver) seal(ctx context.Context, edit *Edit) (refusal, err error) {
	if password := edit.Password.Value; password != nil {
		hash, err := r.hash(ctx, *password)
		if failed(err) {
			return nil, err
		}
		refusal = err
		edit.Give("password", hash)
	} else if edit.Password.Present {
		edit.Give("password", nil)
	}
	edit.Password = Optional[string]{}
	if err = r.fillTemplate(ctx, edit); failed(err) {
		return nil, err
	}
	return errors.Join(refusal, err), nil
}

// fillTemplate turns the template that an edit names into UTM fields.
func (r *resolver) fillTemplate(ctx context.Context, edit *Edit) (err error) {
	name := edit.UTMTemplate.Value
	if edit.UTMTemplate = (Optional[string]{}); name == nil {
		return nil
	}
	if r.templates == nil {
		if r.templates, err = readTemplates(ctx, r.Store, r.workspace); err != nil {
			return err
		}
	}
	edit.UTM, err = r.templates.Fill(edit.UTM, *name)
	return err
}
