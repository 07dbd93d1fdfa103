package routing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link/routing"
)

const (
	home  = "https://example.com/home"
	other = "https://example.com/other"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

type (
	visitor = routing.Visitor
	rule    = routing.Rule
	names   = []string
)

func clean(t *testing.T, p routing.Routes) *routing.Routes {
	t.Helper()
	p, _, err := p.Clean()
	require.NoError(t, err)
	return &p
}

func decide(p *routing.Routes, v visitor) routing.Decision {
	return routing.Decide(p, " offer", home, v)
}

func TestARuleTakesOnlyThoseWhoMeetAllItsConditions(t *testing.T) {
	t.Parallel()
	speaking := func(headers ...string) (all []visitor) {
		for _, header := range headers {
			all = append(all, visitor{AcceptLanguage: header})
		}
		return all
	}
	for name, c := range map[string]struct {
		rule        rule
		takes, left []visitor
	}{
		"country": {rule{Countries: names{"uk", "FR"}}, []visitor{{Country: "GB"}, {Country: "fr"}}, []visitor{{Country: "US"}, {}}},
		"device and system": {
			rule{Devices: names{"Tablet"}, OperatingSystems: names{"ios"}},
			[]visitor{{Device: "tablet", OS: "iOS"}},
			[]visitor{{Device: "mobile", OS: "iOS"}, {Device: "tablet", OS: "Android"}},
		},
		"language": {
			rule{Languages: names{"fi", "pt_br"}},
			speaking("fi", "FI-fi,en", "en;q=0.5, pt-BR ; q=0.9", "*,fi;q=0.1", "en;q=x,fi"),
			speaking("", "fil", "pt", "pt-PT", "en,fi;q=0.9", "en,fi", "fi;q=0", ";;,="),
		},
		"parameters": {
			rule{Parameters: []routing.Parameter{{Name: "from", Value: "a b"}, {Name: "vip"}}},
			[]visitor{{Query: "vip&from=a+b"}, {Query: "from=x&fr%6fm=a%20b&vip=50%"}},
			[]visitor{{Query: "from=a+b"}, {Query: "from=A+B&vip"}, {}},
		},
		"window": {
			rule{From: noon, Until: noon.Add(time.Hour)},
			[]visitor{{Time: noon}, {Time: noon.Add(time.Hour - 1)}},
			[]visitor{{Time: noon.Add(-1)}, {Time: noon.Add(time.Hour)}},
		},
	} {
		c.rule.URL = other
		p := clean(t, routing.Routes{Rules: []rule{c.rule}})
		for _, v := range c.takes {
			assert.Equal(t, other, decide(p, v).URL, "%s: %+v", name, v)
		}
		for _, v := range c.left {
			assert.Equal(t, routing.Decision{URL: home, Reason: routing.ByDefault}, decide(p, v), "%s: %+v", name, v)
		}
	}
}

func TestRulesComeBeforeDeepLinksAndThoseBeforeVariants(t *testing.T) {
	t.Parallel()
	p := clean(t, routing.Routes{
		Rules: []rule{
			{Countries: names{"DE"}, Devices: names{"tablet"}, URL: home + "/tablet"},
			{Countries: names{"DE", "AT"}, From: noon, URL: home + "/de"},
		},
		DeepLinks: routing.DeepLinks{IOS: "shop://item/7", Android: home + "/android"},
		Variants:  []routing.Variant{{ID: "a", URL: home + "/a"}, {ID: "b", URL: home + "/b", Weight: 1}},
	})
	assert.Equal(t, home+"/tablet", decide(p, visitor{Country: "DE", Device: "tablet", Time: noon}).URL)
	second := decide(p, visitor{Country: "DE", OS: "iOS", Time: noon})
	assert.Equal(t, routing.Decision{URL: home + "/de", Reason: routing.ByRule, Rule: 1}, second)
	assert.Equal(t, "Rule 2 is the first that matches: the country is DE or AT, and the rule's period has begun.", second.Explain(p))

	assert.Equal(t, routing.Decision{URL: "shop://item/7", Fallback: home + "/b", Reason: routing.ByDeepLink}, decide(p, visitor{OS: "iOS"}))
	assert.Equal(t, routing.Decision{URL: home + "/android", Reason: routing.ByDeepLink}, decide(p, visitor{OS: "Android"}))
	assert.Equal(t, routing.Decision{URL: home + "/b", Reason: routing.ByVariant, Variant: "b"}, decide(p, visitor{OS: "macOS"}))
}

func TestTheDestinationsKeysBeatUTMFieldsAndThoseTheVisitors(t *testing.T) {
	t.Parallel()
	p := clean(t, routing.Routes{
		UTM:       routing.UTM{Source: " mail "}.Or(routing.UTM{Source: "template", Campaign: "a&b +é"}),
		DeepLinks: routing.DeepLinks{IOS: "shop://item", Fallback: other + "?utm_source=own#top"},
	})
	const campaign = "utm_campaign=a%26b%20%2B%C3%A9"
	v := visitor{Query: "utm_source=visitor&qr=1&x=%2f&qr=mine"}
	assert.Equal(t, home+"?utm_source=mail&"+campaign, decide(p, v).URL)

	p.ForwardQuery, v.OS = true, "iOS"
	d := decide(p, v)
	assert.Equal(t, "shop://item?utm_source=mail&"+campaign+"&x=%2f&qr=mine", d.URL)
	assert.Equal(t, other+"?utm_source=own&"+campaign+"&x=%2f&qr=mine#top", d.Fallback)
	assert.Equal(t, home, decide(&routing.Routes{ForwardQuery: true}, visitor{Query: routing.ScanMarker}).URL)
}

func TestOnlyTheWholeMarkerMakesAScan(t *testing.T) {
	t.Parallel()
	for query, scan := range map[string]bool{"qr=1": true, "a&qr=1&b": true, "": false, "qr=10": false, "aqr=1": false, "a=qr=1": false} {
		assert.Equal(t, scan, routing.IsScan(query), query)
	}
}
