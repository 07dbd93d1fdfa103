package link

import (
	"context"
	"errors"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// resolver does the slow part of checking input, which [Store.apply] must not repeat with every
// try: it hashes passwords, and looks up templates and domains. It serves one call, and does each thing once.
type resolver struct {
	*Store
	workspace auth.WorkspaceID
	secrets
	// known is nil until a template is asked for.
	known *templateSet
	hosts map[string]resolvedHost
}

type resolvedHost struct {
	host    string
	refusal error
}

// sealed returns the edit ready for [Store.apply], with its password hashed and its template filled in.
// Sealing it again costs nothing.
func (s *Store) sealed(ctx context.Context, caller auth.Caller, edit Edit) (Edit, error) {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return edit, err
	}
	r := resolver{Store: s, workspace: caller.Workspace}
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

func (r *resolver) host(ctx context.Context, domain *string) (resolvedHost, error) {
	if domain == nil {
		return resolvedHost{}, nil
	}
	if known, ok := r.hosts[*domain]; ok {
		return known, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	host, err := r.hostFor(ctx, r.workspace, *domain)
	if failed(err) {
		return resolvedHost{}, err
	}
	if r.hosts == nil {
		r.hosts = map[string]resolvedHost{}
	}
	r.hosts[*domain] = resolvedHost{host, err}
	return r.hosts[*domain], nil
}

func failed(err error) bool { return err != nil && !fault.CodeOf(err).Correctable() }
