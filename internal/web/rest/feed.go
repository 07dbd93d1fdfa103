package rest

import (
	"fmt"
	"io"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/web/middleware"
)

const usualFeedPage = 100

type clickBody struct {
	Cursor     string    `json:"cursor"`
	At         time.Time `json:"at"`
	Bot        bool      `json:"bot"`
	Code       string    `json:"code"`
	ExternalID *string   `json:"external_id"`
	Metadata   link.JSON `json:"metadata"`
	labelsBody
}

// labelsBody has the dimensions of a click under the names of their filters.
type labelsBody struct {
	Referrer        string `json:"referrer"`
	Device          string `json:"device"`
	Browser         string `json:"browser"`
	OperatingSystem string `json:"os"`
	Country         string `json:"country"`
	City            string `json:"city"`
	Source          string `json:"source"`
	Variant         string `json:"variant"`
	Site            string `json:"site"`
	Channel         string `json:"channel"`
	Domain          string `json:"domain"`
	UTMSource       string `json:"utm_source"`
	UTMMedium       string `json:"utm_medium"`
	UTMCampaign     string `json:"utm_campaign"`
	UTMTerm         string `json:"utm_term"`
	UTMContent      string `json:"utm_content"`
}

type feedBody struct {
	*stats.FeedPage
	caller auth.Caller
}

func (f feedBody) writeTo(w io.Writer) {
	writeData(w, sliceutil.Map(f.Entries, func(e stats.Entry) clickBody {
		return clickBody{e.Cursor, e.At.UTC(), e.Bot, e.Code, ptr.OrNil(e.ExternalID), e.MetadataFor(f.caller), labelsBody(e.Labels)}
	}))
	_, _ = fmt.Fprintf(w, `,"next_cursor":%s,"has_more":%t,"latest_cursor":%s}`+"\n", middleware.JSON(f.EndCursor), f.HasNext, middleware.JSON(f.LatestCursor))
}

func (a *api) listClicks(r *request) (reply, error) {
	q := r.query
	feed := stats.FeedQuery{First: q.limit(usualFeedPage, stats.MaxFeedPage), After: q.text("cursor"), Tag: q.text("tag")}
	code, domain := q.text("code"), q.text("domain")
	if code == "" && domain != "" {
		q.refuse("domain", "`domain` says which domain `code` is on. Give both, or neither.")
	}
	if err := q.finish(); err != nil {
		return reply{}, err
	}
	if code != "" {
		found, err := a.Links.LocatePasted(r.Context(), r.caller, auth.ReadStats, domain, code)
		if err != nil {
			return reply{}, err
		}
		feed.Link = &found.ID
	}
	page, err := a.Analytics.Feed(r.Context(), r.caller, feed)
	return ok(feedBody{page, r.caller}), err
}
