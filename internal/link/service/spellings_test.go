package service_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/service"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
)

func aliasInput(alias string) link.Input {
	return link.Input{Settings: link.Settings{URL: linktest.Page}, Alias: &alias}
}

func forwardingInput(alias string) link.Input {
	in := aliasInput(alias)
	in.ForwardPath = true
	return in
}

func tryCreate(f *linktest.Fixture, caller auth.Caller, in link.Input) error {
	_, err := f.Create(f.Ctx, caller, in, "")
	return err
}

func TestCodesInAnyLetterCase(t *testing.T) {
	s := linktest.NewSite(t)
	s.Run("another spelling is taken, also in the trash and once erased", func(t *testing.T, f *linktest.Fixture) {
		other := f.MustCreate(aliasInput("other"))
		for _, alias := range []string{"promo", "Summer", "a1b2", "X9y8", "Straße"} {
			made := f.MustCreate(aliasInput(alias))
			for _, step := range []func(){
				func() {},
				func() { require.NoError(t, f.Delete(f.Ctx, f.Caller, made.ID, nil)) },
				func() { f.MustErase(made.ID) },
			} {
				step()
				for _, spelling := range []string{strings.ToUpper(alias), shortcode.Fold(alias)} {
					linktest.Refused(t, tryCreate(f, linktest.NewCaller(), aliasInput(spelling)), "ALIAS_TAKEN alias")
					_, err := f.Update(f.Ctx, f.Caller, other.ID, link.Edit{Alias: link.Set(spelling)})
					linktest.Refused(t, err, "ALIAS_TAKEN alias")
					assert.Equal(t, made.ID, f.Reached(spelling))
				}
			}
		}
	})
	s.Run("a link can be renamed to its own spellings", func(t *testing.T, f *linktest.Fixture) {
		made := f.MustCreate(aliasInput("Menu"))
		for _, alias := range []string{"MENU", "menu", "Menu", "c4rd", "Z9z9"} {
			assert.Equal(t, alias, f.MustUpdate(made.ID, link.Edit{Alias: link.Set(alias)}).Code)
			assert.Equal(t, made.ID, f.Target(link.Key("", alias)).ID)
		}
		for _, spelling := range []string{"mEnU", "C4RD", "z9Z9"} {
			assert.Equal(t, made.ID, f.Reached(spelling))
		}
	})
	s.Run("the first input of a call wins, and a retry or a reuse gets its link", func(t *testing.T, f *linktest.Fixture) {
		for range 2 {
			results, err := f.CreateMany(f.Ctx, f.Caller, []link.Input{aliasInput("one"), aliasInput("ONE"), aliasInput("TWO"), aliasInput("two")}, "key")
			require.NoError(t, err)
			for pair := range slices.Chunk(results, 2) {
				require.NoError(t, pair[0].Err)
				linktest.Refused(t, pair[1].Err, "ALIAS_TAKEN alias")
			}
		}
		again := aliasInput("TWO")
		again.ReuseExisting = true
		assert.Equal(t, link.Key("", "TWO"), f.MustCreate(again).ID)
	})
	s.Run("one of simultaneous spellings wins", func(t *testing.T, f *linktest.Fixture) {
		for round := range 10 {
			spellings := []string{"race", "Race", "RACE", "rAce"}
			errs, renamed := make([]error, len(spellings)), f.MustCreateAll(linktest.Pages(1)...)[0]
			linktest.Simultaneously(len(spellings), func(i int) {
				if alias := fmt.Sprint(spellings[i], round); i == round%len(spellings) {
					_, errs[i] = f.Update(f.Ctx, f.Caller, renamed.ID, link.Edit{Alias: link.Set(alias)})
				} else {
					errs[i] = tryCreate(f, f.Caller, aliasInput(alias))
				}
			})
			refusals := slices.DeleteFunc(errs, func(err error) bool { return err == nil })
			require.Len(t, refusals, len(spellings)-1)
			for _, err := range refusals {
				linktest.Refused(t, err, "ALIAS_TAKEN alias")
			}
		}
	})
	s.Run("only readable codes are generated for any case", func(t *testing.T, f *linktest.Fixture) {
		for style, anyCase := range map[shortcode.Style]bool{shortcode.Readable: true, shortcode.Compact: false, shortcode.Random: false, shortcode.Secret: false} {
			inputs := slices.Repeat([]link.Input{{Settings: link.Settings{URL: linktest.Page}, CodeStyle: style}}, 500)
			inputs[0].Prefix = new("Hats")
			var keys []link.ID
			for _, made := range f.MustCreateAll(inputs...) {
				keys = append(keys, made.ID.AnyCase())
				require.False(t, shortcode.LooksTyped(made.Code), made.Code)
			}
			targets, err := f.Targets(f.Ctx, keys)
			require.NoError(t, err)
			assert.Len(t, targets, map[bool]int{true: len(keys)}[anyCase], style)
		}
	})
	s.Run("a create that failed halfway does not keep the spellings", func(t *testing.T, f *linktest.Fixture) {
		for left, wanted := range map[string]string{"Lost": "lost", "Gone": "GONE"} {
			key := link.Key("", left)
			_, err := f.ReserveSpellings(f.Ctx, []store.NewCode{{Key: key, Link: key, AnyCase: true}})
			require.NoError(t, err)
			assert.Empty(t, f.Reached(wanted))
			f.Clock.Advance(time.Minute)
			assert.Equal(t, f.MustCreate(aliasInput(wanted)).ID, f.Reached(left))
		}

		key, renamed := link.Key("", "Left"), f.MustCreate(aliasInput("renamed"))
		_, err := f.ReserveSpellings(f.Ctx, []store.NewCode{{Key: key, Link: key, AnyCase: true}})
		require.NoError(t, err)
		f.Clock.Advance(time.Minute)
		f.MustUpdate(renamed.ID, link.Edit{Alias: link.Set("left")})
		assert.Equal(t, renamed.ID, f.Reached("Left"))
	})
	s.Run("a first segment is one workspace's in any case", func(t *testing.T, f *linktest.Fixture) {
		f.MustCreateAll(aliasInput("Shop/a"), aliasInput("SHOP/b"), aliasInput("store/a"))
		for i, alias := range []string{"shop/x", "Shop/x", "sHop/x", "Store/x"} {
			linktest.Refused(t, tryCreate(f, linktest.NewCaller(), aliasInput(alias)), "ALIAS_TAKEN alias")
			f.MustCreate(aliasInput(fmt.Sprint(alias, i)))
		}
	})
	s.Run("the address of the YOURLS API is no new alias", func(t *testing.T, f *linktest.Fixture) {
		linktest.Refused(t, tryCreate(f, f.Caller, aliasInput("YOURLS-api.php")), "INVALID_ALIAS alias")
		_, err := f.Update(f.Ctx, f.Caller, f.MustCreate(aliasInput("yourls")).ID, link.Edit{Alias: link.Set("yourls-api.php")})
		linktest.Refused(t, err, "INVALID_ALIAS alias")
	})
}

func TestTheFirstReleasesAliasesGainTheirSpellings(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	for _, code := range []string{"Summer", "Big-Sale", "Pair", "pair", "4c92XbA", "3xk9a2b"} {
		_, err := f.Collection.InsertOne(f.Ctx, bson.M{"_id": link.Key("", code), "workspace": f.Caller.Workspace, "url": linktest.Page, "revision": 1})
		require.NoError(t, err)
	}
	first, second := f.Caller, linktest.NewCaller()
	_, err := f.Site.DB.Collection("link_prefixes").InsertMany(f.Ctx, []bson.M{
		{"_id": " Old", "workspace": first.Workspace}, {"_id": " Two", "workspace": first.Workspace}, {"_id": " two", "workspace": second.Workspace},
	})
	require.NoError(t, err)
	for _, step := range store.Schema.Steps {
		require.NoError(t, step.Run(f.Ctx, f.Site.DB))
	}
	require.NoError(t, f.Reindex(f.Ctx))

	for spelling, code := range map[string]string{"summer": "Summer", "BIG-SALE": "Big-Sale", "Pair": "Pair", "pair": "pair", "PAIR": "pair"} {
		assert.Equal(t, link.Key("", code), f.Reached(spelling))
	}
	assert.Empty(t, f.Reached("4c92xba"))
	assert.Empty(t, f.Reached("3XK9A2B"))
	linktest.Refused(t, tryCreate(f, second, aliasInput("old/x")), "ALIAS_TAKEN alias")
	linktest.Refused(t, tryCreate(f, second, aliasInput("Two/x")), "ALIAS_TAKEN alias")
	assert.NoError(t, tryCreate(f, first, aliasInput("Two/a")))
	assert.NoError(t, tryCreate(f, second, aliasInput("two/b")))
}

func TestNobodyElseGetsACodeBeneathAForwardingLink(t *testing.T) {
	s := linktest.NewSite(t)
	forward := link.Edit{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{ForwardPath: true}}}}
	s.Run("made, edited or renamed, and in the trash", func(t *testing.T, f *linktest.Fixture) {
		docs, late := f.MustCreate(forwardingInput("Docs")), f.MustCreate(aliasInput("late"))
		f.MustUpdate(docs.ID, link.Edit{Alias: link.Set("manual")})
		f.MustUpdate(late.ID, forward)
		require.NoError(t, f.Delete(f.Ctx, f.Caller, docs.ID, nil))
		for _, segment := range []string{"docs", "Docs", "MANUAL", "late"} {
			stranger := linktest.NewCaller()
			linktest.Refused(t, tryCreate(f, stranger, aliasInput(segment+"/x")), "ALIAS_TAKEN alias")
			linktest.Refused(t, tryCreate(f, stranger, link.Input{Settings: link.Settings{URL: linktest.Page}, Prefix: &segment}), "ALIAS_TAKEN prefix")
		}
		f.MustCreate(aliasInput("late/x"))
	})
	s.Run("a segment that another has cannot be forwarded", func(t *testing.T, f *linktest.Fixture) {
		for _, alias := range []string{"shop/x", "store/x"} {
			require.NoError(t, tryCreate(f, linktest.NewCaller(), aliasInput(alias)))
		}
		linktest.Refused(t, tryCreate(f, f.Caller, forwardingInput("SHOP")), "ALIAS_TAKEN alias")
		_, err := f.Update(f.Ctx, f.Caller, f.MustCreate(aliasInput("shop")).ID, forward)
		linktest.Refused(t, err, "ALIAS_TAKEN forwardPath")

		made := f.MustCreate(forwardingInput("mine"))
		_, err = f.Update(f.Ctx, f.Caller, made.ID, link.Edit{Alias: link.Set("store")})
		linktest.Refused(t, err, "ALIAS_TAKEN alias")
		f.MustUpdate(made.ID, link.Edit{Alias: link.Set("store"), Blanks: link.Zero("forwardPath")})
		_, err = f.Restore(f.Ctx, f.Caller, made.ID, 1, service.RestoreOptions{})
		linktest.Refused(t, err, "ALIAS_TAKEN forwardPath")
	})
	s.Run("a refused create claims nothing", func(t *testing.T, f *linktest.Fixture) {
		f.MustCreate(aliasInput("blog"))
		for _, alias := range []string{"blog", "Blog"} {
			linktest.Refused(t, tryCreate(f, linktest.NewCaller(), forwardingInput(alias)), "ALIAS_TAKEN alias")
		}
		f.MustCreate(aliasInput("blog/x"))
	})
	s.Run("a bulk edit claims for all of its links at once", func(t *testing.T, f *linktest.Fixture) {
		require.NoError(t, tryCreate(f, linktest.NewCaller(), aliasInput("theirs/x")))
		made := f.MustCreateAll(append(linktest.Pages(100), aliasInput("theirs"))...)
		var commands atomic.Int64
		results, err := f.Watched(func(string) { commands.Add(1) }).UpdateMany(f.Ctx, f.Caller, linktest.IDsOf(made), service.BulkEdit{Edit: forward})
		require.NoError(t, err)
		assert.Less(t, commands.Load(), int64(30))
		linktest.Refused(t, results[100].Err, "ALIAS_TAKEN forwardPath")
		for _, result := range results[:100] {
			require.NoError(t, result.Err)
			assert.True(t, result.Link.ForwardPath)
		}
		linktest.Refused(t, tryCreate(f, linktest.NewCaller(), aliasInput(strings.ToLower(made[0].Code)+"/x")), "ALIAS_TAKEN alias")
	})
	s.Run("a generated code is not refused for a segment that it meets by chance", func(t *testing.T, f *linktest.Fixture) {
		var record struct{ Slots []struct{ Key link.ID } }
		watched := f.Watched(func(string) {
			// The idempotency record has the code before anything is claimed for it.
			if record.Slots == nil && f.Idempotency.FindOne(f.Ctx, bson.M{"_id": link.Digest(string(f.Caller.Workspace), f.Caller.ID, "key")}).Decode(&record) == nil {
				assert.NoError(t, tryCreate(f, linktest.NewCaller(), aliasInput(record.Slots[0].Key.Folded().Code()+"/x")))
			}
		})
		in := forwardingInput("")
		in.Alias = nil
		made, err := watched.Create(f.Ctx, f.Caller, in, "key")
		require.NoError(t, err)
		assert.Equal(t, record.Slots[0].Key, made.Link.ID)
	})
	s.Run("the paths go with a moved link", func(t *testing.T, f *linktest.Fixture) {
		next := linktest.NewCaller()
		moveAway(f, next, linktest.IDsOf(f.MustCreateAll(forwardingInput("Wiki"), forwardingInput("team/a")))...)
		f.MustCreate(aliasInput("team/b"))
		for _, alias := range []string{"wiki/x", "team/A/x"} {
			linktest.Refused(t, tryCreate(f, f.Caller, aliasInput(alias)), "ALIAS_TAKEN alias")
		}
		_, err := f.NextMove(f.Ctx, 10, new(auth.WorkspaceID))
		require.NoError(t, err)
		assert.NoError(t, tryCreate(f, next, aliasInput("wiki/x")))
		assert.NoError(t, tryCreate(f, next, aliasInput("Wiki/y")))
	})
}

// This has a site of its own, since NextMove takes any workspace's move.
func TestAForwardingLinkKeepsItsSegmentWhenALinkBeneathItMoves(t *testing.T) {
	f, next := linktest.NewSite(t).Server(t), linktest.NewCaller()
	moveAway(f, next, f.MustCreateAll(forwardingInput("Guide"), aliasInput("guide/faq"))[1].ID)
	_, err := f.NextMove(f.Ctx, 10, new(auth.WorkspaceID))
	require.NoError(t, err)
	linktest.Refused(t, tryCreate(f, next, aliasInput("guide/x")), "ALIAS_TAKEN alias")
	f.MustCreate(aliasInput("guide/x"))
}

func TestDestinationsOfOtherSchemes(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	to := func(url string) link.Input { return link.Input{Settings: link.Settings{URL: url}} }
	anonymous := f.With(auth.CreateLinks)
	anonymous.Anonymous = true
	for _, url := range []string{"mailto:a@example.com?subject=Hi%20there", "tel:+15550100", "SMS:+15550100?&body=x"} {
		in := to(url)
		linktest.Refused(t, tryCreate(f, anonymous, in), "INVALID_URL url")
		in.FetchTitle, in.FallbackURL, in.Rules = true, url, []routing.Rule{{Devices: []string{"mobile"}, URL: url}}
		made := f.MustCreate(in)
		assert.Equal(t, []string{url, url, url}, []string{made.URL, made.FallbackURL, made.Rules[0].URL})
		assert.False(t, made.FetchingTitle)
	}

	lenient := f.Open(f.Site.DB, store.Options{Schemes: []string{"spotify", "javascript", "data", "file"}})
	for _, url := range []string{"javascript:alert(1)", " JavaScript:x", "java\tscript:x", "data:text/html,x", "file:///x", "tel:", "ftp://example.com/"} {
		_, err := lenient.Create(f.Ctx, f.Caller, to(url), "")
		linktest.Refused(t, err, "INVALID_URL url")
	}
	made, err := lenient.Create(f.Ctx, f.Caller, to("spotify:album:1"), "")
	require.NoError(t, err)

	// The fixture's own store lacks the setting, as after it is withdrawn.
	id := made.Link.ID
	linktest.Refused(t, tryCreate(f, f.Caller, to(made.Link.URL)), "INVALID_URL url")
	f.MustUpdate(id, link.Edit{Settings: link.Settings{URL: made.Link.URL, Title: "Kept"}})
	assert.Equal(t, made.Link.URL, f.Target(id).URL)
	edit := link.Edit{Settings: link.Settings{URL: linktest.Page}}
	edit.DeepLinks.IOS = made.Link.URL
	f.MustUpdate(id, edit)
	_, err = f.Restore(f.Ctx, f.Caller, id, 1, service.RestoreOptions{})
	linktest.Refused(t, err, "INVALID_URL url")
	edit.Rules = []routing.Rule{{Devices: []string{"mobile"}, URL: made.Link.URL}}
	_, err = f.Update(f.Ctx, f.Caller, id, edit)
	linktest.Refused(t, err, "INVALID_URL rules.0.url")
}
