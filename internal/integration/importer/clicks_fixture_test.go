package importer

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/click/stats"
	"hopline/internal/integration/exporter"
	"hopline/internal/platform/mongodb"
)

// newClickSite has batches of two reports, and a ledger that makes chunks, summaries and blocks of a few clicks.
func newClickSite(t *testing.T) *site {
	s := newSite(t)
	require.NoError(t, mongodb.Migrate(t.Context(), s.db, click.Schema, ledger.Schema))
	s.batchClicks = 2 * s.batchRows
	s.ledger.Sizes.Tail, s.ledger.Sizes.Chunk, s.ledger.Sizes.Unsummarised, s.ledger.Sizes.Block, s.ledger.Sizes.Copied = 3, 4, 6, 8, 1
	return s
}

// withLinks imports links that had so many clicks each.
func (s *site) withLinks(total int, codes ...string) {
	file := []byte("code,url,clicks\n")
	for _, code := range codes {
		file = fmt.Appendf(file, "%s,https://example.com/,%d\n", code, total)
	}
	s.imported(string(file), Settings{OnConflict: Update})
}

func sample(t *testing.T, name string) string {
	file, err := os.ReadFile(filepath.Join("formats", "testdata", name))
	require.NoError(t, err)
	return string(file)
}

// visits returns a visit to the code at each of the times, as `hopline import` reads it from Shlink.
func visits(code string, times ...time.Time) string {
	var file strings.Builder
	for _, at := range times {
		fmt.Fprintf(&file, `{"referer":"","date":%q,"userAgent":"","visitLocation":{"countryCode":"FR"},"potentialBot":false,"visitedUrl":null,"shortCode":%q,"domain":null}`+"\n",
			at.Format(time.RFC3339), code)
	}
	return file.String()
}

// before returns n times, a step apart, up to that long before now.
func (s *site) before(n int, step, ago time.Duration) (times []time.Time) {
	for i := range n {
		times = append(times, s.now().Add(-ago-time.Duration(n-1-i)*step))
	}
	return times
}

// click counts a visit that Hopline has redirected itself.
func (s *site) click(code string, c click.Click) {
	var clicks click.Packer
	c.Workspace, c.Link = s.caller.Workspace, s.link(code).ID
	clicks.Add(&c)
	require.NoError(s.t, s.inbox.Store(s.t.Context(), spool.BatchID(bson.NewObjectID()), &clicks))
	require.NoError(s.t, s.ledger.Fold(s.t.Context()))
}

func (s *site) analytics() *stats.Analytics { return stats.New(s.ledger, s.links.Totals, s.now) }

// report gives all the statistics of the workspace.
func (s *site) report(filter stats.Filter) *stats.Report {
	s.t.Helper()
	r, err := s.analytics().Workspace(s.t.Context(), s.caller, stats.Query{
		From: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), TimeZone: "UTC", Filter: filter,
		Want: stats.Want{Breakdowns: click.EveryDimension, Visitors: true, ClickedLinks: true},
	})
	require.NoError(s.t, err)
	return r
}

// allTime reports on a link over an open range.
func (s *site) allTime(code string) *stats.Report {
	s.t.Helper()
	l := s.link(code)
	reports, errs := s.analytics().Links(s.t.Context(), s.caller, []stats.LinkQuery{{ID: l.ID, Created: l.CreatedAt, Query: stats.Query{TimeZone: "UTC"}}})
	require.NoError(s.t, errs[0])
	return reports[0]
}

func (s *site) clicks() int64 { return s.report(stats.Filter{}).Clicks }

func (s *site) breakdown(d click.Dimension) map[string]int64 {
	slices, err := s.report(stats.Filter{}).Breakdown(d, 10)
	require.NoError(s.t, err)
	counts := map[string]int64{}
	for _, slice := range slices {
		counts[slice.Name] = slice.Clicks
	}
	return counts
}

func (s *site) exportClicks(format exporter.Format) string {
	return s.written(func(w io.Writer) error {
		return s.exporter().ExportClicks(s.t.Context(), s.caller, w, exporter.Query{Format: format})
	})
}

// maintain runs the ledger's jobs once they are due, and checks that a recount then finds nothing wrong.
func (s *site) maintain() {
	s.t.Helper()
	s.clock.Advance(time.Hour)
	ctx := s.t.Context()
	require.NoError(s.t, s.ledger.SummariseImported(ctx))
	require.NoError(s.t, s.ledger.Merge(ctx))
	require.NoError(s.t, s.ledger.Expire(ctx))
	_, err := s.ledger.Rebuild(ctx, func(d ledger.Difference) { s.t.Errorf("a recount differs: %+v", d) })
	require.NoError(s.t, err)
}

// stored returns all that the database holds, as text.
func (s *site) stored() string {
	names, err := s.db.ListCollectionNames(s.t.Context(), bson.M{})
	require.NoError(s.t, err)
	var all strings.Builder
	for _, name := range names {
		require.NoError(s.t, mongodb.Each(s.t.Context(), s.db.Collection(name), bson.M{}, func(raw *bson.Raw) error {
			_, err := all.Write(*raw)
			return err
		}))
	}
	return all.String()
}
