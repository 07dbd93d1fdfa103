package domain

import (
	"cmp"
	"context"
	"net/http"

	"hopline/internal/link/destination"
)

// Certifiable reports whether a TLS server name may have a certificate: it is the base URL's host
// or a verified domain. Anyone can send any name, so it reads memory only, once that is filled.
func (s *Store) Certifiable(ctx context.Context, name string) (bool, error) {
	host := requestHost(name)
	if host == s.base.Host {
		return true, nil
	}
	if s.table.current.Load() == nil {
		if err := s.Refresh(ctx); err != nil {
			return false, err
		}
	}
	site := s.custom(host)
	return site != nil && !site.Removed, nil
}

// Ask tells a proxy whether to get a certificate for ?domain=, with 200 for yes and 404 for no.
func (s *Store) Ask(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "private, no-store")
	name := r.URL.Query().Get("domain")
	if name == "" {
		http.Error(w, "Name the host with ?domain=.", http.StatusBadRequest)
		return
	}
	switch allowed, err := s.Certifiable(r.Context(), name); {
	case err != nil:
		w.Header().Set("Retry-After", "1")
		http.Error(w, "The database is unreachable.", http.StatusServiceUnavailable)
	case !allowed:
		http.Error(w, "This is not a verified domain.", http.StatusNotFound)
	default:
		w.WriteHeader(http.StatusOK)
	}
}

// SecureHost returns the host and port of a site's https address. The base URL says which port
// the world sees, which need not be the listener's.
func (s *Store) SecureHost(site *Site) string {
	host := destination.Bracket(cmp.Or(site.Host, s.base.Host))
	if s.base.Port != "" && s.base.Secure() {
		host += ":" + s.base.Port
	}
	return host
}
