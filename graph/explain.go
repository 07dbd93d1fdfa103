package graph

import (
	"context"
	"net/netip"

	"hopline/graph/generated"
	"hopline/internal/access"
	"hopline/internal/fault"
	"hopline/internal/link"
	"hopline/internal/routing"
)

var errNotAnAddress = fault.New(fault.BadRequest, "The visitor's `address` must be an IPv4 or IPv6 address, with no port.")

func (r queryResolver) ExplainVisit(ctx context.Context, linkID string, given *generated.VisitorInput) (*generated.VisitExplanation, error) {
	visitor, err := visitorOf(orZero(given))
	if err != nil {
		return nil, err
	}
	e, err := r.links.Explain(ctx, access.From(ctx), link.ParseID(linkID), visitor)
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

func visitorOf(in generated.VisitorInput) (routing.Visitor, error) {
	address, err := netip.ParseAddr(orZero(in.Address))
	if err != nil && in.Address != nil {
		return routing.Visitor{}, errNotAnAddress
	}
	return routing.Visitor{
		Time:           orZero(in.At),
		Country:        orZero(in.Country),
		Device:         orZero(in.Device),
		OS:             orZero(in.OperatingSystem),
		AcceptLanguage: orZero(in.Language),
		Query:          orZero(in.Query),
		Address:        address.Unmap(),
		UserAgent:      orZero(in.UserAgent),
	}, nil
}
