// Package exporter writes a workspace's links, clicks, conversions and statistics as CSV or JSON Lines.
package exporter

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/integration/sheet"
	"hopline/internal/link/bundle"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
)

// timeout bounds each call to MongoDB, since an export as a whole has no deadline.
const timeout = 10 * time.Second

// Options are what exports depend on. Only Recheck may be left out.
type Options struct {
	Links       *store.Store
	Bundles     *bundle.Store
	Analytics   *stats.Analytics
	Conversions *conversion.Service
	// Recheck ends a download whose caller has lost their rights.
	Recheck auth.Recheck
	Now     func() time.Time
}

// Service writes exports, and authorises each call. It is safe for concurrent use.
type Service struct {
	opts Options
}

// New does no I/O.
func New(opts Options) *Service {
	return &Service{opts: opts}
}

// Format is the format of an export. The values are part of the public API.
type Format string

// The formats. The empty one is CSV.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// exported is one row of an export. Marshalled, it is a line of JSON Lines.
type exported interface{ cells() []string }

// table writes an export. It buffers, so an export that is refused before its first row has written nothing.
type table struct {
	csv    *sheet.Writer
	buffer *bufio.Writer
	lines  *json.Encoder
}

func newTable(w io.Writer, format Format, columns []string) (*table, error) {
	switch format {
	case CSV, "":
		t := &table{csv: sheet.NewWriter(w)}
		return t, t.csv.Write(columns)
	case JSONLines:
		t := &table{buffer: bufio.NewWriter(w)}
		t.lines = json.NewEncoder(t.buffer)
		t.lines.SetEscapeHTML(false)
		return t, nil
	default:
		return nil, fault.New(fault.BadRequest, "%.40q is not a format. Use csv or jsonl.", format).On("format")
	}
}

// add writes a row. In CSV the numbers follow its cells.
func (t *table) add(row exported, numbers ...string) error {
	if t.csv != nil {
		return t.csv.Write(row.cells(), numbers...)
	}
	return t.lines.Encode(row)
}

// finish writes what is buffered, unless the export has failed.
func (t *table) finish(err error) error {
	switch {
	case err != nil:
		return err
	case t.csv != nil:
		return t.csv.Flush()
	default:
		return t.buffer.Flush()
	}
}

// checkTag keeps a mistyped tag from giving zeros or an empty file. A tag's clicks are those of the links
// that have it now, so a tag on no link has none. The error names no other tag, since a caller who may
// only read statistics may not list them.
func (svc *Service) checkTag(ctx context.Context, caller auth.Caller, tag string) error {
	if tag == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ids, err := svc.opts.Links.Tagged(ctx, caller.Workspace, tag, 1)
	if err == nil && len(ids) == 0 {
		return fault.New(fault.NotFound,
			"The workspace has no link with the tag %.64q. Check its spelling and capitals. It may have been renamed or removed, or its links deleted.", tag).On("tag")
	}
	return err
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// countCell is empty for nil.
func countCell(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}
