package importer

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/integration/exporter"
	"hopline/internal/link"
)

func TestSamplesGiveTheirStatedResults(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sample := func(name string, want Counts) ID {
		file, err := os.ReadFile("formats/testdata/" + name + ".csv")
		require.NoError(t, err)
		first := s.imported(string(file), Settings{})
		assert.Equal(t, want, first.Counts, name)
		want.Created, want.Unchanged = 0, want.Created
		assert.Equal(t, want, s.imported(string(file), Settings{}).Counts, "%s again", name)
		return first.ID
	}

	assert.Equal(t, []string{"3 SKIPPED"}, s.problems(sample("bitly", Counts{Created: 1, Skipped: 1})))
	spring := s.link("3abcDEF")
	assert.Equal(t, []string{"spring", "3abcDEF"}, spring.Codes)
	assert.Equal(t, "https://example.com/@1.5,2.5", spring.URL)
	assert.EqualValues(t, 120, spring.ImportedClicks)

	sample("shlink", Counts{Created: 1})
	assert.Equal(t, time.Date(2022, 12, 2, 4, 30, 0, 0, time.UTC), s.link("menu").CreatedAt)
	assert.Equal(t, []string{"food", "print"}, s.link("menu").Tags)
	sample("dub", Counts{Created: 1})
	assert.Equal(t, []string{"news", "q1"}, s.link("launch").Tags)
	sample("yourls-table", Counts{Created: 2})
	assert.Empty(t, s.link("aB").Title)
	assert.Equal(t, "Second", s.link("Ab").Title)
	sample("yourls-plugin", Counts{Created: 1})
	assert.EqualValues(t, 9, s.link("guide").ImportedClicks)

	id := sample("spreadsheet", Counts{Created: 2, Failed: 1})
	assert.Equal(t, []string{"6 FAILED INVALID_URL"}, s.problems(id))
	assert.Regexp(t, "\n6,FAILED,INVALID_URL,url,.*not a url", s.written(func(w io.Writer) error { return s.WriteProblems(t.Context(), s.caller, id, w) }))
	urls := s.result(id, "hoplineUrl")
	assert.Equal(t, []string{"https://hop.example/one", ""}, urls[:2])
	assert.Equal(t, "=1+1", s.link(strings.TrimPrefix(urls[2], "https://hop.example/")).Title)
	assert.Equal(t, 8, s.count())
}

func TestConflicts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const old, moved = "https://example.com/old", "https://example.com/moved"
	// file has a code of the workspace, one of another, one under another's segment, and one that it repeats in a later batch.
	prepare := func(s *site, p string) (file string, foreign *link.Link) {
		s.create(s.caller, p+"own", link.Input{Settings: link.Settings{URL: old, Title: "Kept"}})
		other := newCaller()
		s.create(other, p+"/x", link.Input{Settings: link.Settings{URL: old}})
		return "code,url\n" + p + "own," + moved + "\n" + p + "foreign," + moved + "\n" + p + "/y," + moved + "\n" +
			p + "twice," + old + "\n" + p + "twice," + moved + "\n", s.create(other, p+"foreign", link.Input{Settings: link.Settings{URL: old}})
	}
	for choice, want := range map[Conflict]struct {
		first, again Counts
		url          string
	}{
		Skip:    {Counts{Created: 1, Skipped: 4}, Counts{Unchanged: 1, Skipped: 4}, old},
		Update:  {Counts{Created: 1, Updated: 2, Skipped: 2}, Counts{Updated: 2, Unchanged: 1, Skipped: 2}, moved},
		NewCode: {Counts{Created: 5}, Counts{Unchanged: 5}, old},
	} {
		s.step(string(choice), func(t *testing.T, s *site) {
			p := string(choice)
			file, foreign := prepare(s, p)
			assert.Equal(t, want.first, s.imported(file, Settings{OnConflict: choice, DryRun: true}).Counts, "dry run")
			assert.Equal(t, 1, s.count())
			assert.Equal(t, old, s.link(p+"own").URL)

			assert.Equal(t, want.first, s.imported(file, Settings{OnConflict: choice}).Counts)
			assert.Equal(t, want.again, s.imported(file, Settings{OnConflict: choice}).Counts)
			assert.Equal(t, 1+int(want.first.Created), s.count())
			assert.Equal(t, want.url, s.link(p+"own").URL)
			assert.Equal(t, want.url, s.link(p+"twice").URL)
			assert.Equal(t, "Kept", s.link(p+"own").Title)
			after, err := s.links.FindWithDestinations(t.Context(), []link.ID{foreign.ID})
			require.NoError(t, err)
			assert.Equal(t, foreign, after[foreign.ID])
		})
	}

	s.step("a further code that is taken is reported", func(t *testing.T, s *site) {
		s.create(newCaller(), "second", link.Input{Settings: link.Settings{URL: old}})
		done := s.imported("url,code,codes\n"+moved+",first,\"second,third\"\n"+old+",third,\n", Settings{})
		assert.Equal(t, []string{"first", "third"}, s.link("third").Codes)
		assert.Equal(t, []string{"2 CREATED ALIAS_TAKEN", "3 SKIPPED ALIAS_TAKEN"}, s.problems(done.ID))
	})

	s.step("rows without a code are one link if they are equal, and stay deleted", func(t *testing.T, s *site) {
		file := "url,recipient\n" + old + ",1\n" + old + ",2\n" + old + ",1\n"
		urls := s.result(s.imported(file, Settings{}).ID, "hoplineUrl")
		assert.Equal(t, urls[0], urls[2])
		assert.NotEqual(t, urls[0], urls[1])
		require.NoError(t, s.links.Delete(t.Context(), s.caller, s.link(strings.TrimPrefix(urls[1], "https://hop.example/")).ID, nil))
		assert.Equal(t, Counts{Unchanged: 2, Skipped: 1}, s.imported(file, Settings{}).Counts)
		assert.Equal(t, 1, s.count())
	})

	s.step("an update from an export leaves a link with a password working", func(t *testing.T, s *site) {
		hash := s.create(s.caller, "guarded", link.Input{Settings: link.Settings{URL: old}, Password: new("open sesame")}).PasswordHash
		for _, format := range []exporter.Format{exporter.CSV, exporter.JSONLines} {
			file := s.written(func(w io.Writer) error {
				return s.exporter().ExportLinks(t.Context(), s.with(auth.ReadLinks), w, exporter.LinkExport{Format: format})
			})
			assert.Equal(t, Counts{Unchanged: 1}, s.imported(file, Settings{OnConflict: Update}).Counts, format)
			assert.False(t, s.link("guarded").Disabled, format)
			assert.Equal(t, hash, s.link("guarded").PasswordHash, format)
		}
	})

	s.step("an update is in the history, and its event is quiet", func(t *testing.T, s *site) {
		l := s.create(s.caller, "quiet", link.Input{Settings: link.Settings{URL: old}})
		s.imported("code,url,clicks\nquiet,"+moved+",5\n", Settings{OnConflict: Update})
		require.NoError(t, s.links.RelayJob(func(_ context.Context, events []link.Event) error {
			for _, e := range events {
				assert.True(t, e.Quiet || e.Link.ID != l.ID)
			}
			return nil
		}).Run(t.Context(), nil))
		recorded, err := s.db.Collection("link_history").CountDocuments(t.Context(), map[string]any{"link": l.ID})
		require.NoError(t, err)
		assert.EqualValues(t, 1, recorded)
		assert.EqualValues(t, 5, s.link("quiet").ImportedClicks)
	})

	s.step("rows meet the checks of a create, but may have expired", func(t *testing.T, s *site) {
		done := s.imported("code,url,createdAt,expiresAt\nended,"+old+",2020-01-01,2021-01-01\napp,"+old+",,\nloop,https://hop.example/x,,\nearly,"+old+",2031-01-01,\n",
			Settings{Tags: []string{"moved"}})
		assert.Equal(t, link.Expired, s.link("ended").Status(s.clock.Now()))
		assert.Equal(t, []string{"moved"}, s.link("ended").Tags)
		assert.Equal(t, []string{"2 CREATED", "3 FAILED INVALID_ALIAS", "4 FAILED INVALID_URL", "5 CREATED INVALID"}, s.problems(done.ID))
	})
}
