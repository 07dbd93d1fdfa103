package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"hopline/internal/dev/harness"
)

// maxMemoryGrowth is how much more memory ten times the rows may take. Go's collector alone moves a peak by a fifth.
const maxMemoryGrowth = 1.3

// importCost is what one import cost.
type importCost struct {
	took time.Duration
	// megabytes is the peak of the server, which takes the upload and runs the job.
	megabytes float64
	// clickDelay is the longest that a click made meanwhile waited to be counted.
	clickDelay time.Duration
}

func imports(ctx context.Context, r *testbed) {
	small := r.importRows(ctx, r.million/10)
	large := r.importRows(ctx, r.million)
	r.results.add("`hopline import`, 1M rows", "under 3 minutes", large.took < 3*time.Minute,
		"%.0f s, with the upload (100,000 rows: %.0f s)", large.took.Seconds(), small.took.Seconds())
	r.results.add("Its peak memory", fmt.Sprintf("under 300 MB; %.1f times that for 100,000", maxMemoryGrowth),
		large.megabytes < 300 && large.megabytes <= maxMemoryGrowth*small.megabytes,
		"%.0f MB; %.2f times", large.megabytes, large.megabytes/small.megabytes)
	r.results.add("A click made meanwhile", "counted within 15 s", large.clickDelay < 15*time.Second, "%.1f s at worst", large.clickDelay.Seconds())
}

// importRows uses a new server, since a process's peak memory is that of its whole life.
func (r *testbed) importRows(ctx context.Context, rows int) (cost importCost) {
	file := filepath.Join(r.dir, "links.csv")
	writeExport(file, rows)
	s := r.startServer(ctx)
	watched := s.createLinks(ctx, 1, plainInput)
	// Waiting for the block list may have made links too.
	before := must(s.db.Collection("links").EstimatedDocumentCount(ctx))

	group, running := errgroup.WithContext(ctx)
	ended := make(chan struct{})
	group.Go(func() error {
		defer close(ended)
		started := time.Now()
		err := s.importFile(running, file)
		cost.took = time.Since(started)
		return err
	})
	group.Go(func() error {
		return try(func() { cost.clickDelay = s.slowestClick(running, watched[0], ended) })
	})
	check(group.Wait())
	cost.megabytes = must(harness.PeakMegabytes(s.pid))
	links := must(s.db.Collection("links").EstimatedDocumentCount(ctx))
	want := before + int64(rows)
	require(links == want, "there are %d links after the import, not %d", links, want)
	harness.Progress("    %d rows in %.1f s and %.0f MB", rows, cost.took.Seconds(), cost.megabytes)
	return cost
}

// importFile runs `hopline import` to its end.
func (s *server) importFile(ctx context.Context, file string) error {
	cmd := exec.CommandContext(ctx, filepath.Join("bin", "hopline"), "import", file)
	cmd.Env = append(os.Environ(), "HOPLINE_BASE_URL=http://"+s.address, "HOPLINE_API_KEY="+s.key)
	if printed, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("hopline import: %w: %s", err, printed)
	}
	return nil
}

// writeExport writes a file like another product's export. The codes are in no order, as real
// ones are, and one row in ten has none.
func writeExport(path string, rows int) {
	file := must(os.Create(path))
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "url,code,title,tags,externalId,createdAt,clicks")
	first := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range rows {
		code := ""
		if i%10 != 0 {
			// Multiplying by an odd number gives each row a code of its own.
			code = "m" + strconv.FormatUint(uint64(uint32(i)*2654435761), 36)
		}
		fmt.Fprintf(w, "%s,%s,Order %d,sms,customer-%[3]d,%s,%d\n",
			plainInput(i)["url"], code, i, first.Add(time.Duration(i)*time.Minute).Format(time.RFC3339), i%50)
	}
	check(w.Flush())
}

// slowestClick clicks a link, one click at a time, until ended is closed.
func (s *server) slowestClick(ctx context.Context, link shortLink, ended <-chan struct{}) (slowest time.Duration) {
	for {
		took := s.timeClick(ctx, link)
		slowest = max(slowest, took)
		select {
		case <-ended:
			return slowest
		case <-time.After(time.Second):
		}
	}
}

// timeClick returns how long one click takes to be counted. The workspace must get no other meanwhile.
func (s *server) timeClick(ctx context.Context, link shortLink) time.Duration {
	before, _ := s.clicks(ctx)
	conn := must(new(net.Dialer).DialContext(ctx, "tcp", s.address))
	defer conn.Close()
	clicked := time.Now()
	redirected(conn, bufio.NewReader(conn), "/"+link.code)
	await(ctx, time.Minute, "a click is counted", func() bool {
		counted, _ := s.clicks(ctx)
		return counted > before
	})
	return time.Since(clicked)
}
