package share

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

var (
	// errGone does not say why, which would tell about the workspace.
	errGone          = fault.New(fault.NotFound, "There is no such report. It may have expired or been revoked.")
	errNeedsPassword = fault.New(fault.Forbidden, "This report needs a password.")
	errWrongPassword = fault.New(fault.Forbidden, "That is not the password. Capital and small letters count as different.")
)

// View is a report that has been opened. Its methods give all that a reader can get.
type View struct {
	Name                                       string
	OfOneLink, ShowsRevenue, ShowsDestinations bool
	// Since is where a range with no start begins.
	Since time.Time

	analytics *stats.Analytics
	now       time.Time
	// reader has the rights to read statistics, and must not leave this package.
	reader auth.Caller
	// tag is empty for a report on the links of ids.
	tag string
	ids []link.ID
}

// Open returns the report that has the token, to anyone. It is NOT_FOUND if there is none that works, and
// FORBIDDEN without the right password.
func (s *Service) Open(ctx context.Context, from netip.Addr, token, password string) (*View, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	now := s.opts.Links.Now()
	r, err := mongodb.FindOne[*Report](ctx, s.reports, bson.M{"_id": idOf(token), "expiresAt": store.NotBy(now)}, errGone)
	if err != nil {
		return nil, err
	}
	// All of a workspace's readers have one share of the server, as a single caller has.
	reader := auth.Caller{ID: "reports:" + string(r.Workspace), Workspace: r.Workspace, Scopes: []auth.Scope{auth.ReadLinks, auth.ReadStats}}
	v := &View{
		Name: r.Name, OfOneLink: r.Subject.Link != "", ShowsRevenue: r.ShowsRevenue, ShowsDestinations: r.ShowsDestinations,
		analytics: s.opts.Analytics, now: now, reader: reader, tag: r.Subject.Tag,
	}
	if err = s.opts.Recheck(ctx, r.Workspace, r.Maker, r.CreatedAt, toShare...); err == nil {
		v.ids, v.Since, err = s.linksOf(ctx, reader, r.Subject)
	}
	if code := fault.CodeOf(err); code == fault.Forbidden || code == fault.NotFound {
		return nil, errGone
	}
	if err == nil && r.PasswordHash != "" {
		err = s.unlock(ctx, from, r, password)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

func (s *Service) unlock(ctx context.Context, from netip.Addr, r *Report, typed string) error {
	if typed == "" {
		return errNeedsPassword
	}
	right, err := s.opts.Passwords.Guess(ctx, s.opts.Limiter, from, r.ID, typed, r.PasswordHash)
	if err == nil && !right {
		return errWrongPassword
	}
	return err
}

// linksOf returns a subject's links, unless it is a tag, and the earliest time at which they can have been clicked.
func (s *Service) linksOf(ctx context.Context, caller auth.Caller, subject Subject) (ids []link.ID, since time.Time, err error) {
	if subject.Link != "" {
		d, err := s.opts.Links.FindLive(ctx, caller.Workspace, subject.Link, mongodb.Keys("link", "workspace", "deleted", "createdAt"))
		if err != nil {
			return nil, since, err
		}
		since, err = s.opts.Analytics.LinkSince(ctx, caller, d.ID, d.CreatedAt.Time())
		return []link.ID{d.ID}, since, err
	}
	if since, err = s.opts.Founded(ctx, caller.Workspace); err != nil || subject.Bundle == "" {
		return nil, since, err
	}
	b, err := s.opts.Bundles.Get(ctx, caller, subject.Bundle)
	if err == nil {
		ids, err = s.opts.Bundles.LinksToCount(ctx, caller, b)
	}
	return ids, since, err
}

// Stats answers a query about the report's subject.
func (v *View) Stats(ctx context.Context, q stats.Query) (report *stats.Report, err error) {
	err = v.read(ctx, q, func(ctx context.Context, q stats.Query) (err error) {
		if v.tag != "" {
			report, err = v.analytics.Tag(ctx, v.reader, v.tag, q)
		} else {
			report, err = v.analytics.Group(ctx, v.reader, v.ids, q)
		}
		return err
	})
	return report, err
}

// Links ranks the subject's links, if the report shows destinations: a short URL gives its destination away.
// It leaves out those that are restricted or blocked, or have not started.
func (v *View) Links(ctx context.Context, q stats.Query) (links []stats.TopLink, err error) {
	if !v.ShowsDestinations {
		return nil, nil
	}
	var top *stats.Top
	err = v.read(ctx, q, func(ctx context.Context, q stats.Query) (err error) {
		if v.tag != "" {
			top, err = v.analytics.TopLinks(ctx, v.reader, v.tag, q, stats.MaxTop)
		} else {
			top, err = v.analytics.TopAmong(ctx, v.reader, v.ids, q, stats.MaxTop)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(top.Links, func(place stats.TopLink) bool {
		return place.Link.Restricted() || place.Link.Status(v.now) == link.Blocked || place.Link.StartsAt.After(v.now)
	}), nil
}

// read runs a query within the report's limits, and within its workspace's share of the server.
func (v *View) read(ctx context.Context, q stats.Query, run func(context.Context, stats.Query) error) error {
	ctx, end, err := admission.AsGuest(ctx, v.reader.ID)
	if err != nil {
		return err
	}
	defer end()
	done, err := admission.Turn(ctx, admission.LargeCall)
	if err != nil {
		return err
	}
	defer done()
	q.DefaultFrom, q.Want.NoRevenue = v.Since, !v.ShowsRevenue
	return run(ctx, q)
}
