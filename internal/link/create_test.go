package link

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/mongodb"
)

func TestCreate(t *testing.T) {
	s := newSite(t)

	s.run("stores every field as given", func(t *testing.T, f *fixture) {
		const metadata = `{"$a.b":12345678901234567890123,"":[1.10,"\u0000<"]}`
		link := f.create(Input{
			Settings: Settings{
				URL:        "example.com/a b?x",
				Title:      "$url",
				Tags:       []string{" b ", "a", "b"},
				ExternalID: "$id",
				Metadata:   JSON(" " + metadata),
				Redirect:   308,
				StartsAt:   f.in(time.Hour),
				ExpiresAt:  f.in(2 * time.Hour),
				MaxClicks:  3,
			},
			Alias: new("cafe\u0301/🦊"),
		})
		want := &Link{
			ID: Key("", "café/🦊"), Workspace: f.caller.Workspace, Revision: 1,
			Settings: Settings{
				URL: "https://example.com/a%20b?x", Redirect: 308, StartsAt: f.in(time.Hour), ExpiresAt: f.in(2 * time.Hour),
				Title: "$url", Tags: []string{"b", "a"}, ExternalID: "$id", Metadata: JSON(metadata), MaxClicks: 3,
			},
			Code: "café/🦊", Codes: []string{"café/🦊"}, Domain: "hop.example", ShortURL: "https://hop.example/s/caf%C3%A9/%F0%9F%A6%8A",
			CreatedAt: f.in(0), UpdatedAt: f.in(0),
		}
		want.Mark = MarkAt(want.CreatedAt)
		assert.Equal(t, want, link)
		assert.Equal(t, want, f.get(ParseID(link.ID.Public())))
		byCode, err := f.GetByCode(f.ctx, f.caller, "HOP.example", "cafe\u0301/🦊")
		require.NoError(t, err)
		assert.Equal(t, want, byCode)
		targets, err := f.Targets(f.ctx, []ID{link.ID, Key("", "nothing")})
		require.NoError(t, err)
		assert.Equal(t, map[ID]Target{link.ID: want.Target()}, targets)

		want.Revision = 2
		f.update(link.ID, Edit{})
		assert.Equal(t, want, f.get(link.ID), "an edit keeps what it does not name")
	})

	s.run("follows the installation's style and lifetime unless told otherwise", func(t *testing.T, f *fixture) {
		f.Links = f.open(s.db, Options{CodeStyle: shortcode.Compact, Lifetime: time.Hour})
		links := f.createAll(
			Input{Settings: Settings{URL: page}},
			Input{Settings: Settings{URL: page}, Blanks: Null("expiresAt"), CodeStyle: shortcode.Secret, Prefix: new("sms/a")},
			Input{Settings: Settings{URL: page, StartsAt: f.in(5 * time.Hour)}},
		)
		assert.Regexp(t, `^\w{6}$`, links[0].Code)
		assert.Equal(t, f.in(time.Hour), links[0].ExpiresAt)
		assert.Regexp(t, `^sms/a/\w{22}$`, links[1].Code)
		assert.Zero(t, links[1].ExpiresAt)
		assert.Equal(t, f.in(6*time.Hour), links[2].ExpiresAt)
	})

	s.run("50 simultaneous creates of one alias give one link", func(t *testing.T, f *fixture) {
		errs := make([]error, 50)
		simultaneously(len(errs), func(i int) {
			_, errs[i] = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}, Alias: new("contested")}, "")
		})
		errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
		require.Len(t, errs, 49)
		for _, err := range errs {
			refused(t, err, "ALIAS_TAKEN alias")
		}
		assert.Equal(t, 1, f.count())
	})

	s.run("a bad item does not stop the rest", func(t *testing.T, f *fixture) {
		results, err := f.CreateMany(f.ctx, f.caller, []Input{
			{Settings: Settings{URL: page}, Alias: new("twice")}, {Settings: Settings{URL: "ftp://example.com"}}, {Settings: Settings{URL: page}, Alias: new("twice")}, {Settings: Settings{URL: page}},
		}, "")
		require.NoError(t, err)
		assert.Equal(t, "twice", results[0].Link.Code)
		refused(t, results[1].Err, "INVALID_URL url")
		refused(t, results[2].Err, "ALIAS_TAKEN alias")
		assert.Len(t, results[3].Link.Code, 7)
		assert.Equal(t, 2, f.count())

		_, err = f.CreateMany(f.ctx, f.caller, make([]Input, MaxBulk+1), "")
		refused(t, err, "LIMIT_EXCEEDED inputs")
	})

	s.run("a proposed code that is taken is replaced", func(t *testing.T, f *fixture) {
		redis := testenv.Redis(t).Client()
		f.codes = shortcode.NewGenerator(s.db, redis, 1)
		taken := f.create(Input{Settings: Settings{URL: page}, Alias: new("Pooled7")})
		for _, key := range []string{"", "key"} {
			require.NoError(t, redis.SAdd(f.ctx, "hopline:pool", taken.Code).Err())
			made, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: "https://example.org/"}}, key)
			require.NoError(t, err)
			assert.NotEqual(t, taken.ID, made.Link.ID)
		}
		assert.Equal(t, taken, f.get(taken.ID))
		assert.Equal(t, 3, f.count())
	})

	s.run("a first segment belongs to the first workspace that uses it", func(t *testing.T, f *fixture) {
		other := s.server(t)
		_, err := other.Create(f.ctx, other.caller, Input{Settings: Settings{URL: "nope:"}, Alias: new("shop/x")}, "")
		refused(t, err, "INVALID_URL url")
		f.createAll(Input{Settings: Settings{URL: page}, Alias: new("shop/a")}, Input{Settings: Settings{URL: page}, Prefix: new("shop")})

		_, err = other.Create(f.ctx, other.caller, Input{Settings: Settings{URL: page}, Alias: new("shop/b")}, "")
		refused(t, err, "ALIAS_TAKEN alias")
		_, err = other.Create(f.ctx, other.caller, Input{Settings: Settings{URL: page}, Prefix: new("shop/deep")}, "")
		refused(t, err, "ALIAS_TAKEN prefix")
		_, err = other.Update(f.ctx, other.caller, other.create(Input{Settings: Settings{URL: page}}).ID, Edit{Alias: Set("shop/b")})
		refused(t, err, "ALIAS_TAKEN alias")

		won := make([]bool, 8)
		simultaneously(len(won), func(i int) {
			_, err := f.Create(f.ctx, newCaller(), Input{Settings: Settings{URL: page}, Prefix: new("raced")}, "")
			won[i] = err == nil
		})
		assert.Len(t, slices.DeleteFunc(won, func(w bool) bool { return !w }), 1)
	})

	s.run("fails as unreachable while MongoDB is frozen, then recovers", func(t *testing.T, f *fixture) {
		proxy := testenv.Proxy(t, s.url)
		proxy.Freeze()
		db, err := mongodb.Connect(proxy.URL)
		require.NoError(t, err)
		defer db.Client().Disconnect(f.ctx) //nolint:errcheck // The test is over.
		f.Links = f.open(db, Options{CodeStyle: shortcode.Compact})
		_, err = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}}, "")
		assert.True(t, mongodb.Unreachable(err), "%v", err)
		proxy.Restore()
		testenv.Eventually(t, "a create", func() bool {
			_, err := f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}}, "")
			return err == nil
		})
	})
}

func TestReuseExisting(t *testing.T) {
	s := newSite(t)
	reuse := func(f *fixture, in Input) Result {
		in.ReuseExisting = true
		result, err := f.Create(f.ctx, f.caller, in, "")
		require.NoError(f.t, err)
		return result
	}

	s.run("finds the link made from the same input, and no other", func(t *testing.T, f *fixture) {
		f.Links = f.open(s.db, Options{Lifetime: time.Hour})
		for _, in := range []Input{{Settings: Settings{URL: page, Tags: []string{"a", "b"}}}, {Settings: Settings{URL: page}, Alias: new("again")}} {
			link := f.create(in)
			f.clock.Advance(time.Minute)
			slices.Reverse(in.Tags)
			assert.Equal(t, Result{Link: link, Reused: true}, reuse(f, in))
		}
		for _, in := range []Input{
			{Settings: Settings{URL: page}}, {Settings: Settings{URL: page + "/"}}, {Settings: Settings{URL: page, Title: "t"}}, {Settings: Settings{URL: page, ExternalID: "t"}}, {Settings: Settings{URL: page, Redirect: 301}},
			{Settings: Settings{URL: page}, CodeStyle: shortcode.Secret}, {Settings: Settings{URL: page}, Prefix: new("p")}, {Settings: Settings{URL: page, MaxClicks: 1}},
			{Settings: Settings{URL: page}, Blanks: Null("expiresAt")}, {Settings: Settings{URL: page, Metadata: JSON("1")}},
		} {
			assert.False(t, reuse(f, in).Reused, "%+v", in)
		}
		f.caller = newCaller()
		assert.False(t, reuse(f, Input{Settings: Settings{URL: page}}).Reused, "another workspace")
	})

	s.run("passes over a link that is edited or not active", func(t *testing.T, f *fixture) {
		f.Links = f.open(s.db, Options{Lifetime: time.Hour})
		in := Input{Settings: Settings{URL: page}}
		for name, spoil := range map[string]func(ID){
			"retitled": func(id ID) { f.update(id, Edit{Settings: Settings{Title: "new"}}) },
			"renamed":  func(id ID) { f.update(id, Edit{Alias: Set("renamed")}) },
			"disabled": func(id ID) { f.update(id, Edit{Settings: Settings{Disabled: true}}) },
			"deleted":  func(id ID) { require.NoError(t, f.Delete(f.ctx, f.caller, id)) },
			"expired":  func(ID) { f.clock.Advance(time.Hour) },
		} {
			spoil(reuse(f, in).Link.ID)
			assert.False(t, reuse(f, in).Reused, name)
		}
		f.update(reuse(f, in).Link.ID, Edit{Settings: Settings{URL: page}, Blanks: Zero("disabled")})
		assert.True(t, reuse(f, in).Reused, "an edit that changes nothing")
	})

	s.run("works within one call, and past a crowd of equal links", func(t *testing.T, f *fixture) {
		f.createAll(slices.Repeat([]Input{{Settings: Settings{URL: page}}}, 5)...)
		rare := f.create(Input{Settings: Settings{URL: page + "/rare"}})
		fresh := Input{Settings: Settings{URL: page + "/fresh"}, ReuseExisting: true}
		results, err := f.CreateMany(f.ctx, f.caller, []Input{
			fresh, {Settings: Settings{URL: page}, ReuseExisting: true}, fresh, {Settings: Settings{URL: rare.URL}, ReuseExisting: true}, {Settings: Settings{URL: fresh.URL}},
		}, "key")
		require.NoError(t, err)
		assert.False(t, results[0].Reused)
		assert.True(t, results[1].Reused)
		assert.Equal(t, Result{Link: results[0].Link, Reused: true}, results[2])
		assert.Equal(t, Result{Link: rare, Reused: true}, results[3])
		assert.Equal(t, 8, f.count())
	})
}

func TestAnExpiryInDaysIsTheSameInputWheneverItComes(t *testing.T) {
	f := newSite(t).server(t)
	week := Input{Settings: Settings{URL: page}, ExpiresInDays: new(7)}
	first, err := f.Create(f.ctx, f.caller, week, "key")
	require.NoError(t, err)
	assert.Equal(t, f.in(7*24*time.Hour), first.Link.ExpiresAt)

	f.clock.Advance(time.Hour)
	again, err := f.Create(f.ctx, f.caller, week, "key")
	require.NoError(t, err)
	assert.Equal(t, first.Link.ID, again.Link.ID)
	_, err = f.Create(f.ctx, f.caller, Input{Settings: Settings{URL: page}, ExpiresInDays: new(8)}, "key")
	refused(t, err, "IDEMPOTENCY_CONFLICT idempotencyKey")
	assert.Equal(t, first.Link.ID, f.create(Input{Settings: Settings{URL: page}, ExpiresInDays: new(7), ReuseExisting: true}).ID)
	assert.NotEqual(t, first.Link.ID, f.create(Input{Settings: Settings{URL: page}, ReuseExisting: true}).ID)

	for _, in := range []Input{
		{Settings: Settings{URL: page}, ExpiresInDays: new(0)},
		{Settings: Settings{URL: page}, ExpiresInDays: new(36501)},
		{Settings: Settings{URL: page, ExpiresAt: f.in(time.Hour)}, ExpiresInDays: new(1)},
	} {
		_, err = f.Create(f.ctx, f.caller, in, "")
		refused(t, err, "INVALID expiresInDays")
	}
}
