package service

import (
	"context"
	"fmt"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
)

// Explanation says where a visitor would go, and why.
type Explanation struct {
	// Status is the link's at the time of the visit.
	Status link.Status
	// Decision has only its URL when FellBack is set, and is zero if the visitor would go nowhere.
	routing.Decision
	// FellBack means that the URL is the link's fallback.
	FellBack bool
	// Protected means that the visitor must give the password first.
	Protected bool
	// Why is in words.
	Why string
}

// Explain routes an imagined visitor, who comes now unless a time is given. It counts and spends no click.
func (s *Service) Explain(ctx context.Context, caller auth.Caller, id link.ID, visitor routing.Visitor) (Explanation, error) {
	l, err := s.Get(ctx, caller, id)
	if err != nil {
		return Explanation{}, err
	}
	if visitor.Time.IsZero() {
		visitor.Time = s.store.Now()
	}
	visitor.Query = strings.TrimPrefix(visitor.Query, "?")

	e := Explanation{Status: l.Status(visitor.Time)}
	state := strings.ToLower(strings.ReplaceAll(string(e.Status), "_", " "))
	switch e.FellBack = l.Target().FallsBack(e.Status); {
	case e.FellBack && e.Status == link.Active:
		e.URL, e.Why = l.FallbackURL, "The destination was found dead, so the visitor gets the fallback."
	case e.FellBack:
		e.URL, e.Why = l.FallbackURL, fmt.Sprintf("The link is %s, so the visitor gets the fallback.", state)
	case e.Status != link.Active:
		e.Why = fmt.Sprintf("The link is %s, so the visitor is sent nowhere.", state)
	default:
		e.Decision, e.Protected = routing.Decide(&l.Routes, string(l.ID), l.URL, visitor), l.Protected()
		e.Why = e.Explain(&l.Routes)
	}
	return e, nil
}
