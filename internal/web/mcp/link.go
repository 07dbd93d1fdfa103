package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/service"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
)

// Lists are short, since all of an answer goes into a model's context.
const usualList, longestList = 10, 50

type (
	status string
	order  string
)

var (
	statuses = sliceutil.Map([]link.Status{link.Active, link.Scheduled, link.Expired, link.UsedUp, link.Disabled, link.Blocked, link.DomainRemoved}, lower)
	orders   = sliceutil.Map([]search.Order{search.Newest, search.Oldest, search.MostClicked}, lower)
)

func lower[T ~string](value T) string { return strings.ToLower(string(value)) }

// shownLink leaves out what is not set.
type shownLink struct {
	ShortURL          string    `json:"short_url"`
	Code              string    `json:"code"`
	URL               string    `json:"url"                          jsonschema:"The destination."`
	Title             string    `json:"title,omitempty"`
	Tags              []string  `json:"tags,omitempty"`
	Status            status    `json:"status"                       jsonschema:"Only an active link leads to its destination."`
	Clicks            *int64    `json:"clicks,omitempty"             jsonschema:"Clicks by people over all time. Absent if the key may not read statistics, and after a write."`
	ImportedClicks    int64     `json:"imported_clicks,omitempty"    jsonschema:"Further clicks from another shortener, which no report includes."`
	CreatedAt         time.Time `json:"created_at"`
	StartsAt          time.Time `json:"starts_at,omitzero"`
	ExpiresAt         time.Time `json:"expires_at,omitzero"`
	MaxClicks         int       `json:"max_clicks,omitempty"`
	SpentClicks       int       `json:"spent_clicks,omitempty"       jsonschema:"How much of max_clicks is used."`
	HasPassword       bool      `json:"has_password,omitempty"`
	Broken            bool      `json:"broken,omitempty"             jsonschema:"The destination was found dead."`
	OtherDestinations []string  `json:"other_destinations,omitempty" jsonschema:"Where rules, an A/B split, deep links or a fallback send some visitors. Changing url leaves these as they are. A list omits them."`
}

func (e *endpoint) show(l *link.Link) shownLink {
	return shownLink{
		ShortURL: l.ShortURL, Code: l.Code, URL: l.URL, Title: l.Title, Tags: l.Tags, Status: status(lower(l.Status(e.Now()))),
		CreatedAt: l.CreatedAt.UTC().Truncate(time.Second), StartsAt: l.StartsAt.UTC(), ExpiresAt: l.ExpiresAt.UTC(),
		MaxClicks: l.MaxClicks, SpentClicks: l.Spent, HasPassword: l.Protected(), Broken: l.Broken,
	}
}

func otherDestinations(l *link.Link) []string {
	return slices.DeleteFunc(l.URLs(), func(url string) bool { return url == l.URL })
}

// showCounted adds the links' clicks, for a caller who may see them.
func (e *endpoint) showCounted(ctx context.Context, caller auth.Caller, links ...*link.Link) ([]shownLink, error) {
	shown, ids := make([]shownLink, len(links)), make([]link.ID, len(links))
	for i, l := range links {
		shown[i], ids[i] = e.show(l), l.ID
	}
	if len(links) == 0 || !caller.Has(auth.ReadStats) {
		return shown, nil
	}
	totals, err := e.Analytics.Totals(ctx, caller, ids)
	for i, l := range links {
		shown[i].Clicks, shown[i].ImportedClicks = new(totals[l.ID].Clicks), l.ImportedClicks
	}
	return shown, err
}

// namedLink is the argument of a tool for one link.
type namedLink struct {
	Link string `json:"link" jsonschema:"The link's short URL, or its code if it is on the default domain."`
}

// locate finds the link for a caller who has the scope.
func (e *endpoint) locate(ctx context.Context, caller auth.Caller, scope auth.Scope, name string) (service.Located, error) {
	return e.Links.LocatePasted(ctx, caller, scope, "", name)
}

func (e *endpoint) getLink(ctx context.Context, caller auth.Caller, in namedLink) (shownLink, error) {
	located, err := e.locate(ctx, caller, auth.ReadLinks, in.Link)
	if err != nil {
		return shownLink{}, err
	}
	found, err := e.Links.Get(ctx, caller, located.ID)
	if err != nil {
		return shownLink{}, err
	}
	shown, err := e.showCounted(ctx, caller, found)
	shown[0].OtherDestinations = otherDestinations(found)
	return shown[0], err
}

type findInput struct {
	Search string `json:"search,omitempty" jsonschema:"Words that each begin a word of the code, title, tags or destination."`
	Tag    string `json:"tag,omitempty"    jsonschema:"Only links with exactly this tag."`
	Domain string `json:"domain,omitempty" jsonschema:"Only links whose short URL is on this host."`
	Status status `json:"status,omitempty"`
	Broken *bool  `json:"broken,omitempty" jsonschema:"Whether the destination was found dead."`
	Order  order  `json:"order,omitempty"`
	Limit  int    `json:"limit,omitempty"  jsonschema:"How many links: 10 by default, and at most 50."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before, with the other arguments as they were."`
}

type foundLinks struct {
	Links      []shownLink `json:"links"`
	NextCursor string      `json:"next_cursor,omitempty" jsonschema:"Absent on the last page."`
}

func (e *endpoint) findLinks(ctx context.Context, caller auth.Caller, in findInput) (out foundLinks, err error) {
	if err := checkLength("limit", in.Limit); err != nil {
		return out, err
	}
	page, err := e.Links.List(ctx, caller, search.Query{
		First: cmp.Or(in.Limit, usualList), After: in.Cursor, Order: search.Order(strings.ToUpper(string(in.Order))),
		Filter: search.Filter{Search: in.Search, Tag: in.Tag, Domain: in.Domain, Status: link.Status(strings.ToUpper(string(in.Status))), Broken: in.Broken},
	})
	if err != nil {
		return out, err
	}
	if page.More {
		out.NextCursor = page.Cursors[len(page.Cursors)-1]
	}
	out.Links, err = e.showCounted(ctx, caller, page.Items...)
	return out, err
}

// checkLength refuses a list that is too long. Zero stands for an absent argument.
func checkLength(argument string, length int) error {
	if length < 0 || length > longestList {
		return fault.New(fault.Invalid, "Ask for 1 to %d, not %d.", longestList, length).On(argument)
	}
	return nil
}
