package link

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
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

func addDomain(f *fixture, host string) owners {
	domains := owners{host: f.caller.Workspace}
	f.Links = f.open(f.site.db, Options{Domains: domains})
	return domains
}

func TestBrandedDomains(t *testing.T) {
	s := newSite(t)

	s.run("a code is another link on each domain", func(t *testing.T, f *fixture) {
		const host = "xn--bcher-kva.example"
		addDomain(f, host)
		plain := f.create(Input{Settings: Settings{URL: page}, Alias: new("sale"), Domain: new("hop.example")})
		branded := f.create(Input{Settings: Settings{URL: page}, Alias: new("sale"), Domain: new("Bücher.example")})
		assert.Equal(t, "https://hop.example/s/sale", plain.ShortURL)
		assert.Equal(t, "https://"+host+"/sale", branded.ShortURL)
		assert.Equal(t, host, branded.Domain)
		for _, want := range []*Link{plain, branded} {
			found, err := f.GetByCode(f.ctx, f.caller, want.Domain, "sale")
			require.NoError(t, err)
			assert.Equal(t, want.ID, found.ID)
			found, err = f.Resolve(f.ctx, want.ShortURL)
			require.NoError(t, err)
			assert.Equal(t, want.ID, found.ID)
			listed, err := f.List(f.ctx, f.caller, Query{First: 10, Filter: Filter{Domain: want.Domain}})
			require.NoError(t, err)
			require.Len(t, listed.Items, 1)
			assert.Equal(t, want.ID, listed.Items[0].ID)
		}
		assert.Equal(t, 2, f.count())
		f.update(branded.ID, Edit{Alias: Set("offer")})
		assert.Equal(t, branded.ID, targetOf(f, Key(host, "offer")).ID)
	})

	s.run("a link is located however it is pasted", func(t *testing.T, f *fixture) {
		const host = "pasted.example"
		addDomain(f, host)
		plain := f.create(Input{Settings: Settings{URL: page}, Alias: new("café/menu")})
		branded := f.create(Input{Settings: Settings{URL: page}, Alias: new("café/menu"), Domain: new(host)})
		lookalike := f.create(Input{Settings: Settings{URL: page}, Alias: new("hop.example/s/café/menu"), Domain: new(host)})
		for _, c := range []struct {
			domain, text string
			want         *Link
		}{
			{"", "café/menu", plain}, {"", " /café/menu/\n", plain}, {"", "/s/caf%C3%A9/menu?qr", plain},
			{"", plain.ShortURL, plain}, {"", plain.ShortURL + "+", plain}, {"", "HOP.example/s/café/menu", plain}, {host, plain.ShortURL, plain},
			{host, "/café/menu", branded}, {host, "/caf%C3%A9/menu", branded}, {"", branded.ShortURL + "?qr#top", branded}, {"", host + "/café/menu", branded},
			{host, "hop.example/s/café/menu", lookalike},
		} {
			found, err := f.LocatePasted(f.ctx, f.caller, auth.ReadStats, c.domain, c.text)
			require.NoError(t, err, c.text)
			assert.Equal(t, c.want.ID, found.ID, c.text)
		}
		for text, want := range map[string]string{
			"/": "no link", "/lost": "no link", plain.ShortURL + "s": "no link", "https://other.example/café/menu": "not a short URL of this site",
		} {
			_, err := f.LocatePasted(f.ctx, f.caller, auth.ReadStats, "", text)
			assert.ErrorContains(t, err, want, text)
		}
		stranger := f.caller
		stranger.Workspace = "another"
		_, err := f.LocatePasted(f.ctx, stranger, auth.ReadStats, "", plain.ShortURL)
		assert.ErrorContains(t, err, "no link")
	})

	s.run("reuse stays on one domain", func(t *testing.T, f *fixture) {
		addDomain(f, "reuse.example")
		in := Input{Settings: Settings{URL: page}, ReuseExisting: true}
		f.create(in)
		in.Domain = new("reuse.example")
		assert.Equal(t, "reuse.example", f.create(in).ID.Host())
	})

	s.run("only the present owner takes codes", func(t *testing.T, f *fixture) {
		domains, next := addDomain(f, "go.example"), newCaller()
		in := Input{Settings: Settings{URL: page}, Domain: new("go.example"), Prefix: new("shop")}
		l := f.create(in)
		_, err := f.Create(f.ctx, next, in, "")
		refused(t, err, "INVALID domain")

		domains["go.example"] = next.Workspace
		_, err = f.Update(f.ctx, f.caller, l.ID, Edit{Alias: Set("squat")})
		refused(t, err, "INVALID domain")
		_, err = f.Create(f.ctx, next, in, "")
		require.NoError(t, err)
	})

	s.run("a destination on a branded domain could loop", func(t *testing.T, f *fixture) {
		addDomain(f, "loop.example")
		_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: "http://LOOP.example./a"}}, "")
		refused(t, err, "INVALID_URL url")
	})
}
