package graph

import (
	"cmp"
	"context"
	"net/netip"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

var errNotAnAddress = fault.New(fault.BadRequest, "The visitor's `address` must be an IPv4 or IPv6 address, with no port.")

func (r queryResolver) ExplainVisit(ctx context.Context, linkID string, given *generated.VisitorInput) (*generated.VisitExplanation, error) {
	visitor, err := r.visitorOf(orZero(given))
	if err != nil {
		return nil, err
	}
	e, err := r.opts.Links.Explain(ctx, auth.From(ctx), link.ParseID(linkID), visitor)
	if err != nil {
		return nil, unlessMissing(err)
	}
	node := &generated.VisitExplanation{
		URL:           orNull(e.URL),
		WebFallback:   orNull(e.Fallback),
		Reason:        orNull(generated.VisitReason(e.Reason)),
		VariantID:     orNull(e.Variant),
		Status:        generated.LinkStatus(e.Status),
		NeedsPassword: e.Protected,
		Why:           e.Why,
	}
	switch {
	case e.FellBack:
		node.Reason = new(generated.VisitReasonFallback)
	case e.Reason == routing.ByRule:
		node.RuleIndex = &e.Rule
	}
	return node, nil
}

// visitorOf derives the country and device from the address and the User-Agent, as a real visit
// would, unless the input gives them.
func (r *resolver) visitorOf(in generated.VisitorInput) (routing.Visitor, error) {
	address, err := netip.ParseAddr(orZero(in.Address))
	if err != nil && in.Address != nil {
		return routing.Visitor{}, errNotAnAddress
	}
	agent := r.opts.Agents.Parse(orZero(in.UserAgent))
	return routing.Visitor{
		Time:           orZero(in.At),
		Country:        cmp.Or(orZero(in.Country), r.opts.Locate(address.Unmap()).Country),
		Device:         cmp.Or(orZero(in.Device), agent.Device),
		OS:             cmp.Or(orZero(in.OperatingSystem), agent.OS),
		AcceptLanguage: orZero(in.Language),
		Query:          orZero(in.Query),
		Address:        address.Unmap(),
		UserAgent:      orZero(in.UserAgent),
	}, nil
}
