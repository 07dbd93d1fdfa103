package main

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	android = "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36"
	// inAmerica is only ever named in a header.
	inAmerica = "8.8.8.8"
)

func TestRulesRouteInOrderAndExplainWithoutCounting(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(behindProxy, "--cdn-max-age=1h")
	const site = "https://example.com/"
	created := s.mustCreate(vars{"url": site, "alias": "offer", "redirectType": "MOVED_PERMANENTLY", "rules": []vars{
		{"until": time.Now().Add(-time.Hour), "url": site + "past"},
		{"parameters": []vars{{"name": "from", "value": "mail"}}, "url": site + "mail"},
		{"languages": []string{"pt"}, "from": time.Now().Add(-time.Hour), "url": site + "pt"},
		{"operatingSystems": []string{"iOS"}, "url": site + "ios"},
		{"devices": []string{"mobile"}, "url": site + "mobile"},
		{"countries": []string{"US"}, "url": site + "us"},
	}})

	explained := ask[struct{ URL, Reason string }](s.client,
		`query($id: ID!) { it: explainVisit(linkId: $id, visitor: {country: "US"}) { url reason } }`, vars{"id": created.ID})
	assert.Equal(t, site+"us", explained.URL)
	assert.Equal(t, "RULE", explained.Reason)

	visits := map[string]page{
		"":       s.get("/offer?from=blog"),
		"mail":   s.get("/offer?from=mail", "Accept-Language", "pt"),
		"pt":     s.get("/offer", "Accept-Language", "pt-BR,en;q=0.5", "User-Agent", iPhone),
		"ios":    s.get("/offer", "User-Agent", iPhone),
		"mobile": s.from(inAmerica).get("/offer", "User-Agent", android),
		"us":     s.from(inAmerica).get("/offer"),
	}
	for want, got := range visits {
		assert.Equal(t, site+want, got.header.Get("Location"))
		assert.Contains(t, got.header.Get("Cache-Control"), "no-store", want)
	}
	counted := s.awaitVisits("offer", len(visits))
	assert.Equal(t, len(visits), counted.Clicks+counted.BotClicks)

	refused := s.create(vars{"url": site, "rules": []vars{{"countries": []string{"US"}, "url": "javascript:alert(1)"}}})
	assert.Equal(t, "INVALID_URL input.rules.0.url", refused.problems())
}

func TestExplainingAVisitReadsThePastedAgentAndAddress(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	const site = "https://example.com/"
	created := s.mustCreate(vars{"url": site, "rules": []vars{
		{"operatingSystems": []string{"iOS"}, "url": site + "ios"},
		{"devices": []string{"mobile"}, "url": site + "mobile"},
		{"countries": []string{"US"}, "url": site + "us"},
	}})
	for want, visitor := range map[string]vars{
		"ios":    {"userAgent": iPhone},
		"mobile": {"userAgent": android, "address": inAmerica},
		"us":     {"userAgent": firefox, "address": inAmerica},
		"":       {"userAgent": android, "address": inAmerica, "device": "desktop", "country": "FR"},
	} {
		explained := ask[struct{ URL string }](s.client,
			`query($id: ID!, $visitor: VisitorInput) { it: explainVisit(linkId: $id, visitor: $visitor) { url } }`, vars{"id": created.ID, "visitor": visitor})
		assert.Equal(t, site+want, explained.URL)
	}
}

func TestASplitOf10000VisitorsIsWithin2PointsAndItsWinnerIsPromoted(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s, other := in.server(behindProxy), in.server(behindProxy, noWorker)
	const a, b, visitors, lanes = "https://example.com/a", "https://example.com/b", 10_000, 10
	created := s.mustCreate(vars{"url": "https://example.com/", "alias": "split", "variants": []vars{
		{"id": "a", "url": a, "weight": 70}, {"id": "b", "url": b, "weight": 30},
	}})
	address := func(i int) string { return fmt.Sprintf("198.18.%d.%d", i/250, i%250) }

	sent := make([]string, visitors)
	atOnce(lanes, func(first int) bool {
		for i := first; i < visitors; i += lanes {
			sent[i] = s.from(address(i)).get("/split").header.Get("Location")
		}
		return true
	})
	shares := map[string]int{}
	for _, location := range sent {
		shares[location]++
	}
	require.Equal(t, visitors, shares[a]+shares[b])
	assert.InDelta(t, 7000, shares[a], 200)

	s.awaitVisits("split", visitors)
	counted := ask[struct{ Stats struct{ Variants []slice } }](s.client, `{ it: link(code: "split") { stats { variants { name clicks } } } }`, nil)
	assert.Equal(t, []slice{{"a", shares[a]}, {"b", shares[b]}}, counted.Stats.Variants)

	for i := range 50 {
		assert.Equal(t, sent[i], other.from(address(i)).location("split"), "a visitor keeps the variant on another server")
	}

	s.must(fmt.Sprintf(`promoteVariant(id: %q, variantId: "b")`, created.ID))
	for i := range 20 {
		assert.Equal(t, b, s.from(address(i)).location("split"))
	}
}

func TestDeepLinksOpenTheAppAndOfferTheWeb(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	s.mustCreate(vars{"url": "https://example.com/item", "alias": "item", "deepLinks": vars{
		"ios": "shop://item/7", "android": "https://app.example.com/item/7", "fallback": "https://example.com/get-the-app",
	}})
	assert.Equal(t, "https://example.com/item", s.location("item"))
	assert.Equal(t, "https://app.example.com/item/7", s.location("item", "User-Agent", android))
	opener := s.get("/item", "User-Agent", iPhone)
	assertSafePage(t, opener, http.StatusOK)
	assert.Contains(t, opener.body, `href="shop://item/7"`)
	assert.Contains(t, opener.body, `href="https://example.com/get-the-app"`)

	for _, target := range []string{"javascript:alert(1)", " JavaScript:alert(1)", "data:text/html,hi", "file:///etc/hosts"} {
		assert.Equal(t, "INVALID_URL input.deepLinks.ios", s.create(vars{"url": "https://example.com/", "deepLinks": vars{"ios": target}}).problems(), target)
	}
	assert.Equal(t, "INVALID_URL input.url", s.create(vars{"url": "shop://item/7"}).problems())
}

func TestParametersAreAddedBeforeTheFragmentAndTheOwnersWin(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	s.must(`saveUtmTemplate(name: "newsletter", utm: {source: "news", medium: "mail"})`)
	s.mustCreate(vars{"url": "https://example.com/m?id=7#!a/1?b/2", "alias": "tagged", "utmTemplate": "newsletter", "utm": vars{"source": "s"}})
	assert.Equal(t, "https://example.com/m?id=7&utm_source=s&utm_medium=mail#!a/1?b/2", s.location("tagged?x=1"))

	forwarding := s.mustCreate(vars{"url": "https://example.com/?ref=owner", "alias": "on", "forwardQuery": true})
	assert.Equal(t, "https://example.com/?ref=owner&My%20Filter=1&flag", s.location("on?ref=blog&My%20Filter=1&qr=1&flag"))

	require.Empty(t, s.update(forwarding.ID, vars{"disabled": true, "fallbackUrl": "https://example.com/ended"}).UserErrors)
	assert.Equal(t, "https://example.com/ended", s.location("on"))
}

func TestAForwardedPathIsScreenedAndTheSettingAllowsAScheme(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--extra-schemes=spotify")
	s.mustCreate(vars{"url": "https://example.com/manual?v=2", "alias": "docs", "forwardPath": true})
	s.mustCreate(vars{"url": "spotify:album:1", "alias": "docs/song"})
	s.must(`addListEntry(list: BLOCK, entry: "https://example.com/manual/bad")`)

	assert.Equal(t, "https://example.com/manual/a%2Fb//c.?v=2", s.location("Docs/a%2Fb//c."))
	assert.Equal(t, "spotify:album:1", s.location("docs/SONG"))
	assert.Equal(t, http.StatusForbidden, s.get("/docs/bad").status)
}
