package redirect

import (
	"cmp"

	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/visitor"
)

// route decides where this visitor of an active link goes.
func (h *Handler) route(v visit, target *link.Target) routing.Decision {
	if target.Campaign == nil {
		return routing.Decision{URL: target.URL}
	}
	plan := &target.Campaign.Plan
	who := routing.Visitor{Time: v.now, Query: v.query()}
	if plan.Varies() {
		who.Address, who.UserAgent, who.AcceptLanguage = h.opts.Client(v.r), header(v.r, "User-Agent"), header(v.r, "Accept-Language")
		// The network is left out, so that a mail scanner checks the page that the mail's reader will get.
		agent := h.opts.Agents.Parse(who.UserAgent)
		who.Device, who.OS = agent.Device, agent.OS
	}
	if plan.NeedsCountry() {
		who.Country = h.opts.Locate(who.Address).Country
	}
	return routing.Decide(plan, string(target.ID), target.URL, who)
}

// agent judges the visitor as the statistics will.
func (h *Handler) agent(v visit) visitor.Agent {
	return h.opts.Agents.Parse(header(v.r, "User-Agent")).From(visitor.OriginOf(h.opts.Client(v.r)), isBare(v.r))
}

// disclosed returns the web address that this visitor would end on, for a page to show, or "" if
// it is a secret. A plan's other addresses are never shown: a rule for later may name a secret too.
func (h *Handler) disclosed(v visit, target *link.Target, status link.Status) string {
	switch {
	case status == link.Active && target.Protected():
		return ""
	case target.FallsBack(status):
		return target.FallbackURL
	case target.Capped:
		return ""
	default:
		decision := h.route(v, target)
		return cmp.Or(decision.Fallback, decision.URL)
	}
}

// lead counts a visitor who has passed every check, and sends them where the link's plan says.
func (h *Handler) lead(v visit, target *link.Target, status int, cacheControl []string) {
	decision := h.route(v, target)
	if isClick(v.r) {
		h.record(v, target, decision.Variant)
	}
	if decision.Fallback != "" {
		appPage(decision.URL, decision.Fallback).serve(v.w, v.r)
		return
	}
	send(v.w, status, []string{decision.URL}, cacheControl)
}

// serveCampaign answers a read, or a request to pass on, for a link that is more than a plain one.
func (h *Handler) serveCampaign(v visit, target *link.Target) {
	caching := noStore
	if !target.Campaign.Plan.Varies() && target.Card() == (link.Card{}) {
		caching = cacheControl(target, v.now)
	}
	h.lead(v, target, target.Redirect, caching)
}
