package screening_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/link/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestLinksFollowTheLists(t *testing.T) {
	f := linktest.NewSite(t).Server(t)
	lists := listFiles(f, "one", "two")
	recheck := func(one, two string) { require.NoError(t, f.ReputationJob(time.Hour, lists(one, two)).Run(f.Ctx, nil)) }
	links := f.MustCreateAll(link.Input{Settings: link.Settings{URL: "https://www.bad.example/"}}, link.Input{Settings: link.Settings{URL: linktest.Page, FallbackURL: "https://bad.example/"}},
		link.Input{Settings: link.Settings{URL: "https://shared.example/malware"}}, link.Input{Settings: link.Settings{URL: "https://shared.example/fine"}}, link.Input{Settings: link.Settings{URL: "https://notbad.example/"}})
	expect := func(want ...link.Status) {
		t.Helper()
		for i, link := range links {
			assert.Equal(t, want[i], f.Status(link.ID), link.URL)
		}
	}

	recheck("bad.example https://shared.example/malware", "www.bad.example")
	expect(link.Blocked, link.Blocked, link.Blocked, link.Active, link.Active)
	assert.Equal(t, []link.Block{{Source: link.SourceList, Key: "one", Reason: "bad.example is on a block list."}}, f.MustGet(links[1].ID).Blocks)

	blockLinks(f, screening.Selection{ID: links[2].ID}, takedown)
	recheck("", "www.bad.example")
	expect(link.Blocked, link.Active, link.Blocked, link.Active, link.Active)

	load, unreadable := lists("", ""), errors.New("another source is down")
	err := f.ReputationJob(time.Hour, func(ctx context.Context) error { return errors.Join(load(ctx), unreadable) }).Run(f.Ctx, nil)
	require.ErrorIs(t, err, unreadable)
	expect(link.Active, link.Active, link.Blocked, link.Active, link.Active)
}

func TestAGainedEntryReadsOnlyItsLinks(t *testing.T) {
	s := linktest.NewSite(t)
	f := s.Server(t)
	f.MustCreateAll(link.Input{Settings: link.Settings{URL: "https://a.example/"}}, link.Input{Settings: link.Settings{URL: "https://www.bad.example/"}}, link.Input{Settings: link.Settings{URL: "https://bad-too.example/"}}, link.Input{Settings: link.Settings{URL: linktest.Page}})
	require.NoError(t, s.DB.RunCommand(f.Ctx, bson.M{"profile": 2}).Err())
	require.NoError(t, f.ReputationJob(time.Hour, listFiles(f, "one")("bad.example other-host.example")).Run(f.Ctx, nil))
	var query struct {
		Examined int `bson:"docsExamined"`
	}
	require.NoError(t, s.DB.Collection("system.profile").FindOne(f.Ctx, bson.M{"command.hint": store.ByHost, "nreturned": 1}).Decode(&query))
	assert.Equal(t, 1, query.Examined)
}

func TestALinkFromAServerWithOlderListsIsCaught(t *testing.T) {
	s := linktest.NewSite(t)
	f, stale := s.Server(t), s.Server(t)
	bad := link.Input{Settings: link.Settings{URL: "https://www.bad.example/"}}
	edited := stale.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
	require.NoError(t, f.ReputationJob(time.Hour, listFiles(f, "one")("bad.example")).Run(f.Ctx, nil))
	after := func(d time.Duration) {
		f.Clock.Advance(d)
		require.NoError(t, f.ListChangesJob().Run(f.Ctx, nil))
	}

	slipped := stale.MustCreate(bad)
	stale.MustUpdate(edited.ID, link.Edit{Settings: link.Settings{URL: bad.URL}})
	f.Clock.Advance(stale.In(10 * time.Second).Sub(f.In(0)))
	f.MustCreate(link.Input{Settings: link.Settings{URL: linktest.Page}})
	after(2 * time.Second)
	assert.Equal(t, link.Blocked, f.Status(slipped.ID))
	assert.Equal(t, link.Blocked, f.Status(edited.ID))

	late := stale.MustCreate(bad) // By a clock that is 12 seconds slow.
	after(time.Minute)
	assert.Equal(t, link.Blocked, f.Status(late.ID))
}

func TestALinkJustPastAFullPageWithTheSameStampIsCaught(t *testing.T) {
	s := linktest.NewSite(t)
	f, stale := s.Server(t), s.Server(t)
	require.NoError(t, f.ReputationJob(time.Hour, listFiles(f, "one")("bad.example")).Run(f.Ctx, nil))
	slipped := stale.MustCreate(link.Input{Settings: link.Settings{URL: "https://www.bad.example/"}})
	_, err := f.Collection.UpdateByID(f.Ctx, slipped.ID, bson.M{"$set": bson.M{"screenedWith": f.ListsDigest() + 1}})
	require.NoError(t, err)
	ahead := slices.Repeat([]bson.M{{"screenedAt": slipped.ScreenedAt, "screenedWith": f.ListsDigest()}}, screening.RescreenPage)
	_, err = f.Collection.InsertMany(f.Ctx, ahead)
	require.NoError(t, err)

	last, err := f.RescreenAfter(f.Ctx, 0, slipped.ScreenedAt)
	require.NoError(t, err)
	assert.Equal(t, slipped.ScreenedAt, last)
	assert.Equal(t, link.Blocked, f.Status(slipped.ID))
}

// listFiles returns a function that loads a list file for each text, as a worker does.
func listFiles(f *linktest.Fixture, names ...string) func(texts ...string) func(context.Context) error {
	dir := f.T.TempDir()
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
		require.NoError(f.T, os.WriteFile(paths[i], nil, 0o600))
	}
	loader, err := blocklist.NewLoader(f.Lists.(*blocklist.Lists), paths, nil, dir)
	require.NoError(f.T, err)
	return func(texts ...string) func(context.Context) error {
		for i, text := range texts {
			require.NoError(f.T, os.WriteFile(paths[i], []byte(strings.ReplaceAll("filler.example "+text+" ", " ", "\n")), 0o600))
		}
		return loader.Load
	}
}
