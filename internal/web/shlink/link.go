package shlink

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

// atom is the one form of a time that all of Shlink's clients read.
const atom = "2006-01-02T15:04:05-07:00"

// defaultDomain is Shlink's name for the default domain in a filter.
const defaultDomain = "DEFAULT"

type shortURL struct {
	ShortCode     string        `json:"shortCode"`
	ShortURL      string        `json:"shortUrl"`
	LongURL       string        `json:"longUrl"`
	DateCreated   *string       `json:"dateCreated"`
	VisitsSummary visitsSummary `json:"visitsSummary"`
	Tags          []string      `json:"tags"`
	Meta          limits        `json:"meta"`
	Domain        *string       `json:"domain"`
	Title         *string       `json:"title"`
	// Crawlable is always true, since robots.txt allows every short URL.
	Crawlable        bool `json:"crawlable"`
	ForwardQuery     bool `json:"forwardQuery"`
	HasRedirectRules bool `json:"hasRedirectRules"`
}

type limits struct {
	ValidSince *string `json:"validSince"`
	ValidUntil *string `json:"validUntil"`
	MaxVisits  *int    `json:"maxVisits"`
}

func showTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(atom))
}

func showLink(l *link.Link) shortURL {
	return shortURL{
		ShortCode: l.Code, ShortURL: l.ShortURL, LongURL: l.URL, DateCreated: showTime(l.CreatedAt), Tags: l.Tags,
		Meta:   limits{showTime(l.StartsAt), showTime(l.ExpiresAt), ptr.OrNil(l.MaxClicks)},
		Domain: ptr.OrNil(l.ID.Host()), Title: ptr.OrNil(l.Title), Crawlable: true, ForwardQuery: l.ForwardQuery, HasRedirectRules: len(l.Rules) > 0,
	}
}

// showCounted adds each link's visits. They stay zero for a caller without the statistics scope.
func (a *api) showCounted(r *request, links ...*link.Link) (shown []shortURL, err error) {
	shown = sliceutil.Map(links, showLink)
	var counts []stats.Count
	if r.caller.Has(auth.ReadStats) {
		counts, err = a.Analytics.CountLinks(r.ctx, r.caller, links)
	}
	for i, count := range counts {
		shown[i].VisitsSummary = summaryOf(count)
	}
	return shown, err
}

// showWritten answers a write. It cannot fail, since a client would repeat what has been done.
func (a *api) showWritten(r *request, l *link.Link) shortURL {
	shown, _ := a.showCounted(r, l)
	return shown[0]
}

// host returns the domain that a parameter names, with Shlink's name for the default one replaced.
func (a *api) host(name string) string {
	if name == defaultDomain {
		return a.Base.Host
	}
	return name
}

// asLinkProblem gives Shlink's type to the error of a link that does not exist.
func (r *request) asLinkProblem(err error, domain string) error {
	if !isNotFound(err) {
		return err
	}
	return newProblem(http.StatusNotFound, "short-url-not-found", "%s", err).with("shortCode", r.name).with("domain", domain)
}

// readLink returns the link in the path, to a caller who may read links and has the scope.
func (a *api) readLink(r *request, scope auth.Scope) (*link.Link, error) {
	domain := r.query.text("domain")
	if err := cmp.Or(r.caller.Require(scope), r.query.err()); err != nil {
		return nil, err
	}
	l, err := a.Links.GetByCode(r.ctx, r.caller, a.host(domain), r.name)
	return l, r.asLinkProblem(err, domain)
}

// locateLink returns the id of the link in the path, to a caller who has the scope.
func (a *api) locateLink(r *request, scope auth.Scope) (link.ID, error) {
	domain := r.query.text("domain")
	if err := r.query.err(); err != nil {
		return "", err
	}
	found, err := a.Links.Locate(r.ctx, r.caller, scope, a.host(domain), r.name)
	return found.ID, r.asLinkProblem(err, domain)
}

func (a *api) getLink(r *request) (any, error) {
	l, err := a.readLink(r, auth.ReadLinks)
	if err != nil {
		return nil, err
	}
	shown, err := a.showCounted(r, l)
	return shown[0], err
}

func (a *api) deleteLink(r *request) (any, error) {
	id, err := a.locateLink(r, auth.ChangeLinks)
	if err != nil {
		return nil, err
	}
	return nil, r.asLinkProblem(a.Links.Delete(r.ctx, r.caller, id, nil), id.Host())
}

var sortKeys = map[string]search.SortKey{
	"dateCreated": search.Created, "shortCode": search.Code, "longUrl": search.URL, "title": search.Title, "visits": search.Clicks, "nonBotVisits": search.Clicks,
}

// order reads a value like "title-DESC". The first field is the usual one.
func (in *input) order(usualAscending bool, fields ...string) (field string, ascending bool) {
	value := in.text("orderBy")
	if value == "" {
		return fields[0], usualAscending
	}
	field, direction, _ := strings.Cut(value, "-")
	if !slices.Contains(fields, field) || !slices.Contains([]string{"", "ASC", "DESC"}, direction) {
		in.refuse("orderBy", "orderBy must be one of %s, followed by -ASC or -DESC.", strings.Join(fields, ", "))
	}
	return field, direction != "DESC"
}

func (a *api) listLinks(r *request) (any, error) {
	in := r.query
	p := in.page(10, search.MaxNumberedPage)
	field, ascending := in.order(false, "dateCreated", "shortCode", "longUrl", "title", "visits", "nonBotVisits")
	q := search.NumberedQuery{
		Filter:    search.Filter{Search: in.text("searchTerm"), Domain: a.host(in.text("domain"))},
		NotUsedUp: in.flag("excludeMaxVisitsReached", false), NotExpired: in.flag("excludePastValidUntil", false),
		By: sortKeys[field], Ascending: ascending, Skip: p.skip(), Size: p.size,
	}
	q.Filter.CreatedAfter, q.Filter.CreatedBefore = in.period()
	if q.Filter.AnyTags = in.texts("tags"); in.choice("tagsMode", "any", "all") == "all" {
		q.Filter.Tags, q.Filter.AnyTags = q.Filter.AnyTags, nil
	}
	if q.NotAnyTag = in.texts("excludeTags"); in.choice("excludeTagsMode", "any", "all") == "all" {
		q.NotAllTags, q.NotAnyTag = q.NotAnyTag, nil
	}
	if in.text("apiKeyName") != "" {
		in.refuse("apiKeyName", "Hopline cannot list links by the key that made them. Leave out apiKeyName.")
	}
	if err := in.err(); err != nil {
		return nil, err
	}
	links, total, err := a.Links.Numbered(r.ctx, r.caller, q)
	if err != nil {
		return nil, err
	}
	shown, err := a.showCounted(r, links...)
	answer, tooLong := paginated("shortUrls", p, shown, total)
	return answer, errors.Join(err, tooLong)
}
