package redirect

import (
	"cmp"

	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/visitor"
)

// route decides where this visitor of an active link goes.
func (h *Handler) route(v visit, target *link.Target) routing.Decision {
	if target.Extras == nil {
		return routing.Decision{URL: target.URL}
	}
	plan := &target.Extras.Routes
	who := routing.Visitor{Time: v.now, Query: v.query(), Path: v.rest}
	if plan.Varies() {
		who.Address, who.UserAgent, who.AcceptLanguage = h.opts.Client(v.r), header(v.r, "User-Agent"), header(v.r, "Accept-Language")
		// The visitor's network is ignored, so that a mail scanner checks the page that the mail's reader
		// will get.
		agent := h.opts.Agents.Parse(who.UserAgent)
		who.Device, who.OS = agent.Device, agent.OS
	}
	if plan.NeedsCountry() {
		who.Country = h.opts.Locate(who.Address).Country
	}
	return routing.Decide(plan, string(target.ID), target.URL, who)
}

// agent classifies the visitor in the same way as the statistics do.
func (h *Handler) agent(v visit) visitor.Agent {
	return h.opts.Agents.Parse(header(v.r, "User-Agent")).From(visitor.OriginOf(h.opts.Client(v.r)), isBare(v.r))
}

// visibleDestination returns the address that this visitor would end on, for a page to show, or
// "" if it is secret. The addresses of other routing rules are never shown, since a rule for a
// later time may be secret too.
func (h *Handler) visibleDestination(v visit, target *link.Target, status link.Status) string {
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

// sendToDestination counts a visitor who has passed every check, and sends them where the link's
// routing says.
func (h *Handler) sendToDestination(v visit, target *link.Target, status int, cacheControl []string) {
	decision := h.route(v, target)
	visit, counted := h.clickOf(v, target, decision), isClick(v.r)
	if counted {
		h.opts.Record(visit)
	}
	if target.Extras != nil && target.Extras.TrackConversions {
		decision.Track(h.opts.ClickIDs.ForVisit(&visit, counted))
		cacheControl = noStore
	}
	if decision.Fallback != "" {
		appPage(decision.URL, decision.Fallback).serve(v.w, v.r)
		return
	}
	send(v.w, status, []string{decision.URL}, cacheControl)
}

// recordBot counts a bot that gets a page, with the UTM values of the address that it would have been sent to.
func (h *Handler) recordBot(v visit, target *link.Target) {
	h.opts.Record(h.clickOf(v, target, routing.Decision{URL: h.route(v, target).URL}))
}

// serveCampaign answers for a link that has campaign settings, such as routing rules or a card.
func (h *Handler) serveCampaign(v visit, target *link.Target) {
	caching := noStore
	if !target.Extras.Varies() && target.Card() == (link.Card{}) {
		caching = cacheControl(target, v.now)
	}
	h.sendToDestination(v, target, target.Redirect, caching)
}
