package service_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
)

// owners stands for the branded domains. A removed one has no owner.
type owners map[string]auth.WorkspaceID

func (o owners) Owner(_ context.Context, host string) (auth.WorkspaceID, error) {
	return o[host], nil
}

func (o owners) Serves(host string) bool {
	_, ok := o[host]
	return ok
}

func (o owners) Lost(workspace auth.WorkspaceID, host string) bool { return o[host] != workspace }

func (owners) LostHosts(context.Context, auth.WorkspaceID) ([]string, error) { return nil, nil }

func addDomain(f *linktest.Fixture, host string) owners {
	domains := owners{host: f.Caller.Workspace}
	f.Links = f.Open(f.Site.DB, store.Options{Domains: domains})
	return domains
}

func TestBrandedDomains(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("a code is another link on each domain", func(t *testing.T, f *linktest.Fixture) {
		const host = "xn--bcher-kva.example"
		addDomain(f, host)
		plain := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("sale"), Domain: new("hop.example")})
		branded := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("sale"), Domain: new("Bücher.example")})
		assert.Equal(t, "https://hop.example/s/sale", plain.ShortURL)
		assert.Equal(t, "https://"+host+"/sale", branded.ShortURL)
		assert.Equal(t, host, branded.Domain)
		for _, want := range []*link.Link{plain, branded} {
			found, err := f.GetByCode(f.Ctx, f.Caller, want.Domain, "sale")
			require.NoError(t, err)
			assert.Equal(t, want.ID, found.ID)
			found, err = f.Resolve(f.Ctx, want.ShortURL)
			require.NoError(t, err)
			assert.Equal(t, want.ID, found.ID)
			listed, err := f.List(f.Ctx, f.Caller, search.Query{First: 10, Filter: search.Filter{Domain: want.Domain}})
			require.NoError(t, err)
			require.Len(t, listed.Items, 1)
			assert.Equal(t, want.ID, listed.Items[0].ID)
		}
		assert.Equal(t, 2, f.Total())
		f.MustUpdate(branded.ID, link.Edit{Alias: link.Set("offer")})
		assert.Equal(t, branded.ID, f.Target(link.Key(host, "offer")).ID)
	})

	s.Run("a link is located however it is pasted", func(t *testing.T, f *linktest.Fixture) {
		const host = "pasted.example"
		addDomain(f, host)
		plain := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("café/menu")})
		branded := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("café/menu"), Domain: new(host)})
		lookalike := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("hop.example/s/café/menu"), Domain: new(host)})
		for _, c := range []struct {
			domain, text string
			want         *link.Link
		}{
			{"", "café/menu", plain}, {"", " /café/menu/\n", plain}, {"", "/s/caf%C3%A9/menu?qr", plain},
			{"", plain.ShortURL, plain}, {"", plain.ShortURL + "+", plain}, {"", "HOP.example/s/café/menu", plain}, {host, plain.ShortURL, plain},
			{host, "/café/menu", branded}, {host, "/caf%C3%A9/menu", branded}, {"", branded.ShortURL + "?qr#top", branded}, {"", host + "/café/menu", branded},
			{host, "hop.example/s/café/menu", lookalike},
		} {
			found, err := f.LocatePasted(f.Ctx, f.Caller, auth.ReadStats, c.domain, c.text)
			require.NoError(t, err, c.text)
			assert.Equal(t, c.want.ID, found.ID, c.text)
		}
		for text, want := range map[string]string{
			"/": "no link", "/lost": "no link", plain.ShortURL + "s": "no link", "https://other.example/café/menu": "not a short URL of this site",
		} {
			_, err := f.LocatePasted(f.Ctx, f.Caller, auth.ReadStats, "", text)
			assert.ErrorContains(t, err, want, text)
		}
		stranger := f.Caller
		stranger.Workspace = "another"
		_, err := f.LocatePasted(f.Ctx, stranger, auth.ReadStats, "", plain.ShortURL)
		assert.ErrorContains(t, err, "no link")
	})

	s.Run("reuse stays on one domain", func(t *testing.T, f *linktest.Fixture) {
		addDomain(f, "reuse.example")
		in := link.Input{Settings: link.Settings{URL: linktest.Page}, ReuseExisting: true}
		f.MustCreate(in)
		in.Domain = new("reuse.example")
		assert.Equal(t, "reuse.example", f.MustCreate(in).ID.Host())
	})

	s.Run("only the present owner takes codes", func(t *testing.T, f *linktest.Fixture) {
		domains, next := addDomain(f, "go.example"), linktest.NewCaller()
		in := link.Input{Settings: link.Settings{URL: linktest.Page}, Domain: new("go.example"), Prefix: new("shop")}
		l := f.MustCreate(in)
		_, err := f.Create(f.Ctx, next, in, "")
		linktest.Refused(t, err, "INVALID domain")

		domains["go.example"] = next.Workspace
		_, err = f.Update(f.Ctx, f.Caller, l.ID, link.Edit{Alias: link.Set("squat")})
		linktest.Refused(t, err, "INVALID domain")
		_, err = f.Create(f.Ctx, next, in, "")
		require.NoError(t, err)
	})

	s.Run("a destination on a branded domain could loop", func(t *testing.T, f *linktest.Fixture) {
		addDomain(f, "loop.example")
		_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: "http://LOOP.example./a"}}, "")
		linktest.Refused(t, err, "INVALID_URL url")
	})
}
