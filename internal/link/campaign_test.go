package link

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/link/routing"
)

func inBritain(url string) []routing.Rule {
	return []routing.Rule{{Countries: []string{"GB"}, URL: url}}
}

func targetOf(f *fixture, id ID) Target {
	f.t.Helper()
	targets, err := f.Targets(f.ctx, []ID{id})
	require.NoError(f.t, err)
	require.Contains(f.t, targets, id)
	return targets[id]
}

func TestCampaigns(t *testing.T) {
	s := newSite(t)

	s.run("a visit gets all that was given", func(t *testing.T, f *fixture) {
		l := f.create(Input{
			Settings: Settings{
				URL:       page,
				MaxClicks: 5,
				Campaign: Campaign{
					Plan: routing.Plan{
						Variants:     split(),
						ForwardQuery: true,
						UTM:          routing.UTM{Source: " $url "},
						Rules:        []routing.Rule{{Countries: []string{"uk"}, Until: f.in(time.Hour), URL: "uk.example.com"}},
						DeepLinks:    routing.DeepLinks{IOS: "shop://item/7"},
					},
					Card: Card{Title: "<b>Sale</b>", ImageURL: "https://example.com/a.png"},
				},
			},
		})
		assert.Equal(t, []routing.Rule{{Countries: []string{"GB"}, Until: f.in(time.Hour), URL: "https://uk.example.com"}}, l.Plan.Rules)
		assert.Equal(t, "<b>Sale</b>", l.Card.Title)
		edited := f.update(l.ID, Edit{Settings: Settings{Title: "Other"}})
		assert.Equal(t, "$url", edited.Plan.UTM.Source)
		assert.Equal(t, l.Campaign, targetOf(f, l.ID).Campaign)
		spent, _, err := f.spend(l.ID)
		require.NoError(t, err)
		assert.Equal(t, l.Campaign, spent.Campaign)
	})

	s.run("a link is plain again once all is cleared", func(t *testing.T, f *fixture) {
		assert.NotContains(t, f.raw(f.create(Input{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{Rules: []routing.Rule{}}}}}).ID), "campaign")
		l := f.create(Input{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{Variants: split()}, Card: Card{Title: "Sale"}}}})
		assert.Len(t, f.update(l.ID, Edit{Blanks: Null("card")}).Plan.Variants, 2)
		assert.Nil(t, f.update(l.ID, Edit{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Variants: []routing.Variant{}}}}}).Campaign)
		assert.NotContains(t, f.raw(l.ID), "campaign")
	})

	s.run("every address gets the checks of a destination", func(t *testing.T, f *fixture) {
		for url, code := range map[string]string{
			"https://listed.example/": "URL_BLOCKED", "https://hop.example/s/loop": "INVALID_URL", "javascript:alert(1)": "INVALID_URL",
		} {
			for field, in := range map[string]Input{
				"rules.0.url":        {Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Rules: inBritain(url)}}}},
				"variants.2.url":     {Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Variants: append(split(), routing.Variant{URL: url, Weight: 1})}}}},
				"deepLinks.android":  {Settings: Settings{Campaign: Campaign{Plan: routing.Plan{DeepLinks: routing.DeepLinks{Android: url}}}}},
				"deepLinks.fallback": {Settings: Settings{Campaign: Campaign{Plan: routing.Plan{DeepLinks: routing.DeepLinks{IOS: "shop://a", Fallback: url}}}}},
				"card.imageUrl":      {Settings: Settings{Campaign: Campaign{Card: Card{ImageURL: url}}}},
			} {
				in.URL = page
				_, err := f.Create(f.ctx, f.caller, in, "")
				refused(t, err, code+" "+field)
			}
		}
		assert.Zero(t, f.count())
	})

	s.run("a takedown finds a rule's host, and freezes the rule", func(t *testing.T, f *fixture) {
		l := f.create(Input{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{Rules: inBritain("https://www.hidden.example/"), DeepLinks: routing.DeepLinks{IOS: "shop://a"}}}}})
		assert.Len(t, l.Destinations(), 2)
		n, err := f.Block(f.ctx, Selection{Host: "hidden.example"}, Block{Source: SourceAdmin})
		require.NoError(t, err)
		assert.Equal(t, 1, n)
		_, err = f.Update(f.ctx, f.caller, l.ID, Edit{Blanks: Null("rules")})
		refused(t, err, "URL_BLOCKED rules")
		_, err = f.Update(f.ctx, f.caller, l.ID, Edit{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{DeepLinks: routing.DeepLinks{IOS: "shop://b"}}}}})
		refused(t, err, "URL_BLOCKED deepLinks")
		assert.True(t, f.update(l.ID, Edit{Settings: Settings{Disabled: true, Campaign: Campaign{Plan: routing.Plan{Rules: l.Plan.Rules}}}}).Disabled)
	})

	s.run("a new rule has the link screened again", func(t *testing.T, f *fixture) {
		l := f.create(Input{Settings: Settings{URL: page}})
		assert.Greater(t, f.update(l.ID, Edit{Settings: Settings{Campaign: Campaign{Plan: routing.Plan{Rules: inBritain("https://a.example/")}}}}).Mark, l.Mark)
	})

	s.run("other rules are other input", func(t *testing.T, f *fixture) {
		in := Input{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{Rules: inBritain("https://a.example/")}}}, ReuseExisting: true}
		first, err := f.Create(f.ctx, f.caller, in, "key")
		require.NoError(t, err)
		assert.Equal(t, first.Link.ID, f.create(in).ID)
		in.Rules = inBritain("https://b.example/")
		assert.NotEqual(t, first.Link.ID, f.create(in).ID)
		_, err = f.Create(f.ctx, f.caller, in, "key")
		refused(t, err, "IDEMPOTENCY_CONFLICT idempotencyKey")
	})

	s.run("promoting ends the split", func(t *testing.T, f *fixture) {
		l := f.create(Input{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{Variants: split()}}}})
		_, err := f.Promote(f.ctx, newCaller(), l.ID, "b")
		refused(t, err, "NOT_FOUND id")
		promoted, err := f.Promote(f.ctx, f.caller, l.ID, "b")
		require.NoError(t, err)
		assert.Equal(t, "https://b.example/", promoted.URL)
		assert.Nil(t, promoted.Campaign)
		_, err = f.Promote(f.ctx, f.caller, l.ID, "b")
		refused(t, err, "NOT_FOUND variantId")
	})

	s.run("an explanation follows rules and status, and spends nothing", func(t *testing.T, f *fixture) {
		l := f.create(Input{
			Settings: Settings{
				URL:         page,
				MaxClicks:   1,
				ExpiresAt:   f.in(time.Hour),
				FallbackURL: "https://b.example/",
				Campaign:    Campaign{Plan: routing.Plan{Rules: inBritain("https://a.example/")}},
			},
		})
		for want, visitor := range map[string]routing.Visitor{
			"https://a.example/": {Country: "GB"}, page: {Country: "FR"}, "https://b.example/": {Country: "GB", Time: f.in(time.Hour)},
		} {
			e, err := f.Explain(f.ctx, f.caller, l.ID, visitor)
			require.NoError(t, err)
			assert.Equal(t, want, e.URL)
			assert.NotEmpty(t, e.Why)
		}
		assert.Equal(t, Active, f.status(l.ID))
		f.update(l.ID, Edit{Settings: Settings{Disabled: true}, Blanks: Null("fallbackUrl")})
		e, err := f.Explain(f.ctx, f.caller, l.ID, routing.Visitor{})
		require.NoError(t, err)
		assert.Equal(t, Explanation{Status: Disabled, Why: "The link is disabled, so the visitor is sent nowhere."}, e)
		_, err = f.Explain(f.ctx, newCaller(), l.ID, routing.Visitor{})
		refused(t, err, "NOT_FOUND id")
	})

	s.run("a password is stored as a hash, once for a call", func(t *testing.T, f *fixture) {
		f.passwords = password.New(password.Cheap)
		in := Input{Settings: Settings{URL: page}, Password: new("open sesame")}
		links := f.createAll(in, in)
		id, hash := links[0].ID, targetOf(f, links[0].ID).Campaign.PasswordHash
		assert.Equal(t, hash, links[1].Campaign.PasswordHash)
		matches, err := f.passwords.Matches(f.ctx, "open sesame", hash)
		require.NoError(t, err)
		assert.True(t, matches)
		assert.NotContains(t, fmt.Sprint(f.raw(id)), "sesame")
		shown, err := json.Marshal(links[0])
		require.NoError(t, err)
		assert.NotContains(t, string(shown), "argon2")

		assert.True(t, f.update(id, Edit{Settings: Settings{Campaign: Campaign{Card: Card{Title: "Sale"}}}}).Protected())
		assert.NotEqual(t, hash, f.update(id, Edit{Password: Set("other")}).Campaign.PasswordHash)
		_, err = f.Update(f.ctx, f.caller, id, Edit{Password: Set("")})
		refused(t, err, "INVALID password")
		assert.False(t, f.update(id, Edit{Password: Optional[string]{Present: true}}).Protected())
	})

	s.run("a retry must bring the same password", func(t *testing.T, f *fixture) {
		f.passwords = password.New(password.Cheap)
		in := Input{Settings: Settings{URL: page}, Password: new("one")}
		first, err := f.Create(f.ctx, f.caller, in, "key")
		require.NoError(t, err)
		again, err := f.Create(f.ctx, f.caller, in, "key")
		require.NoError(t, err)
		assert.Equal(t, first.Link.ID, again.Link.ID)
		for _, in.Password = range []*string{new("two"), nil} {
			_, err = f.Create(f.ctx, f.caller, in, "key")
			refused(t, err, "IDEMPOTENCY_CONFLICT idempotencyKey")
		}
	})

	s.run("a call sets only so many passwords", func(t *testing.T, f *fixture) {
		f.passwords = password.New(password.Cheap)
		var inputs []Input
		for i := range maxPasswords + 1 {
			inputs = append(inputs, Input{Settings: Settings{URL: page}, Password: new(fmt.Sprint(i))})
		}
		results, err := f.CreateMany(f.ctx, f.caller, inputs, "")
		require.NoError(t, err)
		refused(t, results[maxPasswords].Err, "LIMIT_EXCEEDED password")
		assert.Equal(t, maxPasswords, f.count())
	})

	s.run("a template fills what is left empty, in its workspace only", func(t *testing.T, f *fixture) {
		saved, err := f.SaveUTMTemplate(f.ctx, f.caller, UTMTemplate{" mail ", routing.UTM{Source: "news", Medium: "email"}})
		require.NoError(t, err)
		assert.Equal(t, "mail", saved.Name)
		in := Input{Settings: Settings{URL: page, Campaign: Campaign{Plan: routing.Plan{UTM: routing.UTM{Source: "own"}}}}, UTMTemplate: new("mail")}
		l := f.create(in)
		assert.Equal(t, routing.UTM{Source: "own", Medium: "email"}, l.Plan.UTM)
		assert.Equal(t, saved.UTM, f.update(l.ID, Edit{UTMTemplate: Set("mail")}).Plan.UTM)
		_, err = f.Create(f.ctx, newCaller(), in, "")
		refused(t, err, "NOT_FOUND utmTemplate")

		refused(t, f.DeleteUTMTemplate(f.ctx, f.with(auth.ReadLinks), "mail"), "FORBIDDEN")
		require.NoError(t, f.DeleteUTMTemplate(f.ctx, f.caller, "mail"))
		refused(t, f.DeleteUTMTemplate(f.ctx, f.caller, "mail"), "NOT_FOUND name")
		assert.Equal(t, saved.UTM, f.get(l.ID).Plan.UTM)
		_, err = f.SaveUTMTemplate(f.ctx, f.caller, UTMTemplate{})
		refused(t, err, "INVALID name", "INVALID utm")
	})

	s.run("templates saved at once are all kept", func(t *testing.T, f *fixture) {
		simultaneously(4, func(i int) {
			_, err := f.SaveUTMTemplate(f.ctx, f.caller, UTMTemplate{fmt.Sprint(i), routing.UTM{Term: "a"}})
			assert.NoError(t, err)
		})
		templates, err := f.UTMTemplates(f.ctx, f.caller)
		require.NoError(t, err)
		assert.Len(t, templates, 4)
	})

	s.run("a fetched title yields to the owner", func(t *testing.T, f *fixture) {
		in := Input{Settings: Settings{URL: page}, FetchTitle: true}
		links := f.createAll(in, in, in, Input{Settings: Settings{URL: page, Title: "Given"}, FetchTitle: true})
		waiting, err := f.AwaitingTitle(f.ctx, 10)
		require.NoError(t, err)
		assert.ElementsMatch(t, idsOf(links[:3]), idsOf(waiting))
		f.update(links[1].ID, Edit{Settings: Settings{Title: "Written"}})
		f.update(links[2].ID, Edit{Settings: Settings{URL: "https://a.example/"}})
		for i, want := range []string{"A page " + strings.Repeat("é", MaxTitle-7), "Written", "", "Given"} {
			require.NoError(t, f.SetFetchedTitle(f.ctx, links[i].ID, page, " A\n\x00page\xff "+strings.Repeat("é", MaxTitle)))
			l := f.get(links[i].ID)
			assert.Equal(t, want, l.Title)
			assert.Equal(t, want == "", l.FetchingTitle)
		}
	})
}
