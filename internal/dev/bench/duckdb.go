package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hopline/internal/click"
)

// duckDB holds the same clicks as Hopline in a column store that runs in one process, for comparison.
type duckDB struct {
	file   string
	loader *exec.Cmd
	input  io.Closer
	rows   *bufio.Writer
}

const (
	duckLoad = `CREATE TABLE clicks AS FROM read_csv('/dev/stdin', delim = '|', header = false, auto_detect = false, columns = {
  'time': 'BIGINT', 'visitor': 'BIGINT', 'referrer': 'TEXT', 'device': 'TEXT', 'browser': 'TEXT', 'os': 'TEXT', 'country': 'TEXT', 'city': 'TEXT'})`
	// duckDashboard works out what dashboardQuery does with twoFilters, and prints the clicks that match.
	duckDashboard = `SELECT 'matches ' || max(clicks), sum(visitors) FROM (
  WITH chosen AS MATERIALIZED (FROM clicks WHERE country = 'C0' AND device = 'mobile')
  SELECT count(*) AS clicks, approx_count_distinct(visitor) AS visitors FROM chosen GROUP BY time // 86400000
  UNION ALL SELECT count(*), 0 FROM chosen GROUP BY GROUPING SETS ((referrer), (device), (browser), (os), (country), (city)));
`
)

func (r *testbed) startDuckDB(ctx context.Context) *duckDB {
	_, err := exec.LookPath("duckdb")
	require(err == nil, "duckdb is not on PATH; conda-forge has it as duckdb-cli")
	d := &duckDB{file: filepath.Join(r.dir, "clicks.duckdb")}
	d.loader = exec.CommandContext(ctx, "duckdb", d.file, duckLoad)
	input := must(d.loader.StdinPipe())
	d.input, d.rows = input, bufio.NewWriter(input)
	check(d.loader.Start())
	return d
}

func (d *duckDB) add(c *click.Click) {
	must(fmt.Fprintf(d.rows, "%d|%d|%s\n", c.At, c.Visitor, strings.Join(c.Traits[:click.City+1], "|")))
}

// dashboard ends the loading, and returns the clicks that match and the median time of the query.
func (d *duckDB) dashboard(ctx context.Context) (matches int, took time.Duration) {
	check(errors.Join(d.rows.Flush(), d.input.Close(), d.loader.Wait()))
	cmd := exec.CommandContext(ctx, "duckdb", "-list", d.file)
	cmd.Stdin = strings.NewReader(".timer on\n" + strings.Repeat(duckDashboard, 8))
	var times []time.Duration
	for _, found := range regexp.MustCompile(`(?s)matches (\d+).*?real ([\d.]+)`).FindAllStringSubmatch(string(must(cmd.Output())), -1) {
		matches, times = must(strconv.Atoi(found[1])), append(times, must(time.ParseDuration(found[2]+"s")))
	}
	require(len(times) > 1, "DuckDB printed no times")
	return matches, median(times[1:])
}
