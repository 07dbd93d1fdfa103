//go:build fixture

package main

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/assert"
)

const (
	retried = `mutation { it: createLink(input: {url: "https://example.com/retried"}, idempotencyKey: "once") { link { code } } }`

	everyLinkField = `id code codes domain shortUrl url title tags externalId metadata status disabled redirectType startsAt expiresAt
		maxClicks fallbackUrl fallbackWhenBroken broken blocks { source reason expiresAt } deepLinks { ios android fallback }
		rules { countries languages parameters { name value } until url } variants { id url weight } utm { source medium }
		forwardQuery hasPassword card { title description imageUrl } revision createdAt clickCount importedClicks firstClickedAt lastClickedAt`
	everyFigure = `clicks botClicks uniqueVisitors scans referrers { name clicks } devices { name clicks } browsers { name clicks }
		operatingSystems { name clicks } countries { name clicks } variants { name clicks }`
	bothDays = `from: "2080-03-04T00:00:00Z", to: "2080-03-06T00:00:00Z"`
)

// record keeps an exchange. Its answer must hold want, so that no mistake is kept as the truth.
func (w *writer) record(want string, e exchange) {
	w.in.t.Helper()
	e.Answer = w.answer(w.s, e)
	assert.Contains(w.in.t, string(e.Answer), want, e.About)
	assert.NotContains(w.in.t, string(e.Answer), `"errors"`, e.About)
	w.Exchanges = append(w.Exchanges, e)
}

// ask records a GraphQL operation, which is a format for the values.
func (w *writer) ask(about, key, want, operation string, values ...any) {
	w.in.t.Helper()
	body := plainJSON(w.in.t, vars{"query": strings.Join(strings.Fields(fmt.Sprintf(operation, values...)), " ")})
	w.record(want, exchange{About: about, Key: key, Method: http.MethodPost, Path: "/graphql", Body: string(body)})
}

func (w *writer) get(key, path, want string, headers ...string) {
	w.in.t.Helper()
	w.record(want, exchange{About: "GET " + path, Key: key, Method: http.MethodGet, Path: path, Headers: headers})
}

func (w *writer) askAPI() {
	w.ask("every link", "owner", `"codes":["renamed","edited"]`, `{ links(first: 30, orderBy: OLDEST) { totalCount nodes { %s } } }`, everyLinkField)
	w.ask("a list's cursor", "owner", `"permanent"`, `{ links(first: 2, orderBy: OLDEST, after: %q) { nodes { code } } }`, w.linksCursor)
	w.ask("search", "owner", `[{"code":"plain"}]`, `{ links(filter: {search: "catalogue"}) { nodes { code } } }`)
	w.ask("search among a batch", "owner", `item=42"}]`, `{ links(filter: {search: "harvest 42"}) { nodes { url } } }`)
	w.ask("filters", "owner", `[{"code":"expired"}]`, `{ tagged: links(filter: {tag: "spring"}) { nodes { code } }
		external: links(filter: {externalId: "order-1"}) { nodes { code } } expired: links(filter: {status: EXPIRED}) { nodes { code } } }`)
	w.ask("the most clicked", "owner", `[{"code":"busy"}`, `{ links(first: 3, orderBy: MOST_CLICKED) { nodes { code } } }`)
	w.ask("history", "owner", "/second", `{ linkHistory(linkId: %q) { nodes { revision kinds at actorName fields link { url } } } }`, w.links["edited"].ID)
	w.ask("tags and templates", "owner", "newsletter", `{ tags { nodes { name linkCount } } utmTemplates { name utm { source medium } } }`)
	w.ask("a bundle", "owner", `"busy"`, `{ bundle(id: %q) { name description public pageUrl links { nodes { code } } stats(%s) { clicks } } }`, w.bundle, bothDays)
	w.ask("domains", "owner", "VERIFIED", `{ domains { nodes { host status txtRecord { name value } rootUrl notFoundUrl assetLinks } } }`)
	w.ask("an import", "owner", `"skipped":1`, `{ import(id: %[1]q) { fileName status counts { created skipped } } importProblems(importId: %[1]q) { nodes { line outcome } } }`, w.imported)
	w.ask("a webhook", "owner", "DELIVERED", `{ webhook(id: %[1]q) { url events enabled } webhookDeliveries(webhookId: %[1]q) { nodes { event status payload attempts { statusCode } } } }`, w.webhook)

	w.ask("a busy link's figures", "owner", "news.example", `{ link(code: "busy") { stats(%s) { %s timeline(interval: HOUR) { start clicks } } } }`, bothDays, everyFigure)
	w.ask("its days in another zone", "owner", "timeline", `{ link(code: "busy") { stats(%s, timeZone: "Asia/Kathmandu") { timeline { start clicks uniqueVisitors } } } }`, bothDays)
	w.ask("its minutes", "owner", "timeline", `{ link(code: "busy") { stats(from: "2080-03-04T21:50:00Z", to: "2080-03-04T21:55:00Z") { timeline(interval: MINUTE) { clicks } } } }`)
	w.ask("its filtered figures", "owner", "news.example", `{ link(code: "busy") { stats(%s, filter: {referrer: "news.example"}) { %s } } }`, bothDays, everyFigure)
	w.ask("the workspace's figures", "owner", "news.example", `{ stats(%s) { clickedLinks %s } topLinks(first: 2, %[1]s) { entries { link { code } clicks } } }`, bothDays, everyFigure)
	w.ask("a feed's cursor", "owner", "café/menu", `{ clicks(after: %q) { nodes { at bot code externalId referrer device country source variant } pageInfo { hasNextPage } } }`, w.feedCursor)

	w.get("reader", "/api/v1/links/plain", "order-1")
	w.get("owner", "/api/v1/analytics/busy/referrers", "news.example")
	w.get("owner", "/api/v1/imports/"+w.imported+"/result", `"status":200`)

	w.ask("moderation", "admin", "Made up.", `{ reviewQueue { nodes { shortUrl reports } } abuseReports(linkId: %q) { nodes { category details url } }
		takedowns { nodes { host reason } } listEntries(list: BLOCK) { nodes { value note } } listSources { name entries } }`, w.links["reported"].ID)
	for input, want := range map[string]string{
		`url: "https://listed.example/"`: "URL_BLOCKED", `url: "https://refused.example/"`: "URL_BLOCKED", `url: "https://phish.example/new"`: "URL_BLOCKED",
		`url: "https://good.listed.example/"`:             `"userErrors":[]`,
		`url: "https://example.com/", alias: "deleted"`:   "ALIAS_TAKEN",
		`url: "https://example.com/", alias: "renamed"`:   "ALIAS_TAKEN",
		`url: "https://example.com/", codeStyle: COMPACT`: `"userErrors":[]`,
	} {
		w.ask("a new link", "owner", want, `mutation { createLink(input: {%s}) { userErrors { code } } }`, input)
	}
	w.ask("another workspace's prefix", "admin", "ALIAS_TAKEN", `mutation { createLink(input: {url: "https://example.com/", alias: "café/other"}) { userErrors { code } } }`)
	w.ask("a retry", "owner", w.styles["retried"], retried)
	w.ask("reuse", "owner", w.styles["RANDOM"], `mutation { createLink(input: {url: "https://example.com/RANDOM", reuseExisting: true}) { reused link { code } } }`)
}

func (w *writer) askAccounts() {
	w.ask("a key", "reader", `["READ_LINKS"]`, `{ viewer { workspace { id name } scopes admin } }`)
	w.get("revoked", "/api/v1/links", `"status":401`)
	w.get("reader", "/api/v1/analytics/busy/summary", `"status":403`)
	w.ask("the workspace", "owner", "editor@example.com", `{ members { nodes { email role joinedAt } } invitations { nodes { role expiresAt } }
		apiKeys { nodes { name hint scopes revokedAt } } auditLog { nodes { at action actorName details } } }`)
	w.ask("the installation", "admin", "PREMIUM", `{ allUsers { nodes { id email plan admin suspended } } allWorkspaces { nodes { id name } } }`)
	for _, email := range []string{"admin@localhost", "owner@example.com"} {
		w.ask("sign-in", "", email, `mutation { signIn(input: {email: %q, password: %q}) { session { user { id email } } } }`, email, testOnlyPassword)
	}
	w.ask("a wrong password", "", `"session":null`, `mutation { signIn(input: {email: "owner@example.com", password: "another"}) { session { user { id } } } }`)
	w.ask("a session", "", "editor@example.com", `mutation { refreshSession(refreshToken: %q) { session { user { email } } } }`, w.refreshToken)
	w.ask("an invitation", "", "Shop", `{ invitation(token: %q) { workspaceName role } }`, w.invitation)
}

// askRedirects comes last, since its visits count. It leaves busy alone, whose count is checked again.
func (w *writer) askRedirects() {
	leads := func(path, to string, headers ...string) {
		w.in.t.Helper()
		w.get("", path, fmt.Sprintf(`"location":%q`, to), headers...)
	}
	for _, code := range []string{"plain", "café/menu", "permanent", "mobile", "routed", "capped", "reported"} {
		leads((&url.URL{Path: "/" + code}).String(), w.links[code].URL)
	}
	for style, code := range w.styles {
		leads("/"+code, "https://example.com/"+style)
	}
	leads("/edited", "https://example.com/third")
	leads("/renamed", "https://example.com/third")
	leads("/imported", "https://example.com/imported")
	leads("/expired", "https://example.com/fallback")
	leads("/routed", "https://example.com/de", "Accept-Language", "de")
	leads("/routed?via=poster", "https://example.com/poster")
	leads("/mobile", "https://apps.example.com/ios", "User-Agent", iPhone)
	leads("/branded", "https://example.com/branded", "Host", brand)
	leads("/", "https://example.com/home", "Host", brand)
	leads("/plain", "https://example.com/lost", "Host", brand)
	w.get("", "/tracked?x=1", "utm_source=news")
	for i := range 4 {
		// A visitor keeps a variant.
		w.get("", "/split", `"status":302`, "X-Forwarded-For", fmt.Sprint("203.0.113.", i))
	}
	for code, status := range map[string]int{
		"scheduled": 404, "used-up": 410, "capped": 410, "disabled": 410, "deleted": 410, "taken-down": 403, "locked": 200,
	} {
		w.get("", "/"+code, fmt.Sprintf(`{"status":%d}`, status))
	}
	w.record("https://example.com/locked", exchange{
		About: "a link's password", Method: http.MethodPost, Path: "/locked?hopline-continue",
		Headers: []string{"Content-Type", "application/x-www-form-urlencoded"}, Body: "password=" + url.QueryEscape(testOnlyPassword),
	})
}
