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
	"hopline/internal/platform/ptr"
)

var errNotAnAddress = fault.New(fault.BadRequest, "The visitor's `address` must be an IPv4 or IPv6 address, with no port.")

func (r queryResolver) ExplainVisit(ctx context.Context, linkID string, given *generated.VisitorInput) (*generated.VisitExplanation, error) {
	visitor, err := r.visitorOf(ptr.OrZero(given))
	if err != nil {
		return nil, err
	}
	e, err := r.opts.Links.Explain(ctx, auth.From(ctx), link.ParseID(linkID), visitor)
	if err != nil {
		return nil, unlessMissing(err)
	}
	node := &generated.VisitExplanation{
		URL:           ptr.OrNil(e.URL),
		WebFallback:   ptr.OrNil(e.Fallback),
		Reason:        ptr.OrNil(generated.VisitReason(e.Reason)),
		VariantID:     ptr.OrNil(e.Variant),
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
	address, err := netip.ParseAddr(ptr.OrZero(in.Address))
	if err != nil && in.Address != nil {
		return routing.Visitor{}, errNotAnAddress
	}
	agent := r.opts.Agents.Parse(ptr.OrZero(in.UserAgent))
	return routing.Visitor{
		Time:           ptr.OrZero(in.At),
		Country:        cmp.Or(ptr.OrZero(in.Country), r.opts.Locate(address.Unmap()).Country),
		Device:         cmp.Or(ptr.OrZero(in.Device), agent.Device),
		OS:             cmp.Or(ptr.OrZero(in.OperatingSystem), agent.OS),
		AcceptLanguage: ptr.OrZero(in.Language),
		Query:          ptr.OrZero(in.Query),
		Address:        address.Unmap(),
		UserAgent:      ptr.OrZero(in.UserAgent),
	}, nil
}
