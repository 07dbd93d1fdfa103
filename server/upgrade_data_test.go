//go:build fixture

package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func (w *writer) addPeople() {
	s := w.s
	s.signedIn(s.signIn("admin@localhost", w.adminPassword)).must(
		fmt.Sprintf(`changePassword(currentPassword: %q, newPassword: %q)`, w.adminPassword, testOnlyPassword))
	join := func(by *client, email, role string) member {
		return s.signedIn(ask[sessionPayload](s.as(""), signUp,
			vars{"input": vars{"email": email, "password": testOnlyPassword, "invitation": by.invite(role)}}))
	}
	owner := join(s.client, "owner@example.com", "VIEWER")
	s.must(fmt.Sprintf(`setUserPlan(userId: %q, plan: PREMIUM)`, owner.ID))
	shop := owner.in(ask[struct{ Workspace struct{ ID string } }](owner.client, `mutation { it: createWorkspace(name: "Shop") { workspace { id } } }`, nil).Workspace.ID)
	w.refreshToken = join(shop, "editor@example.com", "EDITOR").Refresh
	s.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: true)`, join(shop, "suspended@example.com", "VIEWER").ID))
	w.invitation = shop.invite("VIEWER")

	key := func(name string, scopes ...string) apiKey {
		made := shop.newKeyFrom(vars{"name": "test-only " + name, "scopes": scopes})
		w.Keys[name] = made.key
		return made
	}
	w.owner = key("owner", "CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS", "MANAGE").client
	key("reader", "READ_LINKS")
	shop.must(fmt.Sprintf(`revokeApiKey(id: %q)`, key("revoked", "READ_LINKS").ID))

	claim := w.owner.addDomain(brand)
	s.must(fmt.Sprintf(`markDomainVerified(id: %q)`, claim.ID))
	w.owner.must(fmt.Sprintf(`updateDomain(id: %q, input: {rootUrl: "https://example.com/home", notFoundUrl: "https://example.com/lost", assetLinks: "[]"})`, claim.ID))
	w.owner.addDomain("pending.example")
}

func (w *writer) link(alias string, input vars) shortLink {
	if input["url"] == nil {
		input["url"] = "https://example.com/" + alias
	}
	input["alias"] = alias
	w.links[alias] = w.owner.mustCreate(input)
	return w.links[alias]
}

func (w *writer) addLinks() {
	t, change := w.in.t, func(id string, input vars) { require.Empty(w.in.t, w.owner.update(id, input).UserErrors) }
	w.link("plain", vars{
		"url": "https://example.com/a%2Fb?x=1&y=%20#top", "title": "Spring catalogue", "tags": []string{"spring", "print, glossy"},
		"externalId": "order-1", "metadata": vars{"batch": 7, "nested": vars{"a": []any{true, nil}}},
	})
	w.link("café/menu", vars{"url": "https://example.com/menu", "title": "Café", "tags": []string{"spring"}})
	w.link("busy", vars{})
	w.link("permanent", vars{"redirectType": "PERMANENT_REDIRECT"})
	w.link("branded", vars{"domain": brand})
	w.link("scheduled", vars{"startsAt": releaseStart.AddDate(1, 0, 0)})
	w.link("expired", vars{"expiresAt": releaseStart.Add(time.Hour), "fallbackUrl": "https://example.com/fallback", "fallbackWhenBroken": true})
	w.link("used-up", vars{"maxClicks": 1})
	w.link("capped", vars{"maxClicks": 2})
	w.link("locked", vars{"password": testOnlyPassword})
	change(w.link("disabled", vars{}).ID, vars{"disabled": true})
	change(w.link("edited", vars{}).ID, vars{"url": "https://example.com/second", "alias": "renamed"})
	w.link("deleted", vars{})
	for _, style := range []string{"RANDOM", "COMPACT", "READABLE", "SECRET"} {
		w.styles[style] = w.owner.mustCreate(vars{"url": "https://example.com/" + style, "codeStyle": style}).Code
	}
	// So many at once share their words.
	batch := make([]string, 100)
	for i := range batch {
		batch[i] = fmt.Sprint("https://shop.example/harvest/sale?item=", i)
	}
	w.owner.createAll(batch)
	w.styles["retried"] = ask[payload](w.owner, retried, nil).Link.Code

	w.owner.mustRun("import", saved(t, "old.csv", "url,code,clicks,createdAt\nhttps://example.com/imported,imported,41,2024-04-03\nhttps://example.com/other,plain,,\n"))
	w.imported = w.owner.imports()[0].ID
	w.linksCursor = ask[struct{ PageInfo struct{ EndCursor string } }](w.owner, `{ it: links(first: 3, orderBy: OLDEST) { pageInfo { endCursor } } }`, nil).PageInfo.EndCursor
}

func (w *writer) addCampaigns() {
	w.owner.must(`saveUtmTemplate(name: "newsletter", utm: {source: "news", medium: "email"})`)
	w.link("tracked", vars{"utmTemplate": "newsletter", "forwardQuery": true, "card": vars{"title": "Sale", "description": "Today only", "imageUrl": "https://example.com/card.png"}})
	w.link("split", vars{"variants": []vars{{"url": "https://example.com/blue", "weight": 3}, {"url": "https://example.com/green"}}})
	w.link("mobile", vars{"deepLinks": vars{"ios": "https://apps.example.com/ios", "android": "https://apps.example.com/android"}})
	w.link("routed", vars{"rules": []vars{
		{"countries": []string{"NZ"}, "until": releaseStart.AddDate(1, 0, 0), "url": "https://example.com/nz"},
		{"languages": []string{"de"}, "url": "https://example.com/de"},
		{"parameters": []vars{{"name": "via", "value": "poster"}}, "url": "https://example.com/poster"},
	}})
	w.bundle = ask[struct{ Bundle struct{ ID string } }](w.owner,
		`mutation($ids: [ID!]) { it: createBundle(input: {name: "Spring", description: "All of it", public: true, linkIds: $ids}) { bundle { id } } }`,
		vars{"ids": []string{w.links["busy"].ID, w.links["plain"].ID}}).Bundle.ID
}

func (w *writer) addModeration() {
	s := w.s
	w.link("malware", vars{"url": "https://malware.example/setup.exe"})
	w.link("taken-down", vars{"url": "https://phish.example/"})
	w.link("reported", vars{})
	s.as("").must(`reportLink(input: {link: "https://go.example.com/reported", category: SPAM, details: "Made up."})`)
	s.must(`takeDown(subject: {host: "phish.example"}, reason: "Phishing")`)
	s.must(`addListEntry(list: BLOCK, entry: "refused.example", note: "By hand")`)
	s.must(`addListEntry(list: ALLOW, entry: "good.listed.example")`)
	testenv.Eventually(s.t, "the provider's block", func() bool { return len(w.owner.blocks(w.links["malware"].ID)) > 0 })
	w.owner.awaitListed("https://listed.example/")
}

// visit counts one click, by one of a few visitors.
func (w *writer) visit(code string, n int) {
	headers := []string{"X-Forwarded-For", fmt.Sprint([]string{"81.2.69.", "198.51.100.", "2001:db8::"}[n%3], 1+n%7)}
	switch n % 5 {
	case 1:
		headers = append(headers, "User-Agent", iPhone, "Referer", "https://news.example/today")
	case 2:
		headers = append(headers, "Referer", "https://blog.example/")
	}
	path := code
	switch n % 100 {
	case 98:
		path += "?qr"
	case 99:
		headers = append(headers, "User-Agent", "curl/8.5.0")
	}
	w.s.location(path, headers...)
	w.Clicks[code]++
}

// addClicks gives busy summaries of a closed day and an open one, then a chunk that is not summarised, then a tail.
func (w *writer) addClicks() {
	for _, code := range []string{"plain", "split", "used-up", "capped", "deleted"} {
		w.visit(code, 0)
	}
	w.awaitClicks(w.s)
	w.owner.must(fmt.Sprintf(`deleteLink(id: %q)`, w.links["deleted"].ID))
	delete(w.Clicks, "deleted")
	for _, visits := range []int{1000, 900, 400, 200, 10} {
		for i := range visits {
			w.visit("busy", i)
		}
		w.awaitClicks(w.s)
		if visits == 200 {
			w.feedCursor = ask[struct{ LatestCursor string }](w.owner, `{ it: clicks { latestCursor } }`, nil).LatestCursor
		}
		w.skip(80 * time.Minute)
	}
	testenv.Eventually(w.in.t, "the sweep of the expired link", func() bool {
		return len(ask[struct{ Nodes []any }](w.owner, `query($id: ID!) { it: linkHistory(linkId: $id) { nodes { revision } } }`, vars{"id": w.links["expired"].ID}).Nodes) > 1
	})
}

// addWebhook leaves an endpoint with a delivery in its log, and switches it off: nothing may be sent to a stored address.
func (w *writer) addWebhook() {
	made := ask[struct {
		Webhook struct{ ID string }
		Secret  string
	}](w.owner, `mutation($url: String!) { it: createWebhook(input: {url: $url, description: "test-only", events: [LINK_CREATED, LINK_DELETED]}) { webhook { id } secret } }`,
		vars{"url": standIn(w.in.t, func(http.ResponseWriter, *http.Request) {})})
	w.webhook, w.WebhookSecret = made.Webhook.ID, made.Secret
	w.owner.must(fmt.Sprintf(`testWebhook(id: %q)`, w.webhook))
	testenv.Eventually(w.in.t, "the delivery", func() bool {
		return len(ask[struct{ Nodes []any }](w.owner, `query($id: ID!) { it: webhookDeliveries(webhookId: $id, status: DELIVERED) { nodes { id } } }`, vars{"id": w.webhook}).Nodes) > 0
	})
	w.owner.must(fmt.Sprintf(`updateWebhook(id: %q, input: {url: "https://partner.invalid/hook", enabled: false})`, w.webhook))
}
