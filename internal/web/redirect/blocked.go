package redirect

import (
	"cmp"
	"net/http"
	"strings"
	"sync"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/destination"
)

// blockPages makes the pages of blocked links. A page names the source of a block, but neither the
// destination nor the reason, which is written for the link's owner.
type blockPages struct {
	contact string
	// pages holds a page for each [blockOrigin]. There are only as many as there are lists and providers.
	pages sync.Map
}

// refuseListed answers with the warning page, and reports true, if a forwarded path leads to a page on a block list.
// The link was screened without that path.
func (h *Handler) refuseListed(v visit, target *link.Target) bool {
	decision := h.route(v, target)
	for _, page := range destination.SamePages(cmp.Or(decision.Fallback, decision.URL)) {
		if listings := h.opts.Lists.Check(page); len(listings) > 0 {
			h.blockPages.pageFrom(blockOrigin{link.SourceList, listings[0].Source}).serve(v.w, v.r)
			return true
		}
	}
	return false
}

// blockOrigin is the part of a block that its page depends on.
type blockOrigin struct {
	source link.Source
	list   string
}

func (b *blockPages) pageFor(target *link.Target, now time.Time) page {
	from := blockOrigin{source: link.SourceAdmin} // With no block of its own, its workspace is suspended.
	if block := target.Block; block != nil && target.Status(now) == link.Blocked {
		if from.source = block.Source; from.source == link.SourceList {
			from.list = block.Key
		}
	}
	return b.pageFrom(from)
}

func (b *blockPages) pageFrom(from blockOrigin) page {
	made, ok := b.pages.Load(from)
	if !ok {
		made, _ = b.pages.LoadOrStore(from, b.render(from))
	}
	return made.(page)
}

func (b *blockPages) render(from blockOrigin) page {
	return render(http.StatusForbidden, pageData{
		Label:   "403 · Blocked",
		Title:   "This link has been blocked",
		Warning: true,
		Text: []string{
			"It may lead to a site that steals personal details or installs harmful software, so you have not been sent there.",
			"Be careful with the message it came in. If you used the link earlier and entered a password, change that password.",
		},
		Notes: []note{from.credit(), b.appeal()},
	})
}

func (o blockOrigin) credit() note {
	// Google's terms ask that its verdicts be hedged, and credited with a link.
	const (
		hedge    = " suspects that the site is unsafe. It can be wrong: it misses some harmful sites and flags some safe ones."
		advisory = "Advisory provided by Google"
	)
	switch {
	case o.source == link.SourceSafeBrowsing:
		return note{"Google Safe Browsing" + hedge, advisory, "https://developers.google.com/safe-browsing/v4/advisory"}
	case o.source == link.SourceWebRisk:
		return note{"Google Web Risk" + hedge, advisory, "https://cloud.google.com/web-risk/docs/advisory"}
	case o.list != "":
		return note{Text: "Its destination is on the block list “" + o.list + "”."}
	case o.source == link.SourceList:
		return note{Text: "Its destination is on a block list."}
	default:
		return note{Text: "It was blocked by the administrator of this service."}
	}
}

func (b *blockPages) appeal() note {
	const lead = "If this is a mistake, appeal by sending the short link to"
	switch {
	case b.contact == "":
		return note{Text: lead + " the administrator of this service."}
	case strings.Contains(b.contact, "://"):
		return note{lead, b.contact, b.contact}
	default:
		address := strings.TrimPrefix(b.contact, "mailto:")
		return note{lead, address, "mailto:" + address}
	}
}
