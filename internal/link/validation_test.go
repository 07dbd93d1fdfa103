package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link/shortcode"
)

func numberedTags(n, length int) []string {
	tags := make([]string, n)
	for i := range tags {
		tags[i] = fmt.Sprintf("%0*d", length, i)
	}
	return tags
}

func TestBadInputIsRefusedAlikeByCreateAndEditAndStoresNothing(t *testing.T) {
	f := newSite(t).server(t)
	link := f.create(Input{Settings: Settings{URL: page}})

	for want, inputs := range map[string][]Input{
		"INVALID_URL url": {
			{Settings: Settings{URL: " "}}, {Settings: Settings{URL: "javascript:alert(1)"}}, {Settings: Settings{URL: "https://user@example.com"}},
			{Settings: Settings{URL: "https://hop.example/s/abc"}}, {Settings: Settings{URL: "HTTP://HOP.example.:80/x/../%73/abc"}}, {Settings: Settings{URL: "hop.example/s"}},
			{Settings: Settings{URL: "http://localhost:8080/s/a"}}, {Settings: Settings{URL: "http://[::1]:8080/s/a"}}, {Settings: Settings{URL: "http://0x7f.1:8080/s/a"}}, {Settings: Settings{URL: "http://0.0.0.0:8080/s/a"}},
		},
		"URL_BLOCKED url":           {{Settings: Settings{URL: "https://www.LISTED.example/x"}}},
		"LIMIT_EXCEEDED url":        {{Settings: Settings{URL: page + strings.Repeat("a", 8192)}}},
		"INVALID_ALIAS alias":       {{Alias: new("")}, {Alias: new("API/x")}, {Alias: new("a b")}},
		"INVALID title":             {{Settings: Settings{Title: "a\x00"}}, {Settings: Settings{Title: "a\nb"}}, {Settings: Settings{Title: "\xff"}}},
		"LIMIT_EXCEEDED title":      {{Settings: Settings{Title: strings.Repeat("é", 501)}}},
		"INVALID tags":              {{Settings: Settings{Tags: []string{" "}}}, {Settings: Settings{Tags: []string{"a\x00"}}}, {Settings: Settings{Tags: []string{"\xff"}}}},
		"LIMIT_EXCEEDED tags":       {{Settings: Settings{Tags: numberedTags(51, 2)}}, {Settings: Settings{Tags: numberedTags(1, 65)}}},
		"INVALID externalId":        {{Settings: Settings{ExternalID: "\x1b"}}},
		"LIMIT_EXCEEDED externalId": {{Settings: Settings{ExternalID: strings.Repeat("a", 256)}}},
		"INVALID metadata":          {{Settings: Settings{Metadata: JSON("{")}}, {Settings: Settings{Metadata: JSON("\"\xff\"")}}},
		"LIMIT_EXCEEDED metadata":   {{Settings: Settings{Metadata: JSON(strings.Repeat("1", 4097))}}},
		"INVALID redirectType":      {{Settings: Settings{Redirect: 200}}},
		"INVALID maxClicks":         {{Blanks: Zero("maxClicks")}, {Settings: Settings{MaxClicks: -1}}},
		"INVALID startsAt":          {{Settings: Settings{StartsAt: f.in(0).AddDate(9000, 0, 0)}}},
		"INVALID expiresAt": {
			{Settings: Settings{ExpiresAt: f.in(0)}}, {Blanks: Zero("expiresAt")},
			{Settings: Settings{StartsAt: f.in(time.Hour), ExpiresAt: f.in(time.Hour)}},
		},
		"INVALID_URL url,INVALID title,INVALID maxClicks": {{Settings: Settings{URL: "nope:", Title: "\x00"}, Blanks: Zero("maxClicks")}},
	} {
		for _, in := range inputs {
			in.URL, in.Alias = cmp.Or(in.URL, page), cmp.Or(in.Alias, new("unclaimed/x"))
			_, err := f.Create(f.ctx, f.caller, in, "key")
			refused(t, err, strings.Split(want, ",")...)
			_, err = f.Update(f.ctx, f.caller, link.ID, Edit{Settings: in.Settings, Blanks: in.Blanks, Alias: Set(*in.Alias)})
			refused(t, err, strings.Split(want, ",")...)
		}
	}

	for _, c := range []struct {
		want string
		in   Input
	}{
		{"INVALID domain", Input{Domain: new("other.example")}},
		{"INVALID domain", Input{Domain: new("not a host")}},
		{"INVALID codeStyle", Input{Alias: new("a"), CodeStyle: shortcode.Random}},
		{"INVALID codeStyle", Input{CodeStyle: "FANCY"}},
		{"INVALID prefix", Input{Alias: new("a"), Prefix: new("b")}},
		{"INVALID_ALIAS prefix", Input{Prefix: new("api")}},
	} {
		c.in.URL = page
		_, err := f.Create(f.ctx, f.caller, c.in, "key")
		refused(t, err, c.want)
	}
	_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}}, strings.Repeat("k", 256))
	refused(t, err, "LIMIT_EXCEEDED idempotencyKey")
	_, err = f.Update(f.ctx, f.caller, link.ID, Edit{Blanks: Null("url", "redirectType", "disabled"), Alias: Optional[string]{Present: true}})
	refused(t, err, "INVALID url", "INVALID redirectType", "INVALID disabled", "INVALID alias")

	assert.Equal(t, link, f.get(link.ID))
	for name, want := range map[string]int64{linksName: 1, plansName: 0, prefixesName: 0} {
		n, err := f.site.db.Collection(name).CountDocuments(f.ctx, bson.M{})
		require.NoError(t, err)
		assert.Equal(t, want, n, name)
	}

	// What lies just inside each limit, or just beside the installation, is accepted.
	f.createAll(
		Input{Settings: Settings{URL: page, Title: strings.Repeat("é", 500), Tags: numberedTags(50, 64), Metadata: JSON(strings.Repeat("1", 4096))}},
		Input{Settings: Settings{URL: "https://hop.example/shop"}}, Input{Settings: Settings{URL: "https://hop.example:8443/s/a"}},
		Input{Settings: Settings{URL: "https://blog.hop.example/s/a"}}, Input{Settings: Settings{URL: "http://localhost:3000/s/a"}},
	)
}

func TestAccess(t *testing.T) {
	s := newSite(t)

	s.run("each call needs its scope", func(t *testing.T, f *fixture) {
		link := f.create(Input{Settings: Settings{URL: page}})
		second := func(_ any, err error) error { return err }
		list := func(q Query) func(auth.Caller) error {
			return func(c auth.Caller) error { return second(f.List(f.ctx, c, q)) }
		}
		count := func(filter Filter) func(auth.Caller) error {
			return func(c auth.Caller) error { _, _, err := f.Count(f.ctx, c, filter); return err }
		}
		create := func(in Input) func(auth.Caller) error {
			return func(c auth.Caller) error { return second(f.Create(f.ctx, c, in, "")) }
		}
		read, stats := []auth.Scope{auth.ReadLinks}, []auth.Scope{auth.ReadLinks, auth.ReadStats}
		for _, c := range []struct {
			needs []auth.Scope
			call  func(auth.Caller) error
		}{
			{[]auth.Scope{auth.CreateLinks}, create(Input{Settings: Settings{URL: page}})},
			{[]auth.Scope{auth.CreateLinks, auth.ReadLinks}, create(Input{Settings: Settings{URL: page}, ReuseExisting: true})},
			{read, func(c auth.Caller) error { return second(f.Get(f.ctx, c, link.ID)) }},
			{read, func(c auth.Caller) error { return second(f.GetByCode(f.ctx, c, "", link.Code)) }},
			{read, list(Query{})}, {stats, list(Query{Order: MostClicked})}, {stats, list(Query{Filter: Filter{Clicked: new(false)}})},
			{read, count(Filter{})}, {stats, count(Filter{Clicked: new(true)})},
			{[]auth.Scope{auth.ChangeLinks}, func(c auth.Caller) error { return second(f.Update(f.ctx, c, link.ID, Edit{})) }},
			{[]auth.Scope{auth.ChangeLinks}, func(c auth.Caller) error { return f.Delete(f.ctx, c, link.ID) }},
		} {
			refused(t, c.call(auth.Caller{}), "UNAUTHENTICATED")
			for _, lacking := range c.needs {
				refused(t, c.call(f.with(slices.DeleteFunc(auth.AllScopes(), func(s auth.Scope) bool { return s == lacking })...)), "FORBIDDEN")
			}
			require.NoError(t, c.call(f.with(c.needs...)))
		}
	})

	s.run("another workspace's link is not found", func(t *testing.T, f *fixture) {
		link := f.update(f.create(Input{Settings: Settings{URL: page, Tags: []string{"t"}}}).ID, Edit{Alias: Set("private")})
		other := newCaller()
		_, err := f.Get(f.ctx, other, link.ID)
		refused(t, err, "NOT_FOUND id")
		for _, code := range link.Codes {
			_, err = f.GetByCode(f.ctx, other, "", code)
			refused(t, err, "NOT_FOUND code")
		}
		_, err = f.Update(f.ctx, other, link.ID, Edit{Settings: Settings{Title: "mine"}})
		refused(t, err, "NOT_FOUND id")
		refused(t, f.Delete(f.ctx, other, link.ID), "NOT_FOUND id")
		for _, filter := range []Filter{{}, {Tag: "t"}, {Search: "private"}} {
			listed, err := f.List(f.ctx, other, Query{First: 10, Filter: filter})
			require.NoError(t, err)
			assert.Empty(t, listed.Items)
		}
		many, err := f.Many(f.ctx, other.Workspace, []ID{link.ID})
		require.NoError(t, err)
		assert.Empty(t, many)
		assert.Equal(t, link, f.get(link.ID))
	})

	s.run("a malformed id or code is not found", func(t *testing.T, f *fixture) {
		for _, public := range []string{"", "!", "YWJj", "IP8", Key("", "a\x00").Public()} {
			_, err := f.Get(f.ctx, f.caller, ParseID(public))
			refused(t, err, "NOT_FOUND id")
		}
		_, err := f.GetByCode(f.ctx, f.caller, "", "\xff\x00")
		refused(t, err, "NOT_FOUND code")
	})
}
