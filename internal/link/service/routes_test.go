package service_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth/password"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/screening"
	"hopline/internal/link/service"
)

func inBritain(url string) []routing.Rule {
	return []routing.Rule{{Countries: []string{"GB"}, URL: url}}
}

func TestExtras(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("a visit gets all that was given", func(t *testing.T, f *linktest.Fixture) {
		l := f.MustCreate(link.Input{
			Settings: link.Settings{
				URL:       linktest.Page,
				MaxClicks: 5,
				Extras: link.Extras{
					Routes: routing.Routes{
						Variants:     twoVariants(),
						ForwardQuery: true,
						UTM:          routing.UTM{Source: " $url "},
						Rules:        []routing.Rule{{Countries: []string{"uk"}, Until: f.In(time.Hour), URL: "uk.example.com"}},
						DeepLinks:    routing.DeepLinks{IOS: "shop://item/7"},
					},
					Card: link.Card{Title: "<b>Sale</b>", ImageURL: "https://example.com/a.png"},
				},
			},
		})
		assert.Equal(t, []routing.Rule{{Countries: []string{"GB"}, Until: f.In(time.Hour), URL: "https://uk.example.com"}}, l.Rules)
		assert.Equal(t, "<b>Sale</b>", l.Card.Title)
		edited := f.MustUpdate(l.ID, link.Edit{Settings: link.Settings{Title: "Other"}})
		assert.Equal(t, "$url", edited.UTM.Source)
		assert.Equal(t, &l.Extras, f.Target(l.ID).Extras)
		spent, _, err := f.Visit(l.ID)
		require.NoError(t, err)
		assert.Equal(t, &l.Extras, spent.Extras)
	})

	s.Run("a link is plain again once all is cleared", func(t *testing.T, f *linktest.Fixture) {
		assert.NotContains(t, f.Raw(f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{Rules: []routing.Rule{}}}}}).ID), "campaign")
		l := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{Variants: twoVariants()}, Card: link.Card{Title: "Sale"}}}})
		assert.Len(t, f.MustUpdate(l.ID, link.Edit{Blanks: link.Null("card")}).Variants, 2)
		assert.Zero(t, f.MustUpdate(l.ID, link.Edit{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Variants: []routing.Variant{}}}}}).Extras)
		assert.NotContains(t, f.Raw(l.ID), "campaign")
	})

	s.Run("every address gets the checks of a destination", func(t *testing.T, f *linktest.Fixture) {
		for url, code := range map[string]string{
			"https://listed.example/": "URL_BLOCKED", "https://hop.example/s/loop": "INVALID_URL", "javascript:alert(1)": "INVALID_URL",
		} {
			for field, in := range map[string]link.Input{
				"rules.0.url":        {Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Rules: inBritain(url)}}}},
				"variants.2.url":     {Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Variants: append(twoVariants(), routing.Variant{URL: url, Weight: 1})}}}},
				"deepLinks.android":  {Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{DeepLinks: routing.DeepLinks{Android: url}}}}},
				"deepLinks.fallback": {Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{DeepLinks: routing.DeepLinks{IOS: "shop://a", Fallback: url}}}}},
				"card.imageUrl":      {Settings: link.Settings{Extras: link.Extras{Card: link.Card{ImageURL: url}}}},
			} {
				in.URL = linktest.Page
				_, err := f.Create(f.Ctx, f.Caller, in, "")
				linktest.Refused(t, err, code+" "+field)
			}
		}
		assert.Zero(t, f.Total())
	})

	s.Run("a takedown finds a rule's host, and freezes the rule", func(t *testing.T, f *linktest.Fixture) {
		l := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{Rules: inBritain("https://www.hidden.example/"), DeepLinks: routing.DeepLinks{IOS: "shop://a"}}}}})
		assert.Len(t, l.Destinations(), 2)
		n, err := f.Block(f.Ctx, screening.Selection{Host: "hidden.example"}, link.Block{Source: link.SourceAdmin})
		require.NoError(t, err)
		assert.Equal(t, 1, n)
		_, err = f.Update(f.Ctx, f.Caller, l.ID, link.Edit{Blanks: link.Null("rules")})
		linktest.Refused(t, err, "URL_BLOCKED rules")
		_, err = f.Update(f.Ctx, f.Caller, l.ID, link.Edit{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{DeepLinks: routing.DeepLinks{IOS: "shop://b"}}}}})
		linktest.Refused(t, err, "URL_BLOCKED deepLinks")
		assert.True(t, f.MustUpdate(l.ID, link.Edit{Settings: link.Settings{Disabled: true, Extras: link.Extras{Routes: routing.Routes{Rules: l.Rules}}}}).Disabled)
	})

	s.Run("a new rule has the link screened again", func(t *testing.T, f *linktest.Fixture) {
		l := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
		assert.Greater(t, f.MustUpdate(l.ID, link.Edit{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{Rules: inBritain("https://a.example/")}}}}).ScreenedAt, l.ScreenedAt)
	})

	s.Run("other rules are other input", func(t *testing.T, f *linktest.Fixture) {
		in := link.Input{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{Rules: inBritain("https://a.example/")}}}, ReuseExisting: true}
		first, err := f.Create(f.Ctx, f.Caller, in, "key")
		require.NoError(t, err)
		assert.Equal(t, first.Link.ID, f.MustCreate(in).ID)
		in.Rules = inBritain("https://b.example/")
		assert.NotEqual(t, first.Link.ID, f.MustCreate(in).ID)
		_, err = f.Create(f.Ctx, f.Caller, in, "key")
		linktest.Refused(t, err, "IDEMPOTENCY_CONFLICT idempotencyKey")
	})

	s.Run("promoting ends the split", func(t *testing.T, f *linktest.Fixture) {
		l := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{Variants: twoVariants()}}}})
		_, err := f.Promote(f.Ctx, linktest.NewCaller(), l.ID, "b")
		linktest.Refused(t, err, "NOT_FOUND id")
		promoted, err := f.Promote(f.Ctx, f.Caller, l.ID, "b")
		require.NoError(t, err)
		assert.Equal(t, "https://b.example/", promoted.URL)
		assert.Zero(t, promoted.Extras)
		_, err = f.Promote(f.Ctx, f.Caller, l.ID, "b")
		linktest.Refused(t, err, "NOT_FOUND variantId")
	})

	s.Run("an explanation follows rules and status, and spends nothing", func(t *testing.T, f *linktest.Fixture) {
		l := f.MustCreate(link.Input{
			Settings: link.Settings{
				URL:         linktest.Page,
				MaxClicks:   1,
				ExpiresAt:   f.In(time.Hour),
				FallbackURL: "https://b.example/",
				Extras:      link.Extras{Routes: routing.Routes{Rules: inBritain("https://a.example/")}},
			},
		})
		for want, visitor := range map[string]routing.Visitor{
			"https://a.example/": {Country: "GB"}, linktest.Page: {Country: "FR"}, "https://b.example/": {Country: "GB", Time: f.In(time.Hour)},
		} {
			e, err := f.Service.Explain(f.Ctx, f.Caller, l.ID, visitor)
			require.NoError(t, err)
			assert.Equal(t, want, e.URL)
			assert.NotEmpty(t, e.Why)
		}
		assert.Equal(t, link.Active, f.Status(l.ID))
		f.MustUpdate(l.ID, link.Edit{Settings: link.Settings{Disabled: true}, Blanks: link.Null("fallbackUrl")})
		e, err := f.Service.Explain(f.Ctx, f.Caller, l.ID, routing.Visitor{})
		require.NoError(t, err)
		assert.Equal(t, service.Explanation{Status: link.Disabled, Why: "The link is disabled, so the visitor is sent nowhere."}, e)
		_, err = f.Service.Explain(f.Ctx, linktest.NewCaller(), l.ID, routing.Visitor{})
		linktest.Refused(t, err, "NOT_FOUND id")
	})

	s.Run("a password is stored as a hash, once for a call", func(t *testing.T, f *linktest.Fixture) {
		f.Passwords = password.New(password.Cheap)
		in := link.Input{Settings: link.Settings{URL: linktest.Page}, Password: new("open sesame")}
		links := f.MustCreateAll(in, in)
		id, hash := links[0].ID, f.Target(links[0].ID).Extras.PasswordHash
		assert.Equal(t, hash, links[1].PasswordHash)
		matches, err := f.Passwords.Matches(f.Ctx, "open sesame", hash)
		require.NoError(t, err)
		assert.True(t, matches)
		assert.NotContains(t, fmt.Sprint(f.Raw(id)), "sesame")
		shown, err := json.Marshal(links[0])
		require.NoError(t, err)
		assert.NotContains(t, string(shown), "argon2")

		assert.True(t, f.MustUpdate(id, link.Edit{Settings: link.Settings{Extras: link.Extras{Card: link.Card{Title: "Sale"}}}}).Protected())
		assert.NotEqual(t, hash, f.MustUpdate(id, link.Edit{Password: link.Set("other")}).PasswordHash)
		_, err = f.Update(f.Ctx, f.Caller, id, link.Edit{Password: link.Set("")})
		linktest.Refused(t, err, "INVALID password")
		assert.False(t, f.MustUpdate(id, link.Edit{Password: link.Optional[string]{Present: true}}).Protected())
	})

	s.Run("a retry must bring the same password", func(t *testing.T, f *linktest.Fixture) {
		f.Passwords = password.New(password.Cheap)
		in := link.Input{Settings: link.Settings{URL: linktest.Page}, Password: new("one")}
		first, err := f.Create(f.Ctx, f.Caller, in, "key")
		require.NoError(t, err)
		again, err := f.Create(f.Ctx, f.Caller, in, "key")
		require.NoError(t, err)
		assert.Equal(t, first.Link.ID, again.Link.ID)
		for _, in.Password = range []*string{new("two"), nil} {
			_, err = f.Create(f.Ctx, f.Caller, in, "key")
			linktest.Refused(t, err, "IDEMPOTENCY_CONFLICT idempotencyKey")
		}
	})

	s.Run("a call sets only so many passwords", func(t *testing.T, f *linktest.Fixture) {
		f.Passwords = password.New(password.Cheap)
		var inputs []link.Input
		for i := range service.MaxPasswords + 1 {
			inputs = append(inputs, link.Input{Settings: link.Settings{URL: linktest.Page}, Password: new(fmt.Sprint(i))})
		}
		results, err := f.CreateMany(f.Ctx, f.Caller, inputs, "")
		require.NoError(t, err)
		linktest.Refused(t, results[service.MaxPasswords].Err, "LIMIT_EXCEEDED password")
		assert.Equal(t, service.MaxPasswords, f.Total())
	})
}

func twoVariants() []routing.Variant {
	return []routing.Variant{{ID: "a", URL: "https://a.example/", Weight: 70}, {ID: "b", URL: "https://b.example/", Weight: 30}}
}
