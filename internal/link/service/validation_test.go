package service_test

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
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
)

func numberedTags(n, length int) []string {
	tags := make([]string, n)
	for i := range tags {
		tags[i] = fmt.Sprintf("%0*d", length, i)
	}
	return tags
}

func TestBadInputIsRefusedAlikeByCreateAndEditAndStoresNothing(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	made := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})

	for want, inputs := range map[string][]link.Input{
		"INVALID_URL url": {
			{Settings: link.Settings{URL: " "}}, {Settings: link.Settings{URL: "javascript:alert(1)"}}, {Settings: link.Settings{URL: "https://user@example.com"}},
			{Settings: link.Settings{URL: "https://hop.example/s/abc"}}, {Settings: link.Settings{URL: "HTTP://HOP.example.:80/x/../%73/abc"}}, {Settings: link.Settings{URL: "hop.example/s"}},
			{Settings: link.Settings{URL: "http://localhost:8080/s/a"}}, {Settings: link.Settings{URL: "http://[::1]:8080/s/a"}}, {Settings: link.Settings{URL: "http://0x7f.1:8080/s/a"}}, {Settings: link.Settings{URL: "http://0.0.0.0:8080/s/a"}},
		},
		"URL_BLOCKED url":           {{Settings: link.Settings{URL: "https://www.LISTED.example/x"}}},
		"LIMIT_EXCEEDED url":        {{Settings: link.Settings{URL: linktest.Page + strings.Repeat("a", 8192)}}},
		"INVALID_ALIAS alias":       {{Alias: new("")}, {Alias: new("API/x")}, {Alias: new("a b")}},
		"INVALID title":             {{Settings: link.Settings{Title: "a\x00"}}, {Settings: link.Settings{Title: "a\nb"}}, {Settings: link.Settings{Title: "\xff"}}},
		"LIMIT_EXCEEDED title":      {{Settings: link.Settings{Title: strings.Repeat("é", 501)}}},
		"INVALID tags":              {{Settings: link.Settings{Tags: []string{" "}}}, {Settings: link.Settings{Tags: []string{"a\x00"}}}, {Settings: link.Settings{Tags: []string{"\xff"}}}},
		"LIMIT_EXCEEDED tags":       {{Settings: link.Settings{Tags: numberedTags(51, 2)}}, {Settings: link.Settings{Tags: numberedTags(1, 65)}}},
		"INVALID externalId":        {{Settings: link.Settings{ExternalID: "\x1b"}}},
		"LIMIT_EXCEEDED externalId": {{Settings: link.Settings{ExternalID: strings.Repeat("a", 256)}}},
		"INVALID metadata":          {{Settings: link.Settings{Metadata: link.JSON("{")}}, {Settings: link.Settings{Metadata: link.JSON("\"\xff\"")}}},
		"LIMIT_EXCEEDED metadata":   {{Settings: link.Settings{Metadata: link.JSON(strings.Repeat("1", 4097))}}},
		"INVALID redirectType":      {{Settings: link.Settings{Redirect: 200}}},
		"INVALID maxClicks":         {{Blanks: link.Zero("maxClicks")}, {Settings: link.Settings{MaxClicks: -1}}},
		"INVALID startsAt":          {{Settings: link.Settings{StartsAt: f.In(0).AddDate(9000, 0, 0)}}},
		"INVALID expiresAt": {
			{Settings: link.Settings{ExpiresAt: f.In(0)}}, {Blanks: link.Zero("expiresAt")},
			{Settings: link.Settings{StartsAt: f.In(time.Hour), ExpiresAt: f.In(time.Hour)}},
		},
		"INVALID_URL url,INVALID title,INVALID maxClicks": {{Settings: link.Settings{URL: "nope:", Title: "\x00"}, Blanks: link.Zero("maxClicks")}},
	} {
		for _, in := range inputs {
			in.URL, in.Alias = cmp.Or(in.URL, linktest.Page), cmp.Or(in.Alias, new("unclaimed/x"))
			_, err := f.Create(f.Ctx, f.Caller, in, "key")
			linktest.Refused(t, err, strings.Split(want, ",")...)
			_, err = f.Update(f.Ctx, f.Caller, made.ID, link.Edit{Settings: in.Settings, Blanks: in.Blanks, Alias: link.Set(*in.Alias)})
			linktest.Refused(t, err, strings.Split(want, ",")...)
		}
	}

	for _, c := range []struct {
		want string
		in   link.Input
	}{
		{"INVALID domain", link.Input{Domain: new("other.example")}},
		{"INVALID domain", link.Input{Domain: new("not a host")}},
		{"INVALID codeStyle", link.Input{Alias: new("a"), CodeStyle: shortcode.Random}},
		{"INVALID codeStyle", link.Input{CodeStyle: "FANCY"}},
		{"INVALID prefix", link.Input{Alias: new("a"), Prefix: new("b")}},
		{"INVALID_ALIAS prefix", link.Input{Prefix: new("api")}},
	} {
		c.in.URL = linktest.Page
		_, err := f.Create(f.Ctx, f.Caller, c.in, "key")
		linktest.Refused(t, err, c.want)
	}
	_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}}, strings.Repeat("k", 256))
	linktest.Refused(t, err, "LIMIT_EXCEEDED idempotencyKey")
	_, err = f.Update(f.Ctx, f.Caller, made.ID, link.Edit{Blanks: link.Null("url", "redirectType", "disabled"), Alias: link.Optional[string]{Present: true}})
	linktest.Refused(t, err, "INVALID url", "INVALID alias", "INVALID redirectType", "INVALID disabled")

	assert.Equal(t, made, f.MustGet(made.ID))
	for name, want := range map[string]int64{store.LinksName: 1, "link_plans": 0, "link_prefixes": 0} {
		n, err := f.Site.DB.Collection(name).CountDocuments(f.Ctx, bson.M{})
		require.NoError(t, err)
		assert.Equal(t, want, n, name)
	}

	// What lies just inside each limit, or just beside the installation, is accepted.
	f.MustCreateAll(
		link.Input{Settings: link.Settings{URL: linktest.Page, Title: strings.Repeat("é", 500), Tags: numberedTags(50, 64), Metadata: link.JSON(strings.Repeat("1", 4096))}},
		link.Input{Settings: link.Settings{URL: "https://hop.example/shop"}}, link.Input{Settings: link.Settings{URL: "https://hop.example:8443/s/a"}},
		link.Input{Settings: link.Settings{URL: "https://blog.hop.example/s/a"}}, link.Input{Settings: link.Settings{URL: "http://localhost:3000/s/a"}},
	)
}

func TestAccess(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("each call needs its scope", func(t *testing.T, f *linktest.Fixture) {
		made := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
		second := func(_ any, err error) error { return err }
		list := func(q search.Query) func(auth.Caller) error {
			return func(c auth.Caller) error { return second(f.List(f.Ctx, c, q)) }
		}
		count := func(filter search.Filter) func(auth.Caller) error {
			return func(c auth.Caller) error { _, _, err := f.Count(f.Ctx, c, filter); return err }
		}
		create := func(in link.Input) func(auth.Caller) error {
			return func(c auth.Caller) error { return second(f.Create(f.Ctx, c, in, "")) }
		}
		read, stats := []auth.Scope{auth.ReadLinks}, []auth.Scope{auth.ReadLinks, auth.ReadStats}
		for _, c := range []struct {
			needs []auth.Scope
			call  func(auth.Caller) error
		}{
			{[]auth.Scope{auth.CreateLinks}, create(link.Input{Settings: link.Settings{URL: linktest.Page}})},
			{[]auth.Scope{auth.CreateLinks, auth.ReadLinks}, create(link.Input{Settings: link.Settings{URL: linktest.Page}, ReuseExisting: true})},
			{read, func(c auth.Caller) error { return second(f.Get(f.Ctx, c, made.ID)) }},
			{read, func(c auth.Caller) error { return second(f.GetByCode(f.Ctx, c, "", made.Code)) }},
			{read, list(search.Query{})}, {stats, list(search.Query{Order: search.MostClicked})}, {stats, list(search.Query{Filter: search.Filter{Clicked: new(false)}})},
			{read, count(search.Filter{})}, {stats, count(search.Filter{Clicked: new(true)})},
			{[]auth.Scope{auth.ChangeLinks}, func(c auth.Caller) error { return second(f.Update(f.Ctx, c, made.ID, link.Edit{})) }},
			{[]auth.Scope{auth.ChangeLinks}, func(c auth.Caller) error { return f.Delete(f.Ctx, c, made.ID, nil) }},
		} {
			linktest.Refused(t, c.call(auth.Caller{}), "UNAUTHENTICATED")
			for _, lacking := range c.needs {
				linktest.Refused(t, c.call(f.With(slices.DeleteFunc(auth.AllScopes(), func(s auth.Scope) bool { return s == lacking })...)), "FORBIDDEN")
			}
			require.NoError(t, c.call(f.With(c.needs...)))
		}
	})

	s.Run("another workspace's link is not found", func(t *testing.T, f *linktest.Fixture) {
		made := f.MustUpdate(f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page, Tags: []string{"t"}}}).ID, link.Edit{Alias: link.Set("private")})
		other := linktest.NewCaller()
		_, err := f.Get(f.Ctx, other, made.ID)
		linktest.Refused(t, err, "NOT_FOUND id")
		for _, code := range made.Codes {
			_, err = f.GetByCode(f.Ctx, other, "", code)
			linktest.Refused(t, err, "NOT_FOUND code")
		}
		_, err = f.Update(f.Ctx, other, made.ID, link.Edit{Settings: link.Settings{Title: "mine"}})
		linktest.Refused(t, err, "NOT_FOUND id")
		linktest.Refused(t, f.Delete(f.Ctx, other, made.ID, nil), "NOT_FOUND id")
		for _, filter := range []search.Filter{{}, {Tag: "t"}, {Search: "private"}} {
			listed, err := f.List(f.Ctx, other, search.Query{First: 10, Filter: filter})
			require.NoError(t, err)
			assert.Empty(t, listed.Items)
		}
		many, err := f.FindLiveLinks(f.Ctx, other.Workspace, []link.ID{made.ID})
		require.NoError(t, err)
		assert.Empty(t, many)
		assert.Equal(t, made, f.MustGet(made.ID))
	})

	s.Run("a malformed id or code is not found", func(t *testing.T, f *linktest.Fixture) {
		for _, public := range []string{"", "!", "YWJj", "IP8", link.Key("", "a\x00").Public()} {
			_, err := f.Get(f.Ctx, f.Caller, link.ParseID(public))
			linktest.Refused(t, err, "NOT_FOUND id")
		}
		_, err := f.GetByCode(f.Ctx, f.Caller, "", "\xff\x00")
		linktest.Refused(t, err, "NOT_FOUND code")
	})
}
