package service_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/service"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/ratelimit"
)

func upsertOf(externalID string, changes ...func(*service.UpsertInput)) service.UpsertInput {
	in := service.UpsertInput{Input: link.Input{Settings: link.Settings{URL: linktest.Page, ExternalID: externalID}}}
	for _, change := range changes {
		change(&in)
	}
	return in
}

func upsertTitle(title string) func(*service.UpsertInput) {
	return func(in *service.UpsertInput) { in.Title = title }
}

func upsertAlias(alias string) func(*service.UpsertInput) {
	return func(in *service.UpsertInput) { in.Alias = &alias }
}

// upserted returns the results, having checked their outcomes. A refused input has the outcome "-".
func upserted(f *linktest.Fixture, outcomes string, inputs ...service.UpsertInput) []service.UpsertResult {
	f.T.Helper()
	results, err := f.UpsertMany(f.Ctx, f.Caller, inputs)
	require.NoError(f.T, err)
	require.Len(f.T, results, len(strings.Fields(outcomes)))
	for i, want := range strings.Fields(outcomes) {
		require.EqualValues(f.T, strings.Trim(want, "-"), results[i].Outcome, "input %d: %v", i, results[i].Err)
	}
	return results
}

func TestUpsert(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("the same input changes nothing, and another keeps what it leaves out", func(t *testing.T, f *linktest.Fixture) {
		f.Links = f.Open(s.DB, store.Options{Passwords: password.New(password.Cheap), Lifetime: time.Hour})
		full := upsertOf("a", upsertAlias("Upserted"), func(in *service.UpsertInput) {
			in.URL, in.Tags, in.Metadata, in.MaxClicks = "example.com/a b", []string{" x "}, `{"list": 4}`, 3
			in.Password, in.ExpiresInDays, in.Blanks = new("open sesame"), new(2), link.Null("redirectType", "fallbackWhenBroken", "title")
		})
		made := upserted(f, "CREATED", full)[0].Link
		f.MustUpdate(made.ID, link.Edit{Settings: link.Settings{Disabled: true}})
		before := f.MustGet(made.ID)
		f.Relay()
		f.Clock.Advance(time.Hour)
		assert.Equal(t, before, upserted(f, "UNCHANGED", full)[0].Link)
		assert.Empty(t, f.Relay())

		want := before.Settings
		want.URL, want.Title = linktest.Page, "Spring"
		assert.Equal(t, want, upserted(f, "UPDATED", upsertOf("a", upsertTitle("Spring")))[0].Link.Settings)
		lifted := upserted(f, "UPDATED", upsertOf("a", func(in *service.UpsertInput) { in.ClearPassword, in.Blanks = true, link.Null("maxClicks") }))
		assert.False(t, lifted[0].Link.Restricted())
		assert.True(t, upserted(f, "UPDATED", full)[0].Link.Protected())
		full.Password = new("another")
		upserted(f, "UPDATED", full)
	})

	s.Run("inputs with one external id are merged in order", func(t *testing.T, f *linktest.Fixture) {
		first := upsertOf("a", upsertTitle("One"), func(in *service.UpsertInput) { in.Tags, in.MaxClicks = []string{"kept"}, 2 })
		last := upsertOf("a", upsertTitle("Two"), func(in *service.UpsertInput) { in.Blanks = link.Null("maxClicks") })
		got := upserted(f, "CREATED CREATED UNCHANGED UPDATED", first, upsertOf("b"), first, last)[0].Link
		assert.Equal(t, []any{"Two", []string{"kept"}, 0}, []any{got.Title, got.Tags, got.MaxClicks})
		upserted(f, "UNCHANGED UNCHANGED", first, last)
		assert.Equal(t, 2, f.Total())
	})

	s.Run("only a live link of the workspace that has the id now is found", func(t *testing.T, f *linktest.Fixture) {
		f.Workspaces = linktest.Makers{}
		inputs := []service.UpsertInput{upsertOf("trashed"), upsertOf("erased"), upsertOf("moved"), upsertOf("edited")}
		made := upserted(f, "CREATED CREATED CREATED CREATED", inputs...)
		require.NoError(t, f.Delete(f.Ctx, f.Caller, made[0].Link.ID, nil))
		require.NoError(t, f.Delete(f.Ctx, f.Caller, made[1].Link.ID, nil))
		f.MustErase(made[1].Link.ID)
		moved, err := f.Move(f.Ctx, f.Caller, []link.ID{made[2].Link.ID}, "elsewhere")
		require.NoError(t, err)
		require.NoError(t, moved[0].Err)
		f.MustUpdate(made[3].Link.ID, link.Edit{Settings: link.Settings{ExternalID: "renamed"}})
		f.MustCreate(upsertOf("plain").Input)
		upserted(f, "CREATED CREATED CREATED CREATED UNCHANGED UPDATED", append(inputs, upsertOf("renamed"), upsertOf("plain", upsertTitle("Found")))...)
		assert.Equal(t, link.Deleted, f.Status(made[0].Link.ID))
	})

	s.Run("a refused input stops no other, and can be corrected at once", func(t *testing.T, f *linktest.Fixture) {
		f.MustCreateAll(slices.Repeat([]link.Input{upsertOf("a shared one").Input}, 300)...)
		f.MustCreateAll(upsertOf("held", upsertAlias("held-alias")).Input, upsertOf("z").Input)
		results := upserted(f, "- - - - - - UNCHANGED", upsertOf("a shared one"), upsertOf(""), upsertOf(strings.Repeat("x", 256)),
			upsertOf("new", upsertAlias("held-alias")), upsertOf("bad", func(in *service.UpsertInput) { in.URL = "https://listed.example/" }),
			upsertOf("held", func(in *service.UpsertInput) { in.Domain = new("brand.example") }), upsertOf("z"))
		for i, want := range []string{"CONFLICT externalId", "INVALID externalId", "LIMIT_EXCEEDED externalId", "ALIAS_TAKEN alias", "URL_BLOCKED url", "INVALID domain"} {
			linktest.Refused(t, results[i].Err, want)
		}
		linktest.Refused(t, upserted(f, "-", upsertOf("new", upsertAlias("Held-Alias")))[0].Err, "ALIAS_TAKEN alias")
		upserted(f, "CREATED CREATED -", upsertOf("new", upsertAlias("free-alias")), upsertOf("bad"), upsertOf("z", upsertAlias("held-alias")))
	})

	s.Run("a call over either quota changes nothing, and unchanged links are free", func(t *testing.T, f *linktest.Fixture) {
		f.Links = f.Open(s.DB, store.Options{Limiter: ratelimit.New(nil, nil, f.Clock.Now, testenv.Logger(t))})
		f.Caller.Quota = auth.Quota{Account: "partner", LinksPerHour: 3, EditsPerHour: 1}
		upserted(f, "CREATED CREATED", upsertOf("a"), upsertOf("b"))
		for _, inputs := range [][]service.UpsertInput{
			{upsertOf("a", upsertTitle("No")), upsertOf("c"), upsertOf("d")},
			{upsertOf("a", upsertTitle("No")), upsertOf("b", upsertTitle("No")), upsertOf("c")},
		} {
			_, err := f.UpsertMany(f.Ctx, f.Caller, inputs)
			require.ErrorContains(t, err, "an hour")
		}
		last := []service.UpsertInput{upsertOf("a"), upsertOf("b", upsertTitle("Yes")), upsertOf("c")}
		assert.Empty(t, upserted(f, "UNCHANGED UPDATED CREATED", last...)[0].Link.Title)
		upserted(f, "UNCHANGED UNCHANGED UNCHANGED", last...)
	})

	s.Run("a call that dies at any point leaves nothing stuck", func(t *testing.T, f *linktest.Fixture) {
		for dies, finished := 1, false; !finished; dies++ {
			ctx, cancel := context.WithCancel(f.Ctx)
			commands := 0
			dying := f.Watched(func(string) {
				if commands++; commands == dies {
					cancel()
				}
			})
			same, other := upsertOf(fmt.Sprint("same", dies)), upsertOf(fmt.Sprint("other", dies))
			_, err := dying.UpsertMany(ctx, f.Caller, []service.UpsertInput{same, other})
			cancel()
			finished = err == nil
			_, err = f.Upsert(f.Ctx, f.Caller, same)
			require.NoError(t, err)

			f.Clock.Advance(time.Minute)
			other.Alias = new(fmt.Sprint("after-a-crash-", dies))
			got, err := f.Upsert(f.Ctx, f.Caller, other)
			require.NoError(t, err)
			require.Equal(t, *other.Alias, got.Link.Code)
			require.Equal(t, 2*dies, f.Total())
		}
	})

	s.Run("servers that send the same ids in other batches at once make one link of each", func(t *testing.T, f *linktest.Fixture) {
		const servers, ids = 4, 120
		results := make([][]service.UpsertResult, servers)
		linktest.Simultaneously(servers, func(n int) {
			server := f.Open(s.DB, store.Options{})
			for batch := range slices.Chunk(rand.New(rand.NewPCG(uint64(n/2), 1)).Perm(ids), 20*(n+1)) {
				var inputs []service.UpsertInput
				for _, id := range batch {
					switch inputs = append(inputs, upsertOf(fmt.Sprint(id))); id % 3 {
					case 0:
						inputs[len(inputs)-1].Alias = new(fmt.Sprint("Raced-", id))
					case 1:
						inputs[len(inputs)-1].CodeStyle = []shortcode.Style{shortcode.Random, shortcode.Secret}[n%2]
					}
				}
				got, err := server.UpsertMany(f.Ctx, f.Caller, inputs)
				assert.NoError(t, err)
				results[n] = append(results[n], got...)
			}
		})
		outcomes := map[service.UpsertOutcome]int{}
		for _, result := range slices.Concat(results...) {
			require.NoError(t, result.Err)
			outcomes[result.Outcome]++
		}
		assert.Equal(t, map[service.UpsertOutcome]int{service.Created: ids, service.Unchanged: (servers - 1) * ids}, outcomes)
		assert.Equal(t, ids, f.Total())
	})

	s.Run("a large batch takes a few commands", func(t *testing.T, f *linktest.Fixture) {
		const size = 200 // A full batch could meet the call's deadline on a busy machine.
		commands := 0
		f.Links = f.Watched(func(string) { commands++ })
		for _, step := range [][2]string{{"One", "CREATED "}, {"One", "UNCHANGED "}, {"Two", "UPDATED "}} {
			inputs := make([]service.UpsertInput, size)
			for i := range inputs {
				inputs[i] = upsertOf(fmt.Sprint(i), upsertTitle(step[0]))
			}
			commands = 0
			upserted(f, strings.Repeat(step[1], size), inputs...)
			assert.Less(t, commands, 20, step[1])
		}
	})
}
