package service_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

func TestCreate(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("stores every field as given", func(t *testing.T, f *linktest.Fixture) {
		const metadata = `{"$a.b":12345678901234567890123,"":[1.10,"\u0000<"]}`
		made := f.MustCreate(link.Input{
			Settings: link.Settings{
				URL:        "example.com/a b?x",
				Title:      "$url",
				Tags:       []string{" b ", "a", "b"},
				ExternalID: "$id",
				Metadata:   link.JSON(" " + metadata),
				Redirect:   308,
				StartsAt:   f.In(time.Hour),
				ExpiresAt:  f.In(2 * time.Hour),
				MaxClicks:  3,
			},
			Alias: new("cafe\u0301/🦊"),
		})
		want := &link.Link{
			ID: link.Key("", "café/🦊"), Workspace: f.Caller.Workspace, Revision: 1,
			Settings: link.Settings{
				URL: "https://example.com/a%20b?x", Redirect: 308, StartsAt: f.In(time.Hour), ExpiresAt: f.In(2 * time.Hour),
				Title: "$url", Tags: []string{"b", "a"}, ExternalID: "$id", Metadata: link.JSON(metadata), MaxClicks: 3,
			},
			Code: "café/🦊", Codes: []string{"café/🦊"}, Domain: "hop.example", ShortURL: "https://hop.example/s/caf%C3%A9/%F0%9F%A6%8A",
			CreatedAt: f.In(0), CreatedBy: link.ActorOf(f.Caller), UpdatedAt: f.In(0),
		}
		want.ScreenedAt = link.StampAt(want.CreatedAt)
		assert.Equal(t, want, made)
		assert.Equal(t, want, f.MustGet(link.ParseID(made.ID.Public())))
		byCode, err := f.GetByCode(f.Ctx, f.Caller, "HOP.example", "cafe\u0301/🦊")
		require.NoError(t, err)
		assert.Equal(t, want, byCode)
		targets, err := f.Targets(f.Ctx, []link.ID{made.ID, link.Key("", "nothing")})
		require.NoError(t, err)
		assert.Equal(t, map[link.ID]link.Target{made.ID: want.Target()}, targets)

		want.Revision = 2
		f.MustUpdate(made.ID, link.Edit{})
		assert.Equal(t, want, f.MustGet(made.ID), "an edit keeps what it does not name")
	})

	s.Run("follows the installation's style and lifetime unless told otherwise", func(t *testing.T, f *linktest.Fixture) {
		f.Links = f.Open(s.DB, store.Options{CodeStyle: shortcode.Compact, Lifetime: time.Hour})
		links := f.MustCreateAll(
			link.Input{Settings: link.Settings{URL: linktest.Page}},
			link.Input{Settings: link.Settings{URL: linktest.Page}, Blanks: link.Null("expiresAt"), CodeStyle: shortcode.Secret, Prefix: new("sms/a")},
			link.Input{Settings: link.Settings{URL: linktest.Page, StartsAt: f.In(5 * time.Hour)}},
		)
		assert.Regexp(t, `^\w{6}$`, links[0].Code)
		assert.Equal(t, f.In(time.Hour), links[0].ExpiresAt)
		assert.Regexp(t, `^sms/a/\w{22}$`, links[1].Code)
		assert.Zero(t, links[1].ExpiresAt)
		assert.Equal(t, f.In(6*time.Hour), links[2].ExpiresAt)
	})

	s.Run("50 simultaneous creates of one alias give one link", func(t *testing.T, f *linktest.Fixture) {
		errs := make([]error, 50)
		linktest.Simultaneously(len(errs), func(i int) {
			_, errs[i] = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("contested")}, "")
		})
		errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
		require.Len(t, errs, 49)
		for _, err := range errs {
			linktest.Refused(t, err, "ALIAS_TAKEN alias")
		}
		assert.Equal(t, 1, f.Total())
	})

	s.Run("a bad item does not stop the rest", func(t *testing.T, f *linktest.Fixture) {
		results, err := f.CreateMany(f.Ctx, f.Caller, []link.Input{
			{Settings: link.Settings{URL: linktest.Page}, Alias: new("twice")}, {Settings: link.Settings{URL: "ftp://example.com"}}, {Settings: link.Settings{URL: linktest.Page}, Alias: new("twice")}, {Settings: link.Settings{URL: linktest.Page}},
		}, "")
		require.NoError(t, err)
		assert.Equal(t, "twice", results[0].Link.Code)
		linktest.Refused(t, results[1].Err, "INVALID_URL url")
		linktest.Refused(t, results[2].Err, "ALIAS_TAKEN alias")
		assert.Len(t, results[3].Link.Code, 7)
		assert.Equal(t, 2, f.Total())

		_, err = f.CreateMany(f.Ctx, f.Caller, make([]link.Input, link.MaxBulk+1), "")
		linktest.Refused(t, err, "LIMIT_EXCEEDED inputs")
	})

	s.Run("a proposed code that is taken is replaced", func(t *testing.T, f *linktest.Fixture) {
		redis := testenv.Redis(t).Client()
		f.Generator = shortcode.NewGenerator(s.DB, redis, 1)
		taken := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("Pooled7")})
		for _, key := range []string{"", "key"} {
			require.NoError(t, redis.SAdd(f.Ctx, "hopline:pool", taken.Code).Err())
			made, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: "https://example.org/"}}, key)
			require.NoError(t, err)
			assert.NotEqual(t, taken.ID, made.Link.ID)
		}
		assert.Equal(t, taken, f.MustGet(taken.ID))
		assert.Equal(t, 3, f.Total())
	})

	s.Run("a first segment belongs to the first workspace that uses it", func(t *testing.T, f *linktest.Fixture) {
		other := s.Server(t)
		_, err := other.Create(f.Ctx, other.Caller, link.Input{Settings: link.Settings{URL: "nope:"}, Alias: new("shop/x")}, "")
		linktest.Refused(t, err, "INVALID_URL url")
		f.MustCreateAll(link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("shop/a")}, link.Input{Settings: link.Settings{URL: linktest.Page}, Prefix: new("shop")})

		_, err = other.Create(f.Ctx, other.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: new("shop/b")}, "")
		linktest.Refused(t, err, "ALIAS_TAKEN alias")
		_, err = other.Create(f.Ctx, other.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}, Prefix: new("shop/deep")}, "")
		linktest.Refused(t, err, "ALIAS_TAKEN prefix")
		_, err = other.Update(f.Ctx, other.Caller, other.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}}).ID, link.Edit{Alias: link.Set("shop/b")})
		linktest.Refused(t, err, "ALIAS_TAKEN alias")

		won := make([]bool, 8)
		linktest.Simultaneously(len(won), func(i int) {
			_, err := f.Create(f.Ctx, linktest.NewCaller(), link.Input{Settings: link.Settings{URL: linktest.Page}, Prefix: new("raced")}, "")
			won[i] = err == nil
		})
		assert.Len(t, slices.DeleteFunc(won, func(w bool) bool { return !w }), 1)
	})

	s.Run("fails as unreachable while MongoDB is frozen, then recovers", func(t *testing.T, f *linktest.Fixture) {
		proxy := testenv.Proxy(t, s.URL)
		proxy.Freeze()
		db, err := mongodb.Connect(proxy.URL)
		require.NoError(t, err)
		defer db.Client().Disconnect(f.Ctx) //nolint:errcheck // The test is over.
		f.Links = f.Open(db, store.Options{CodeStyle: shortcode.Compact})
		_, err = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}}, "")
		assert.True(t, mongodb.Unreachable(err), "%v", err)
		proxy.Restore()
		testenv.Eventually(t, "a create", func() bool {
			_, err := f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}}, "")
			return err == nil
		})
	})
}

func TestReuseExisting(t *testing.T) {
	s := linktest.NewSite(t)
	reuse := func(f *linktest.Fixture, in link.Input) link.Result {
		in.ReuseExisting = true
		result, err := f.Create(f.Ctx, f.Caller, in, "")
		require.NoError(f.T, err)
		return result
	}

	s.Run("finds the link made from the same input, and no other", func(t *testing.T, f *linktest.Fixture) {
		f.Links = f.Open(s.DB, store.Options{Lifetime: time.Hour})
		for _, in := range []link.Input{{Settings: link.Settings{URL: linktest.Page, Tags: []string{"a", "b"}}}, {Settings: link.Settings{URL: linktest.Page}, Alias: new("again")}} {
			made := f.MustCreate(in)
			f.Clock.Advance(time.Minute)
			slices.Reverse(in.Tags)
			assert.Equal(t, link.Result{Link: made, Reused: true}, reuse(f, in))
		}
		for _, in := range []link.Input{
			{Settings: link.Settings{URL: linktest.Page}}, {Settings: link.Settings{URL: linktest.Page + "/"}}, {Settings: link.Settings{URL: linktest.Page, Title: "t"}}, {Settings: link.Settings{URL: linktest.Page, ExternalID: "t"}}, {Settings: link.Settings{URL: linktest.Page, Redirect: 301}},
			{Settings: link.Settings{URL: linktest.Page}, CodeStyle: shortcode.Secret}, {Settings: link.Settings{URL: linktest.Page}, Prefix: new("p")}, {Settings: link.Settings{URL: linktest.Page, MaxClicks: 1}},
			{Settings: link.Settings{URL: linktest.Page}, Blanks: link.Null("expiresAt")}, {Settings: link.Settings{URL: linktest.Page, Metadata: link.JSON("1")}},
		} {
			assert.False(t, reuse(f, in).Reused, "%+v", in)
		}
		f.Caller = linktest.NewCaller()
		assert.False(t, reuse(f, link.Input{Settings: link.Settings{URL: linktest.Page}}).Reused, "another workspace")
	})

	s.Run("passes over a link that is edited or not active", func(t *testing.T, f *linktest.Fixture) {
		f.Links = f.Open(s.DB, store.Options{Lifetime: time.Hour})
		in := link.Input{Settings: link.Settings{URL: linktest.Page}}
		for name, spoil := range map[string]func(link.ID){
			"retitled": func(id link.ID) { f.MustUpdate(id, link.Edit{Settings: link.Settings{Title: "new"}}) },
			"renamed":  func(id link.ID) { f.MustUpdate(id, link.Edit{Alias: link.Set("renamed")}) },
			"disabled": func(id link.ID) { f.MustUpdate(id, link.Edit{Settings: link.Settings{Disabled: true}}) },
			"deleted":  func(id link.ID) { require.NoError(t, f.Delete(f.Ctx, f.Caller, id, nil)) },
			"expired":  func(link.ID) { f.Clock.Advance(time.Hour) },
		} {
			spoil(reuse(f, in).Link.ID)
			assert.False(t, reuse(f, in).Reused, name)
		}
		f.MustUpdate(reuse(f, in).Link.ID, link.Edit{Settings: link.Settings{URL: linktest.Page}, Blanks: link.Zero("disabled")})
		assert.True(t, reuse(f, in).Reused, "an edit that changes nothing")
	})

	s.Run("works within one call, and past a crowd of equal links", func(t *testing.T, f *linktest.Fixture) {
		f.MustCreateAll(slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page}}}, 5)...)
		rare := f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page + "/rare"}})
		fresh := link.Input{Settings: link.Settings{URL: linktest.Page + "/fresh"}, ReuseExisting: true}
		results, err := f.CreateMany(f.Ctx, f.Caller, []link.Input{
			fresh, {Settings: link.Settings{URL: linktest.Page}, ReuseExisting: true}, fresh, {Settings: link.Settings{URL: rare.URL}, ReuseExisting: true}, {Settings: link.Settings{URL: fresh.URL}},
		}, "key")
		require.NoError(t, err)
		assert.False(t, results[0].Reused)
		assert.True(t, results[1].Reused)
		assert.Equal(t, link.Result{Link: results[0].Link, Reused: true}, results[2])
		assert.Equal(t, link.Result{Link: rare, Reused: true}, results[3])
		assert.Equal(t, 8, f.Total())
	})
}

func TestAnExpiryInDaysIsTheSameInputWheneverItComes(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	week := link.Input{Settings: link.Settings{URL: linktest.Page}, ExpiresInDays: new(7)}
	first, err := f.Create(f.Ctx, f.Caller, week, "key")
	require.NoError(t, err)
	assert.Equal(t, f.In(7*24*time.Hour), first.Link.ExpiresAt)

	f.Clock.Advance(time.Hour)
	again, err := f.Create(f.Ctx, f.Caller, week, "key")
	require.NoError(t, err)
	assert.Equal(t, first.Link.ID, again.Link.ID)
	_, err = f.Create(f.Ctx, f.Caller, link.Input{Settings: link.Settings{URL: linktest.Page}, ExpiresInDays: new(8)}, "key")
	linktest.Refused(t, err, "IDEMPOTENCY_CONFLICT idempotencyKey")
	assert.Equal(t, first.Link.ID, f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, ExpiresInDays: new(7), ReuseExisting: true}).ID)
	assert.NotEqual(t, first.Link.ID, f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}, ReuseExisting: true}).ID)

	for _, in := range []link.Input{
		{Settings: link.Settings{URL: linktest.Page}, ExpiresInDays: new(0)},
		{Settings: link.Settings{URL: linktest.Page}, ExpiresInDays: new(36501)},
		{Settings: link.Settings{URL: linktest.Page, ExpiresAt: f.In(time.Hour)}, ExpiresInDays: new(1)},
	} {
		_, err = f.Create(f.Ctx, f.Caller, in, "")
		linktest.Refused(t, err, "INVALID expiresInDays")
	}
}
