package shlink

import (
	"net/http"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/link/domain"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
)

// showRedirects gives Hopline's one redirect for all unknown paths as that of invalid short URLs.
func showRedirects(s domain.Settings) object {
	return object{"baseUrlRedirect": ptr.OrNil(s.RootURL), "regular404Redirect": nil, "invalidShortUrlRedirect": ptr.OrNil(s.NotFoundURL)}
}

func (a *api) listDomains(r *request) (any, error) {
	own, err := a.Domains.List(r.ctx, r.caller, paging.Request{First: paging.MaxSize}) // A workspace can have no more.
	standard := &domain.Domain{}
	if err == nil && r.caller.Has(auth.Admin) {
		standard, err = a.Domains.Get(r.ctx, r.caller, domain.DefaultID)
	}
	if err != nil {
		return nil, err
	}
	shown := []object{{"domain": a.Base.Host, "isDefault": true, "redirects": showRedirects(standard.Settings)}}
	for _, d := range own.Items {
		if d.State == domain.Verified {
			shown = append(shown, object{"domain": d.Host, "isDefault": false, "redirects": showRedirects(d.Settings)})
		}
	}
	return object{"domains": object{"data": shown, "defaultRedirects": showRedirects(domain.Settings{})}}, nil
}

// findDomain returns the default domain or one that the workspace has verified. The default one lacks its settings.
func (a *api) findDomain(r *request, scope auth.Scope, name string) (*domain.Domain, error) {
	if strings.EqualFold(a.host(name), a.Base.Host) {
		return &domain.Domain{ID: domain.DefaultID, Host: a.Base.Host}, nil
	}
	d, err := a.Domains.GetVerified(r.ctx, r.caller, scope, name)
	if isNotFound(err) {
		err = newProblem(http.StatusNotFound, "domain-not-found", "The workspace has no such verified domain. Add and verify it in the dashboard.").with("authority", name)
	}
	return d, err
}

func (a *api) setRedirects(r *request) (any, error) {
	in := r.body
	var edit domain.Edit
	if in.has("baseUrlRedirect") {
		edit.RootURL = new(in.text("baseUrlRedirect"))
	}
	if in.has("invalidShortUrlRedirect") {
		edit.NotFoundURL = new(in.text("invalidShortUrlRedirect"))
	}
	if regular := in.text("regular404Redirect"); regular != "" && (edit.NotFoundURL == nil || regular != *edit.NotFoundURL) {
		in.refuse("regular404Redirect", "Hopline has one redirect for unknown paths. Give it as the one for invalid short URLs, and leave the regular 404 empty.")
	}
	name := in.required("domain")
	if err := in.finish(); err != nil {
		return nil, err
	}
	d, err := a.findDomain(r, auth.Manage, name)
	// It counts as an edit, as in GraphQL. Only an admin can change the default domain.
	if err == nil && d.ID != domain.DefaultID {
		err = a.Links.ChargeEdit(r.ctx, r.caller)
	}
	if err == nil {
		d, err = a.Domains.Update(r.ctx, r.caller, d.ID, edit)
	}
	if err != nil {
		return nil, err
	}
	return showRedirects(d.Settings), nil
}
