package importer

import (
	"errors"
	"io"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/integration/exporter"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func TestRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)

	s.step("a worker that dies before it records its batches repeats nothing", func(t *testing.T, s *site) {
		id := s.start(s.upload(numbered("killed", 14)).ID, Settings{})
		dead, err := s.claim(t.Context(), "")
		require.NoError(t, err)
		require.NoError(t, s.run(t.Context(), dead))
		require.NoError(t, s.set(t.Context(), id, bson.M{"counts": Counts{Created: 4}}))
		assert.Equal(t, Running, s.finish(id).Status, "the claim still stands")

		s.clock.Advance(claimTTL)
		done := s.finish(id)
		assert.Equal(t, Done, done.Status)
		assert.Equal(t, Counts{Created: 14}, done.Counts)
		assert.Equal(t, 14, s.count())
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(s.result(id, "hoplineUrl")))), 14)
	})

	s.step("two imports of one file at once make each link once", func(t *testing.T, s *site) {
		var both sync.WaitGroup
		var ids []ID
		for range 2 {
			ids = append(ids, s.start(s.upload(numbered("race", 20)).ID, Settings{OnConflict: NewCode}))
		}
		for range 2 {
			claimed, err := s.claim(t.Context(), "")
			require.NoError(t, err)
			both.Go(func() { s.runClaimed(t.Context(), claimed) })
		}
		both.Wait()
		assert.EqualValues(t, 20, s.finish(ids[0]).Counts.Created+s.finish(ids[1]).Counts.Created)
		assert.Equal(t, 20, s.count())
	})

	s.step("a cancelled import counts what it made, and can be started again", func(t *testing.T, s *site) {
		id := s.start(s.upload(numbered("cancel", 10)).ID, Settings{})
		_, err := s.Start(t.Context(), s.caller, id, Settings{})
		refused(t, err, fault.Invalid, "id")
		s.onRecheck(func() error {
			_, err := s.Cancel(t.Context(), s.caller, id)
			return err
		})
		cancelled := s.finish(id)
		assert.Equal(t, Cancelled, cancelled.Status)
		assert.InDelta(t, 0.4, cancelled.Progress(), 0.001)
		assert.Equal(t, 4, s.count())
		assert.Equal(t, []string{"CREATED", ""}, s.result(id, "hoplineOutcome")[3:5])

		s.opts.Recheck = nil
		assert.Equal(t, Counts{Created: 6, Unchanged: 4}, s.finish(s.start(id, Settings{})).Counts)
	})

	s.step("a suspended workspace's import fails", func(t *testing.T, s *site) {
		s.onRecheck(func() error { return auth.ErrSuspended })
		failed := s.finish(s.start(s.upload(numbered("suspended", 2)).ID, Settings{}))
		assert.Equal(t, Failed, failed.Status)
		assert.Contains(t, failed.Failure, "suspended")
		assert.Zero(t, s.count())
	})

	s.step("a run ends at the batch before which its starter loses their rights", func(t *testing.T, s *site) {
		s.onRecheck(func() error {
			if s.count() > 0 {
				return auth.ErrLapsed
			}
			return nil
		})
		failed := s.finish(s.start(s.upload(numbered("lapsed", 10)).ID, Settings{}))
		assert.Equal(t, Failed, failed.Status)
		assert.Equal(t, auth.ErrLapsed.Message, failed.Failure)
		assert.Equal(t, 4, s.count())
	})

	s.step("every download ends with its caller's rights", func(t *testing.T, s *site) {
		ctx, id := t.Context(), s.imported(numbered("download", 1), Settings{}).ID
		s.onRecheck(func() error { return auth.ErrLapsed })
		s.now = func() time.Time {
			s.clock.Advance(auth.RecheckInterval)
			return s.clock.Now()
		}
		var out strings.Builder
		assert.ErrorIs(t, s.exporter().ExportLinks(ctx, s.caller, &out, exporter.LinkExport{}), auth.ErrLapsed)
		assert.ErrorIs(t, s.exporter().ExportClicks(ctx, s.caller, &out, exporter.Query{}), auth.ErrLapsed)
		assert.ErrorIs(t, s.exporter().ExportStats(ctx, s.caller, &out, exporter.Query{By: "link"}), auth.ErrLapsed)
		assert.ErrorIs(t, s.WriteResult(ctx, s.caller, id, &out), auth.ErrLapsed)
		assert.ErrorIs(t, s.WriteProblems(ctx, s.caller, id, &out), auth.ErrLapsed)
		assert.Empty(t, out.String())
	})

	s.step("new accounts at one address share a quota", func(t *testing.T, s *site) {
		from := func(address, prefix string) *Import {
			s.caller = newCaller()
			s.caller.Address = netip.MustParseAddr(address)
			s.caller.Quota = auth.Quota{Account: s.caller.ID, LinksPerHour: 3, ByAddress: true}
			run := s.finish(s.start(s.upload(numbered(prefix, 2)).ID, Settings{}))
			require.NoError(t, s.Delete(t.Context(), s.caller, run.ID))
			return run
		}
		assert.Equal(t, Counts{Created: 2}, from("2001:db8::1", "one").Counts)
		held := from("2001:db8::2", "two")
		assert.Equal(t, Counts{Created: 1}, held.Counts)
		assert.NotZero(t, held.WaitingUntil)
		assert.Equal(t, Counts{Created: 2}, from("192.0.2.1", "three").Counts)
	})

	s.step("rows with the same values in other columns are different links", func(t *testing.T, s *site) {
		assert.Equal(t, Counts{Created: 2}, s.imported("url,row,seat\nhttps://example.com/,1,2\nhttps://example.com/,2,1\n", Settings{}).Counts)
		assert.Equal(t, Counts{Unchanged: 1}, s.imported("Seat,URL,Row\n2,https://example.com/,1\n", Settings{}).Counts)
	})

	s.step("an import waits for the quota", func(t *testing.T, s *site) {
		s.caller.Quota = auth.Quota{Account: "owner", LinksPerHour: 3}
		id := s.start(s.upload(numbered("quota", 5)).ID, Settings{})
		waiting := s.finish(id)
		assert.Equal(t, Counts{Created: 3}, waiting.Counts)
		assert.True(t, waiting.WaitingUntil.After(s.clock.Now()))

		s.caller.Quota.Account = "a new hour"
		require.NoError(t, s.set(t.Context(), id, bson.M{"starter": starterOf(s.caller)}))
		s.clock.Set(waiting.WaitingUntil)
		assert.Equal(t, Counts{Created: 5}, s.finish(id).Counts)
	})
}

func TestUploads(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	left := func() (n int64) {
		for _, name := range []string{importsName, chunksName, reportsName} {
			count, err := s.db.Collection(name).CountDocuments(t.Context(), bson.M{})
			require.NoError(t, err)
			n += count
		}
		return n
	}
	long := "url,note\n" + strings.Repeat("https://example.com/,"+strings.Repeat("é", 15_000)+"\n", 40)

	s.step("a file that is empty, cut short or too large is not kept", func(t *testing.T, s *site) {
		_, err := s.Upload(t.Context(), s.caller, "", "", strings.NewReader(""))
		refused(t, err, fault.Invalid, "file")
		_, err = s.Upload(t.Context(), s.caller, "", "", io.MultiReader(strings.NewReader(long), iotest.ErrReader(io.ErrUnexpectedEOF)))
		refused(t, err, fault.BadRequest, "file")
		s.maxFile = chunkSize
		_, err = s.Upload(t.Context(), s.caller, "", "", strings.NewReader(long))
		refused(t, err, fault.LimitExceeded, "file")
		assert.Zero(t, left())
	})

	s.step("a file of several pieces is previewed and read whole", func(t *testing.T, s *site) {
		s.batchRows = 100
		done := s.imported(long, Settings{})
		assert.Equal(t, Counts{Created: 1, Unchanged: 39}, done.Counts)
		assert.Equal(t, []Assignment{{"url", "url"}}, done.Preview.Mapping[:1])
		require.Len(t, done.Preview.Rows, previewRows)
		assert.Equal(t, strings.Repeat("é", maxShown)+"…", done.Preview.Rows[0][1])
	})

	s.step("settings put right what the file leaves open", func(t *testing.T, s *site) {
		id := s.upload("url,Tail,created\nhttps://example.com/,dated,03/04/2024\n").ID
		for field, settings := range map[string]Settings{
			"dateOrder": {}, "onConflict": {OnConflict: "MERGE"}, "domain": {Domain: "go.example.com"},
			"tags": {Tags: []string{""}}, "mapping": {Mapping: []Assignment{{"code", "Missing"}}},
		} {
			_, err := s.Start(t.Context(), s.caller, id, settings)
			refused(t, err, fault.Invalid, field)
		}
		s.finish(s.start(id, Settings{DateOrder: "DMY", TimeZone: "Asia/Tokyo", Mapping: []Assignment{{"code", "Tail"}}}))
		assert.Equal(t, time.Date(2024, 4, 2, 15, 0, 0, 0, time.UTC), s.link("dated").CreatedAt)
	})

	s.step("only the workspace sees an import, and only with the scopes", func(t *testing.T, s *site) {
		id, ctx, stranger := s.upload(numbered("private", 1)).ID, t.Context(), newCaller()
		only := func(_ any, err error) error { return err }
		for _, err := range []error{
			only(s.Get(ctx, stranger, id)), only(s.Start(ctx, stranger, id, Settings{})), only(s.Cancel(ctx, stranger, id)),
			only(s.Problems(ctx, stranger, id, paging.Request{})), s.Delete(ctx, stranger, id),
			s.WriteResult(ctx, stranger, id, io.Discard), s.WriteProblems(ctx, stranger, id, io.Discard),
		} {
			refused(t, err, fault.NotFound, "id")
		}
		refused(t, only(s.Upload(ctx, s.with(auth.ReadLinks), "", "", iotest.ErrReader(errors.New("read")))), fault.Forbidden, "")
		refused(t, only(s.Start(ctx, s.with(auth.ReadLinks, auth.CreateLinks), id, Settings{OnConflict: Update})), fault.Forbidden, "")
		page, err := s.List(ctx, s.caller, paging.Request{First: 10})
		require.NoError(t, err)
		assert.Len(t, page.Items, 1)
		require.NoError(t, s.Delete(ctx, s.caller, id))
		refused(t, only(s.Get(ctx, s.caller, id)), fault.NotFound, "id")
	})

	s.step("old imports are swept", func(t *testing.T, s *site) {
		s.imported(numbered("swept", 2), Settings{})
		before := left()
		require.NoError(t, s.sweep(t.Context()))
		assert.Equal(t, before, left())
		s.clock.Advance(retention)
		require.NoError(t, s.sweep(t.Context()))
		assert.Zero(t, left())
		assert.Equal(t, 2, s.count())
	})
}
