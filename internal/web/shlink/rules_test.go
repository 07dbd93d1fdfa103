package shlink_test

import (
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/link/routing"
)

func withConditions(conditions string) string {
	return `{"redirectRules": [{"longUrl": "https://example.com/rule", "conditions": [` + conditions + `]}]}`
}

func TestShlinksConditionsBecomeRules(t *testing.T) {
	a := newAPI(t)
	a.create("a")
	const conditions = `{"type": "device", "matchKey": null, "matchValue": "tablet"}, {"type": "device", "matchKey": null, "matchValue": "mobile"},
		{"type": "geolocation-country-code", "matchKey": null, "matchValue": "GB"}, {"type": "language", "matchKey": null, "matchValue": "en-GB"},
		{"type": "query-param", "matchKey": "from", "matchValue": "a,b"}, {"type": "any-value-query-param", "matchKey": "test", "matchValue": null},
		{"type": "after-date", "matchKey": null, "matchValue": "2030-01-31T12:00:00+00:00"}, {"type": "before-date", "matchKey": null, "matchValue": "2030-01-31T13:00:00+00:00"}`
	a.send("POST /short-urls/a/redirect-rules", withConditions(conditions)).has("",
		`{"defaultLongUrl": "https://example.com/", "redirectRules": [{"priority": 1, "longUrl": "https://example.com/rule", "conditions": [`+conditions+`]}]}`)
	want := []routing.Rule{{
		Devices: []string{"tablet"}, OperatingSystems: []string{"Android", "iOS"}, Countries: []string{"GB"}, Languages: []string{"en-GB"},
		Parameters: []routing.Parameter{{Name: "from", Value: "a,b"}, {Name: "test"}}, From: start, Until: start.Add(time.Hour), URL: "https://example.com/rule",
	}}
	assert.Equal(t, want, a.stored("a").Rules)
	a.send("GET /short-urls/a").has("hasRedirectRules", "true")

	for conditions, cause := range map[string]string{
		`{"type": "ip-address", "matchValue": "192.0.2.1"}`:                                     `Rule 1: Hopline cannot express "ip-address 192.0.2.1"`,
		`{"type": "valueless-query-param", "matchKey": "a"}`:                                    "no condition",
		`{"type": "query-param", "matchKey": "a", "matchValue": ""}`:                            "needs a value",
		`{"type": "language", "matchValue": "en"}, {"type": "language", "matchValue": "fr"}`:    "one condition of that kind",
		`{"type": "language", "matchValue": "en"}, {"type": "before-date", "matchValue": null}`: "missing",
		`{"type": "device", "matchValue": "toaster"}`:                                           "toaster",
		`{"type": "device", "matchValue": "desktop, mobile"}`:                                   "List either",
		``: "no condition",
	} {
		a.send("POST /short-urls/a/redirect-rules", withConditions(conditions)).invalid("redirectRules", cause)
	}
	a.send("POST /short-urls/a/redirect-rules", `{}`).invalid("redirectRules", "missing")
	assert.Equal(t, want, a.stored("a").Rules)
	a.send("POST /short-urls/a/redirect-rules", `{"redirectRules": []}`).has("redirectRules", `[]`)
}

func TestSettingRulesKeepsWhatShlinkHasNoNameFor(t *testing.T) {
	a := newAPI(t)
	settings := link.Settings{URL: "https://example.com/"}
	settings.Routes = routing.Routes{
		Rules: []routing.Rule{
			{Countries: []string{"GB", "IE"}, Languages: []string{"en", "ga"}, OperatingSystems: []string{"Windows Phone", "KaiOS"}, URL: "https://example.com/1"},
			{Devices: []string{"mobile"}, Until: start.Add(1250 * time.Millisecond), URL: "https://example.com/2"},
			{Devices: []string{"tablet"}, URL: "https://example.com/3"},
			{Devices: []string{"desktop", "mobile", "tablet"}, URL: "https://example.com/4"},
			{Devices: []string{"tablet", "mobile"}, OperatingSystems: []string{"iOS", "Android"}, URL: "https://example.com/5"},
			{OperatingSystems: []string{"Android", "iOS"}, URL: "https://example.com/6"},
		},
		Variants:  []routing.Variant{{URL: "https://example.com/a", Weight: 1}, {URL: "https://example.com/b", Weight: 1}},
		DeepLinks: routing.DeepLinks{IOS: "shop://item"},
	}
	made, err := a.links.Create(t.Context(), owner, link.Input{Settings: settings, Alias: new("a"), Password: new("open sesame")}, "")
	require.NoError(t, err)
	want, shown := made.Link.Settings, a.send("GET /short-urls/a/redirect-rules").at("")

	// Every rule gets another address, so it is read from what was sent.
	a.send("POST /short-urls/a/redirect-rules", strings.ReplaceAll(shown, "example.com", "example.net")).at("")
	for i := range want.Rules {
		want.Rules[i].URL = strings.ReplaceAll(want.Rules[i].URL, "example.com", "example.net")
	}
	assert.Equal(t, want, a.stored("a").Settings)
}

func TestRulesHaveNoConditionThatTheseTestsLack(t *testing.T) {
	t.Parallel()
	assert.Equal(t, 8, reflect.TypeFor[routing.Rule]().NumField(), "a client would drop a new condition, unless package shlinkrule shows it and reads it back")
}

func TestAnEndlessListInAConditionIsRefused(t *testing.T) {
	a := newAPI(t)
	a.create("a")
	set := func(entries int) answer {
		return a.send("POST /short-urls/a/redirect-rules", `{"redirectRules": [{"longUrl": "https://example.com/1",
			"conditions": [{"type": "language", "matchValue": "`+strings.Repeat("en,", entries)+`de"}]}]}`)
	}
	set(100_000).invalid("redirectRules", "250")
	set(400_000).fails(http.StatusRequestEntityTooLarge, "invalid-data", "over 1 MB")
	assert.Empty(t, a.stored("a").Rules)
}
