package routing_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

func TestACleanPlanIsCanonicalAndListsItsEndpoints(t *testing.T) {
	t.Parallel()
	given := routing.Routes{
		Rules: []rule{{
			Countries: names{" gb", "UK", "xk"}, OperatingSystems: names{"MACOS"}, Languages: names{"PT_br", "no", "iw"},
			From: noon.Add(time.Microsecond).In(time.FixedZone("", 3600)), URL: "rule.example",
		}},
		Variants:  []routing.Variant{{URL: "a.example", Weight: 1}, {URL: "a.example", Weight: 1}},
		DeepLinks: routing.DeepLinks{IOS: "shop://item", Android: "android.example", Fallback: "fallback.example"},
	}
	p, endpoints, err := given.Clean()
	require.NoError(t, err)
	assert.Equal(t, []rule{{
		Countries: names{"GB", "XK"}, OperatingSystems: names{"macOS"}, Languages: names{"pt-BR", "no", "iw"},
		From: noon, URL: "https://rule.example",
	}}, p.Rules)
	assert.NotEqual(t, p.Variants[0].ID, p.Variants[1].ID)
	assert.Empty(t, given.Variants[0].ID, "the input is left alone")
	assert.Equal(t, p, *clean(t, p))

	hosts := map[string]string{}
	for _, exit := range endpoints {
		hosts[exit.Field] = exit.Host
	}
	assert.Equal(t, map[string]string{
		"rules.0.url": "rule.example", "variants.0.url": "a.example", "variants.1.url": "a.example",
		"deepLinks.android": "android.example", "deepLinks.fallback": "fallback.example",
	}, hosts)

	stored, err := bson.Marshal(p)
	require.NoError(t, err)
	var read routing.Routes
	require.NoError(t, bson.Unmarshal(stored, &read))
	assert.Equal(t, p, read)
}

func TestAnEmptyPlanStaysEmpty(t *testing.T) {
	t.Parallel()
	assert.Zero(t, *clean(t, routing.Routes{Rules: []rule{}, Variants: []routing.Variant{}, UTM: routing.UTM{Term: " "}}))
}

func TestEveryMistakeIsRefusedOnItsField(t *testing.T) {
	t.Parallel()
	long := rule{From: noon, URL: home + strings.Repeat("x", 8000)}
	for want, p := range map[string]routing.Routes{
		"INVALID rules.0, INVALID_URL rules.1.url": {Rules: []rule{{URL: other}, {From: noon, URL: "javascript:x"}}},
		"INVALID rules.0.countries, INVALID rules.0.devices, INVALID rules.0.operatingSystems, INVALID rules.0.languages": {
			Rules: []rule{{Countries: names{"EU"}, Devices: names{"phone"}, OperatingSystems: names{""}, Languages: names{"english"}, URL: other}},
		},
		"INVALID rules.0.parameters.0.name, INVALID rules.0.until": {
			Rules: []rule{{Parameters: []routing.Parameter{{Value: "x"}}, From: noon, Until: noon, URL: other}},
		},
		"LIMIT_EXCEEDED rules":                             {Rules: make([]rule, 51)},
		"LIMIT_EXCEEDED rules.8.url":                       {Rules: slices.Repeat([]rule{long}, 12)},
		"LIMIT_EXCEEDED variants":                          {Variants: make([]routing.Variant, 11)},
		"INVALID variants":                                 *split(arm("a", 0), arm("b", 0)),
		"INVALID variants, INVALID variants.0.id":          *split(arm("(none)", 1)),
		"INVALID variants.1.weight, INVALID variants.1.id": *split(arm("a", 1), arm("A", -1)),
		"INVALID deepLinks.fallback":                       {DeepLinks: routing.DeepLinks{Fallback: other}},
		"INVALID_URL deepLinks.ios, INVALID_URL deepLinks.fallback": {
			DeepLinks: routing.DeepLinks{IOS: "javascript:alert(1)", Fallback: "shop://item"},
		},
		"INVALID utm.source, LIMIT_EXCEEDED utm.term": {UTM: routing.UTM{Source: "a\nb", Term: strings.Repeat("é", 256)}},
	} {
		_, _, err := p.Clean()
		var got []string
		for _, f := range fault.All(err) {
			got = append(got, string(f.Code)+" "+f.Field)
		}
		assert.Equal(t, want, strings.Join(got, ", "))
	}
}
