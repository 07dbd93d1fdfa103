package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/utm"
	"hopline/internal/platform/fault"
)

// resolver does the slow part of checking input, which [store.Store.Apply] must not repeat with every
// try: it hashes passwords and looks up templates. It serves one call, and does each thing once.
type resolver struct {
	*Service
	workspace auth.WorkspaceID
	callPasswords
	// templates is nil until one is asked for.
	templates *utm.Set
}

// resolved returns the edit ready for [store.Store.Apply], with its password hashed and its template filled in.
func (s *Service) resolved(ctx context.Context, caller auth.Caller, edit link.Edit) (link.Edit, error) {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return edit, err
	}
	r := resolver{Service: s, workspace: caller.Workspace}
	refusal, err := r.resolve(ctx, &edit)
	return edit, errors.Join(refusal, err)
}

// resolve hashes the edit's password and fills in its template. refusal is what is wrong with those, and err a failure that ends the call.
func (r *resolver) resolve(ctx context.Context, edit *link.Edit) (refusal, err error) {
	if password := edit.Password.Value; password != nil {
		hash, err := r.hash(ctx, *password)
		if link.IsFailure(err) {
			return nil, err
		}
		refusal = err
		edit.Give("password", hash)
	} else if edit.Password.Present {
		edit.Give("password", nil)
	}
	edit.Password = link.Optional[string]{}
	if err = r.fillTemplate(ctx, edit); link.IsFailure(err) {
		return nil, err
	}
	return errors.Join(refusal, err), nil
}

// fillTemplate turns the template that an edit names into UTM fields.
func (r *resolver) fillTemplate(ctx context.Context, edit *link.Edit) (err error) {
	name := edit.UTMTemplate.Value
	if edit.UTMTemplate = (link.Optional[string]{}); name == nil {
		return nil
	}
	if r.templates == nil {
		if r.templates, err = utm.Read(ctx, r.store, r.workspace); err != nil {
			return err
		}
	}
	edit.UTM, err = r.templates.Fill(edit.UTM, *name)
	return err
}

const (
	maxPassword = 128
	// maxPasswords bounds the hashing that one call can ask for.
	maxPasswords = 50
)

// callPasswords are the different passwords of one call, in the order in which they came, and their hashes.
type callPasswords struct{ clear, hashes []string }

// hash returns the stored form of a password. Equal passwords of one call share the work.
func (r *resolver) hash(ctx context.Context, password string) (string, error) {
	if i := slices.Index(r.clear, password); i >= 0 {
		return r.hashes[i], nil
	}
	if password == "" {
		return "", link.Invalid("password", "The password is empty. Give one, or null for none.")
	}
	if err := fault.CheckLine("password", "password", password, maxPassword); err != nil {
		return "", err
	}
	if len(r.clear) == maxPasswords {
		return "", link.OverLimit("password", "One call can set %d different passwords. Send this link in another.", maxPasswords)
	}
	hash, err := r.store.Passwords.Hash(ctx, password)
	if err == nil {
		r.clear, r.hashes = append(r.clear, password), append(r.hashes, hash)
	}
	return hash, err
}

// placeholder returns a password's position in the call, for use in a digest. A digest is quick to compute,
// so one of the password itself would be open to guessing.
func (p callPasswords) placeholder(password *string) string {
	if password == nil {
		return ""
	}
	return fmt.Sprint(slices.Index(p.clear, *password))
}
