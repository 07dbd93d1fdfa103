package service

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Get returns a link. One that is deleted or another workspace's is NOT_FOUND.
func (s *Service) Get(ctx context.Context, caller auth.Caller, id link.ID) (*link.Link, error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.store.FindLive(ctx, caller.Workspace, id, store.WithoutIndexFields)
	if err != nil {
		return nil, err
	}
	return s.store.LinkForAnswer(ctx, d)
}

// GetByCode is [Service.Get] by any of a link's codes. An empty domain is the default one.
func (s *Service) GetByCode(ctx context.Context, caller auth.Caller, domain, code string) (*link.Link, error) {
	d, err := s.findByCode(ctx, caller, auth.ReadLinks, domain, code)
	if err != nil {
		return nil, err
	}
	return s.store.LinkForAnswer(ctx, d)
}

func (s *Service) findByCode(ctx context.Context, caller auth.Caller, scope auth.Scope, domain, code string) (*store.Document, error) {
	if err := caller.Require(scope); err != nil {
		return nil, err
	}
	host, ok := s.store.Home.HostOf(domain)
	if !ok {
		return nil, link.NotFound("domain")
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.store.FindByCode(ctx, host, code)
	switch {
	case err != nil || d.LiveIn(caller.Workspace):
		return d, err
	case host != "" && s.store.CheckDomain(ctx, caller.Workspace, host) != nil:
		return nil, link.NotFound("domain")
	default:
		return nil, link.NotFound("code")
	}
}

// Located is enough of a link to change it or to ask for its statistics, and tells nothing of where it leads.
type Located struct {
	ID        link.ID
	CreatedAt time.Time
}

// Locate is [Service.GetByCode] for a caller who may not read links, but has the scope for what comes next.
func (s *Service) Locate(ctx context.Context, caller auth.Caller, scope auth.Scope, domain, code string) (Located, error) {
	d, err := s.findByCode(ctx, caller, scope, domain, code)
	if err != nil {
		return Located{}, err
	}
	return Located{ID: d.ID, CreatedAt: d.CreatedAt.Time()}, nil
}

// LocatePasted is [Service.Locate] for a link as people write it: "menu", "/menu", or its short URL with or
// without the scheme. A short URL names its own domain, so the argument is then not used.
func (s *Service) LocatePasted(ctx context.Context, caller auth.Caller, scope auth.Scope, domain, text string) (Located, error) {
	text = strings.TrimSpace(text)
	// A code can look like an address, as "hop.example/menu" does, so it is tried as a code first.
	found, err := s.Locate(ctx, caller, scope, domain, strings.Trim(text, "/"))
	if fault.CodeOf(err) != fault.NotFound {
		return found, err
	}
	if strings.HasPrefix(text, "/") {
		text = cmp.Or(domain, s.store.Home.Base.Host) + text
	}
	if host, path := s.store.Home.ParseShortURL(text); path != strings.Trim(text, "/") {
		// A plus sign after the code is the link's preview page.
		return s.Locate(ctx, caller, scope, host, strings.TrimSuffix(path, "+"))
	}
	if strings.Contains(text, "://") {
		err = fault.New(fault.NotFound, "This is not a short URL of this site. Give the link's code, or a URL like %s.", s.store.Home.ShortURL("", "abc123")).On("code")
	}
	return Located{}, err
}

// InspectURL is [Service.Inspect] for a short URL as people paste it.
func (s *Service) InspectURL(ctx context.Context, caller auth.Caller, shortURL string) (*link.Link, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return s.store.Resolve(ctx, shortURL)
}

// Inspect returns any workspace's link to an admin of the installation.
func (s *Service) Inspect(ctx context.Context, caller auth.Caller, id link.ID) (*link.Link, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.store.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	if d == nil || !d.LiveIn(d.Workspace) {
		return nil, fault.New(fault.NotFound, "No link has this id. It may have been deleted.").On("id")
	}
	return s.store.LinkForAnswer(ctx, d)
}

// ShortURL returns the address of a code on a host, which is empty for the default domain.
func (s *Service) ShortURL(host, code string) string { return s.store.Home.ShortURL(host, code) }
