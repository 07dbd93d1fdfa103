package link_test

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
	"hopline/internal/link/routing"
)

const page = "https://example.com/"

var now = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

// fullSettings has every field that a create can give.
func fullSettings() link.Settings {
	return link.Settings{
		URL: page, Title: "t", Tags: []string{"b", "a"}, ExternalID: "x", Metadata: `{"a":1}`, Redirect: 301,
		StartsAt: now, ExpiresAt: now.Add(time.Hour), MaxClicks: 3, FallbackURL: page + "f", FallbackWhenBroken: true,
		Extras: link.Extras{Card: link.Card{Title: "c"}, Routes: routing.Routes{
			Rules:     []routing.Rule{{Countries: []string{"GB"}, From: now, URL: "https://r.example/"}},
			Variants:  []routing.Variant{{ID: "a", URL: "https://a.example/", Weight: 1}},
			DeepLinks: routing.DeepLinks{IOS: "app://x"}, UTM: routing.UTM{Source: "s"}, ForwardQuery: true,
		}},
	}
}

// Databases hold these digests in fingerprints and idempotency records, so the expected values must never be edited.

func TestTheDigestOfSettingsNeverChanges(t *testing.T) {
	full := fullSettings()
	full.PasswordHash = "h"
	for want, settings := range map[string]link.Settings{
		"e980d1a3a39305a3380144c59a4ed7e3": {URL: page},
		"5f8623c52b30d91491a1a8c582d1af60": full,
		"5aeb43561dd9611459534e3a4b74d5d0": {URL: page, Extras: link.Extras{Card: link.Card{Title: "c"}}},
	} {
		assert.Equal(t, want, hex.EncodeToString(settings.Digest()))
		settings.Disabled = true
		assert.Equal(t, want, hex.EncodeToString(settings.Digest()), "disabled")
	}
}

func TestTheDigestOfAnInputNeverChanges(t *testing.T) {
	plain := link.Settings{URL: page}
	for _, c := range []struct {
		want, password string
		input          link.Input
	}{
		{"32680c856f2742c8bd8cec840431b77f", "", link.Input{Settings: plain}},
		{"32680c856f2742c8bd8cec840431b77f", "", link.Input{Settings: plain, Blanks: link.Null("title", "startsAt", "maxClicks", "fallbackUrl", "rules")}},
		{"32680c856f2742c8bd8cec840431b77f", "", link.Input{Settings: plain, Blanks: link.Zero("title", "redirectType", "fallbackWhenBroken", "utm")}},
		{"51496ae29f075cd43ab9c240206e4b0f", "", link.Input{Settings: plain, Blanks: link.Null("expiresAt")}},
		{"a3c2357e74c5d130ced9edf4d1542ddd", "", link.Input{Settings: plain, Blanks: link.Zero("startsAt", "maxClicks", "fallbackUrl")}},
		{"1a0dd19493b6d8532e2952809aa6940a", "0", link.Input{
			Settings: fullSettings(), Alias: new("al"), Domain: new("d"), Prefix: new("p"), CodeStyle: "SECRET",
			ReuseExisting: true, ExpiresInDays: new(2), UTMTemplate: new("m"), FetchTitle: true, Password: new("pw"),
		}},
	} {
		ofCall := link.Digest(string(c.input.Digest(c.password)))
		assert.Equal(t, c.want, hex.EncodeToString(ofCall), "%+v", c.input)
	}
}
