package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/integration/sheet"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
)

// WriteResult writes the file's rows as CSV, each with its short URL and outcome.
// A row that the run did not reach has neither.
func (svc *Service) WriteResult(ctx context.Context, caller auth.Caller, id ID, w io.Writer) error {
	s, err := svc.find(ctx, caller, id)
	if err != nil {
		return err
	}
	if !s.Status.Finished() || s.Layout == nil {
		return fault.New(fault.Invalid, "The import is %s, and has no result. Ask when it has run.", s.Status).On("id")
	}
	f := svc.open(ctx, s, s.Size)
	reader, err := formats.NewReader(f, *s.Layout)
	if err != nil {
		return f.preferReadError(err)
	}
	defer reader.Close()
	out := sheet.NewWriter(svc.opts.Recheck.Writer(ctx, caller, svc.now, w))
	if err := out.Write(slices.Concat(ownCells(s.Layout, s.Layout.Columns), formats.ResultColumns)); err != nil {
		return err
	}
	var ahead []row
	for n := int64(0); ; n++ {
		record, err := reader.Next()
		if err = f.preferReadError(err); errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
		if len(ahead) == 0 && n < s.Counts.Rows() {
			r, err := svc.reportAt(ctx, s, n)
			if err != nil {
				return err
			}
			ahead = r.Rows
		}
		var r row
		if len(ahead) > 0 {
			r, ahead = ahead[0], ahead[1:]
		}
		if err := out.Write(svc.resultRow(s, &record, r)); err != nil {
			return err
		}
	}
}

func (svc *Service) resultRow(s *storedImport, record *formats.Record, r row) []string {
	shortURL := ""
	if r.Key != "" {
		shortURL = svc.opts.Links.Home.ShortURL(r.Key.Host(), r.Key.Code())
	}
	messages := sliceutil.Map(r.Problems, func(p Problem) string { return p.Message })
	own := ownCells(s.Layout, record.Cells)
	if record.Misread {
		messages = append(messages, formats.Checksum(own))
	}
	// A malformed row's extra cells come last, so that the result columns stay under their headings.
	surplus := record.Cells[len(s.Layout.Columns):]
	return slices.Concat(own, []string{shortURL, string(r.Outcome), strings.Join(messages, " ")}, surplus)
}

// ownCells returns a row's cells without the result columns of an earlier import, which this import replaces.
func ownCells(layout *formats.Layout, cells []string) (own []string) {
	for i, name := range layout.Columns {
		if !formats.IsResultColumn(name) {
			own = append(own, cells[i])
		}
	}
	return own
}

// WriteProblems writes the latest run's problems so far as CSV.
func (svc *Service) WriteProblems(ctx context.Context, caller auth.Caller, id ID, w io.Writer) error {
	s, err := svc.find(ctx, caller, id)
	if err != nil {
		return err
	}
	out := sheet.NewWriter(svc.opts.Recheck.Writer(ctx, caller, svc.now, w))
	writeErr := out.Write([]string{"line", "outcome", "code", "field", "message"})
	err = svc.eachProblem(ctx, s, problemPos{}, func(p Problem, _ problemPos) bool {
		writeErr = out.Write([]string{strconv.Itoa(p.Line), string(p.Outcome), string(p.Code), p.Field, p.Message})
		return writeErr == nil
	})
	if err = cmp.Or(err, writeErr); err != nil {
		return err
	}
	return out.Flush()
}
