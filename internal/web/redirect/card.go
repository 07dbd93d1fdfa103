package redirect

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"hopline/internal/link"
)

// previewCrawlers are substrings of the user agents that fetch a link to show it in a message or a
// post. Search engines are left out: they must see what a person sees.
var previewCrawlers = []string{
	"facebookexternalhit", "facebot", "twitterbot", "linkedinbot", "slackbot", "discordbot", "telegrambot",
	"whatsapp", "skypeuripreview", "microsoftpreview", "pinterest", "redditbot", "mastodon", "pleroma", "misskey",
	"cardyb", "embedly", "iframely", "vkshare", "kakaotalk-scrap", "line-poker", "snap url preview", "viber",
	"mattermost", "synapse", "zulip",
}

// socialCard is a card as the template reads it.
type socialCard struct {
	link.Card
	URL string
}

// wantsCard reports whether the link has a card, and the request is a preview crawler's.
func (h *Handler) wantsCard(v visit, target *link.Target) bool {
	if target.Card() == (link.Card{}) || !isRead(v.r) {
		return false
	}
	agent := header(v.r, "User-Agent")
	lower := strings.ToLower(agent)
	// The browsers inside some of these apps carry the same names.
	return slices.ContainsFunc(previewCrawlers, func(mark string) bool { return strings.Contains(lower, mark) }) &&
		h.opts.Agents.Parse(agent).Bot
}

// serveCard shows only what the owner wrote for the card. The link's title is never used, since it
// may have been fetched from a secret destination.
func (h *Handler) serveCard(v visit, target *link.Target) {
	if isClick(v.r) && !target.Protected() {
		h.recordBot(v, target)
	}
	card := socialCard{Card: target.Card(), URL: h.opts.ShortURL(v.site.Host, v.code)}
	data := pageData{
		Label: "Shared link", Title: cmp.Or(card.Title, card.URL), Card: &card,
		Button: "Continue", Action: v.continueAction(), // For a person mistaken for a crawler.
	}
	if card.Description != "" {
		data.Text = []string{card.Description}
	}
	render(http.StatusOK, data).serve(v.w, v.r)
}
