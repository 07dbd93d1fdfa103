package shlink_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
)

func TestVisitsAreListedLatestFirst(t *testing.T) {
	a := newAPI(t)
	a.create("a", `"tags": ["x/y"]`)
	a.create("b", `"domain": "brand.example"`)
	after := func(seconds float64) int64 { return start.UnixMilli() + int64(seconds*1000) }
	a.click(
		click.Click{Link: link.Key("", "a"), At: after(2.5), Traits: click.Traits{click.Country: "GB", click.City: "London, GB", click.Referrer: "news.example"}},
		click.Click{Link: link.Key("", "a"), At: after(1), Bot: true, Traits: click.Traits{click.Referrer: "(direct)"}},
		click.Click{Link: link.Key("brand.example", "b"), At: after(3)},
	)

	a.as("stats:read").send("GET /short-urls/a/visits?excludeBots=true").has("visits.data", `[{"referer": "https://news.example/", "date": "2030-01-31T12:00:02+00:00",
		"userAgent": "", "potentialBot": false, "visitedUrl": "https://go.example/shorts/a", "redirectUrl": null,
		"visitLocation": {"countryCode": "GB", "countryName": "United Kingdom", "regionName": "", "cityName": "London", "timezone": "", "isEmpty": false}}]`)
	for path, want := range map[string]string{
		"/visits/non-orphan":                              `["", "https://news.example/", ""]`,
		"/visits/non-orphan?page=2&itemsPerPage=1":        `["https://news.example/"]`,
		"/visits/non-orphan?domain=brand.example":         `[""]`,
		"/visits/non-orphan?endDate=2030-01-31T12:00:02Z": `["https://news.example/", ""]`,
		"/tags/x/y/visits?startDate=2030-01-31T12:00:02Z": `["https://news.example/"]`,
		"/domains/DEFAULT/visits":                         `["https://news.example/", ""]`,
		"/domains/brand.example/visits":                   `[""]`,
		"/visits/orphan":                                  `[]`,
	} {
		assert.JSONEq(t, want, a.as("stats:read").send("GET "+path).at("visits.data.referer"), path)
		a.as("links:read").send("GET "+path).fails(http.StatusForbidden, "forbidden", "stats:read")
	}
	a.send("GET /visits").has("visits", `{"nonOrphanVisits": {"total": 3, "nonBots": 2, "bots": 1}, "orphanVisits": {"total": 0, "nonBots": 0, "bots": 0}}`)
	a.as("stranger").send("GET /short-urls/a/visits").fails(http.StatusNotFound, "short-url-not-found", "no link")
	a.as("stranger").send("GET /tags/x/y/visits").fails(http.StatusNotFound, "tag-not-found", "x/y")
	a.as("stranger").send("GET /domains/brand.example/visits").fails(http.StatusNotFound, "domain-not-found", "")
	a.as("stranger").send("GET /domains/DEFAULT/visits").has("visits.data", `[]`)

	a.send("DELETE /short-urls/a").done()
	a.send("GET /visits/non-orphan").has("visits.data.visitedUrl", `["https://brand.example/b", null, null]`)
}

func TestLargePagesOfVisitsComeInParallelUpToTheLimit(t *testing.T) {
	a := newAPI(t)
	a.create("a")
	first, clicks := start.Add(-1000*time.Hour), make([]click.Click, 10_000)
	for batch := range stats.MaxNumbered/len(clicks) + 1 {
		for i := range clicks {
			clicks[i] = click.Click{Link: link.Key("", "a"), At: first.Add(time.Duration(batch*len(clicks)+i) * time.Second).UnixMilli()}
		}
		a.click(clicks...)
	}
	second := func(n int) string {
		return first.Add(time.Duration(n) * time.Second).Format("2006-01-02T15:04:05-07:00")
	}

	const size, within = 5000, 20_000
	pages := make([]answer, within/size)
	linktest.Simultaneously(len(pages), func(i int) {
		pages[i] = a.send(fmt.Sprintf("GET /short-urls/a/visits?itemsPerPage=%d&page=%d&endDate=%s", size, i+1, second(within-1)))
	})
	for i, page := range pages {
		page.has("visits.pagination", fmt.Sprintf(`{"currentPage": %d, "pagesCount": 4, "itemsPerPage": 5000, "itemsInCurrentPage": 5000, "totalItems": 20000}`, i+1))
		assert.Regexp(t, fmt.Sprintf(`^\["%.19s.*"%.19s[^,]*$`, second(within-1-i*size), second(within-(i+1)*size)), page.at("visits.data.date"))
	}

	a.send("GET /visits/non-orphan?itemsPerPage=1").has("visits.data.date", `["`+second(259_999)+`"]`)
	a.send("GET /visits/non-orphan?itemsPerPage=5000").invalid("startDate", "more than 250000 visits")
	a.send("GET /visits/non-orphan?endDate="+second(within)).invalid("itemsPerPage", "does not fit")
	a.send("GET /visits/non-orphan?itemsPerPage=10001").invalid("itemsPerPage", "at most 10000")
	a.send("GET /visits/non-orphan?itemsPerPage=100&page=2501").invalid("page", "latest 250000")
}
