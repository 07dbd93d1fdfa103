package shlink

import (
	"cmp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/visitor"
)

// maxGlimpse is the largest page that is given of a list which is too long to page through. Shlink's web client
// asks for the latest visit of all time, and would otherwise fetch many large pages before it met the limit.
const maxGlimpse = 100

type visitsSummary struct {
	Total   int64 `json:"total"`
	NonBots int64 `json:"nonBots"`
	Bots    int64 `json:"bots"`
}

func summaryOf(c stats.Count) visitsSummary {
	return visitsSummary{c.People + c.Bots, c.People, c.Bots}
}

// A visit has Shlink's fields, of which those that Hopline does not keep stay empty.
type visit struct {
	Referer      string   `json:"referer"`
	Date         *string  `json:"date"`
	UserAgent    string   `json:"userAgent"`
	Location     location `json:"visitLocation"`
	PotentialBot bool     `json:"potentialBot"`
	VisitedURL   *string  `json:"visitedUrl"`
	RedirectURL  *string  `json:"redirectUrl"`
}

type location struct {
	CountryCode string `json:"countryCode"`
	CountryName string `json:"countryName"`
	RegionName  string `json:"regionName"`
	CityName    string `json:"cityName"`
	Timezone    string `json:"timezone"`
	IsEmpty     bool   `json:"isEmpty"`
}

var countryNames = display.English.Regions()

func showVisit(c stats.Listed) visit {
	country := c.Traits[click.Country]
	v := visit{
		Date: showTime(c.At), PotentialBot: c.Bot, VisitedURL: ptr.OrNil(c.ShortURL),
		Location: location{CountryCode: country, CityName: strings.TrimSuffix(c.Traits[click.City], ", "+country), IsEmpty: country == ""},
	}
	if region, err := language.ParseRegion(country); err == nil {
		v.Location.CountryName = countryNames.Name(region)
	}
	if host := c.Traits[click.Referrer]; host != "" && host != visitor.Direct {
		v.Referer = "https://" + host + "/" // Only the host is kept, and clients expect a URL.
	}
	return v
}

func (a *api) countVisits(r *request) (any, error) {
	count, err := a.Analytics.CountWorkspace(r.ctx, r.caller)
	return object{"visits": object{"nonOrphanVisits": summaryOf(count), "orphanVisits": visitsSummary{}}}, err
}

func (a *api) linkVisits(r *request) (any, error) {
	id, err := a.locateLink(r, auth.ReadStats)
	if err != nil {
		return nil, err
	}
	return a.listVisits(r, stats.NumberedQuery{Link: &id})
}

func (a *api) tagVisits(r *request) (any, error) {
	if err := a.requireTag(r, auth.ReadStats, r.name); err != nil {
		return nil, err
	}
	return a.listVisits(r, stats.NumberedQuery{Tag: r.name})
}

func (a *api) domainVisits(r *request) (any, error) {
	d, err := a.findDomain(r, auth.ReadStats, r.name)
	if err != nil {
		return nil, err
	}
	return a.listVisits(r, stats.NumberedQuery{Filter: stats.Filter{Domain: d.Host}})
}

func (a *api) workspaceVisits(r *request) (any, error) { return a.listVisits(r, stats.NumberedQuery{}) }

func (a *api) listVisits(r *request, q stats.NumberedQuery) (any, error) {
	in := r.query
	p := in.page(everything, stats.MaxNumberedPage)
	q.From, q.To = in.period()
	q.NoBots, q.Skip, q.Size = in.flag("excludeBots", false), p.skip(), p.size
	q.Filter.Domain = cmp.Or(q.Filter.Domain, a.host(in.text("domain")))
	if err := in.err(); err != nil {
		return nil, err
	}
	clicks, total, err := a.Analytics.Numbered(r.ctx, r.caller, q)
	if err != nil {
		return nil, err
	}
	if total > stats.MaxNumbered && p.size > maxGlimpse {
		return nil, link.BadRequest("startDate", "The period has more than %d visits. Choose a shorter one, or use Hopline's dashboard.", stats.MaxNumbered)
	}
	return paginated("visits", p, sliceutil.Map(clicks, showVisit), total)
}

// orphanVisits is always empty, because Hopline keeps no single visits to paths without a link.
func (*api) orphanVisits(r *request) (any, error) {
	p := r.query.page(everything, stats.MaxNumberedPage)
	if err := cmp.Or(r.caller.Require(auth.ReadStats), r.query.err()); err != nil {
		return nil, err
	}
	return paginated("visits", p, []visit{}, 0)
}

func (*api) deleteOrphanVisits(r *request) (any, error) {
	return object{"deletedVisits": 0}, r.caller.Require(auth.ChangeLinks)
}
