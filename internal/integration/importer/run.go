package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"

	"hopline/internal/integration/importer/formats"
	"hopline/internal/integration/sheet"
	"hopline/internal/link/imports"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// batchBytes ends a batch of long rows early.
	batchBytes = 2 << 20
	// After each batch, a run pauses for 1/pauseDivisor of the time that it took, to leave MongoDB to other work.
	pauseDivisor = 20
	// A batch has at most 1/quotaDivisor of the hourly link quota, so that little of the quota goes unused.
	quotaDivisor = 10
	// dryLinkBytes is about what a dry run stores for a link, beside the text of its row.
	dryLinkBytes = 300
)

// batch is a group of consecutive rows. Its bounds depend only on the file and the run, so a worker
// that repeats it writes the same report.
type batch struct {
	report report
	rows   []imports.Row
	// pending has the index in the report of each of rows.
	pending []int
	// remarks has those on each of rows.
	remarks [][]formats.Remark
	checked imports.Batch
	// text is the length of the rows' cells.
	text int
}

// run imports the remaining rows of a claimed import.
func (svc *Service) run(ctx context.Context, s *storedImport) error {
	if s.Stalls > maxStalls {
		return fault.New(fault.Invalid, "The import stopped %d times at the same row. The worker's log has the cause.", maxStalls)
	}
	if s.Kind == Clicks {
		return svc.runClicks(ctx, s)
	}
	importer, err := imports.New(ctx, svc.opts.Links, s.caller(), s.importOptions())
	if err != nil {
		return err
	}
	if err := svc.surveyOnce(ctx, s); err != nil {
		return err
	}
	done := s.Counts.Rows()
	return pipeline(ctx,
		func(ctx context.Context, send func(*batch) error) error {
			return svc.read(ctx, s, done, importer, send)
		},
		func(b *batch) error { return svc.store(ctx, s, importer, b) })
}

// pipeline stores each batch that read sends. One goroutine reads and checks the next while the other stores the current one.
func pipeline[B any](ctx context.Context, read func(ctx context.Context, send func(B) error) error, store func(B) error) (err error) {
	batches := make(chan B)
	// The reader has its own context, so that its failure does not cancel the batch that is being stored.
	reading, stopReading := context.WithCancel(ctx)
	var reader errgroup.Group
	reader.Go(func() error {
		defer close(batches)
		return read(reading, func(b B) error {
			select {
			case batches <- b:
				return nil
			case <-reading.Done():
				return reading.Err()
			}
		})
	})
	for b := range batches {
		if err = store(b); err != nil {
			break
		}
	}
	stopReading()
	return cmp.Or(err, reader.Wait())
}

// surveyOnce detects and stores the file's layout, unless this run already has.
func (svc *Service) surveyOnce(ctx context.Context, s *storedImport) error {
	if s.Layout != nil {
		return nil
	}
	layout, err := svc.survey(ctx, s)
	if isEncodingFault(err) {
		// The preview reads only the start of the file, so store the undecodable cells from which to choose the encoding.
		return cmp.Or(svc.saveProgress(ctx, s, bson.M{"preview.notUtf8": sheet.NonUTF8Cells(svc.open(ctx, s, s.Size))}, 0), err)
	}
	if err != nil {
		return err
	}
	s.Layout, s.Remarks = &layout, layout.Remarks
	return svc.saveProgress(ctx, s, bson.M{"plan": layout, "totalRows": layout.Rows, "remarks": s.Remarks}, 0)
}

// saveProgress stores fields and counts the bytes added. It returns errStopped if the run was cancelled or its claim lost.
func (svc *Service) saveProgress(ctx context.Context, s *storedImport, fields bson.M, bytes int) error {
	fields["stalls"] = 0
	after, err := svc.update(ctx, s.claimFilter(), bson.M{"$set": fields, "$inc": bson.M{"bytes": bytes, "runBytes": bytes}}, errStopped)
	if err == nil && after.Status != Running {
		return errStopped
	}
	return err
}

// read skips the first done rows, and sends the rest.
func (svc *Service) read(ctx context.Context, s *storedImport, done int64, importer *imports.Importer, send func(*batch) error) error {
	f := svc.open(ctx, s, s.Size)
	reader, err := formats.NewReader(f, *s.Layout)
	if err != nil {
		return f.preferReadError(err)
	}
	defer reader.Close()
	if err := reader.Skip(int(done)); err != nil {
		return f.preferReadError(err)
	}
	for {
		b, err := svc.readBatch(reader, s, done)
		if err = f.preferReadError(err); err != nil || len(b.report.Rows) == 0 {
			return err
		}
		if b.checked, err = importer.Check(ctx, b.rows); err != nil {
			return err
		}
		done += int64(len(b.report.Rows))
		if err := send(b); err != nil {
			return err
		}
	}
}

// readBatch reads the next batch, and sets the outcome of the rows that are skipped or cannot be parsed.
func (svc *Service) readBatch(reader *formats.Reader, s *storedImport, first int64) (*batch, error) {
	size := svc.batchRows
	if quota := s.Starter.LinksPerHour; quota > 0 && !s.Settings.DryRun {
		size = min(size, max(quota/quotaDivisor, 1))
	}
	b := &batch{report: report{ID: s.reportID(first), Import: s.ID, Run: s.Run, First: first}}
	b.rows = make([]imports.Row, 0, size)
	for len(b.report.Rows) < size && b.text < batchBytes {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		for _, cell := range record.Cells {
			b.text += len(cell)
		}
		r := row{Line: record.Line}
		switch linkRow, err := s.linkRowOf(reader, &record); {
		case record.Skip != "":
			r.Outcome, r.Problems = imports.Skipped, []Problem{{Message: record.Skip}}
		case err != nil:
			r.Outcome = imports.Refused
			r.addFaults(err, "")
		default:
			b.remarks = append(b.remarks, record.Remarks)
			linkRow.Number = int(first) + len(b.report.Rows)
			b.rows, b.pending = append(b.rows, linkRow), append(b.pending, len(b.report.Rows))
		}
		b.report.Rows = append(b.report.Rows, r)
	}
	return b, nil
}

// store writes the links, then the report, then the counts. A worker resumes from the counts, so they come last.
func (svc *Service) store(ctx context.Context, s *storedImport, importer *imports.Importer, b *batch) error {
	if err := cmp.Or(svc.recheckStarter(ctx, s), svc.opts.Disk.Room(true), svc.checkBudget(ctx, s)); err != nil {
		return err
	}
	began := time.Now()
	results, err := importer.Write(ctx, b.checked)
	if err != nil {
		return err
	}
	for n, result := range results {
		r := &b.report.Rows[b.pending[n]]
		// Remarks are added only if the row led to a link.
		if r.Outcome, r.Key = result.Outcome, result.Key; r.Key != "" {
			r.addRemarks(b.remarks[n], s.Settings.OnConflict != Update && r.Outcome != imports.Created)
			s.remarkOnDomain(result.LostDomain)
		}
		r.addFaults(result.Err, b.rows[n].URL)
	}
	bytes, err := svc.save(ctx, &b.report)
	if err != nil {
		return err
	}
	if s.Settings.DryRun {
		bytes += b.text + len(b.rows)*(dryLinkBytes+len(strings.Join(s.Settings.Tags, "")))
	}
	for _, r := range b.report.Rows {
		s.Counts.add(r.Outcome)
	}
	if err := svc.saveProgress(ctx, s, bson.M{"counts": s.Counts, "remarks": s.Remarks}, bytes); err != nil {
		return err
	}
	return mongodb.Pause(ctx, time.Since(began)/pauseDivisor)
}

func (c *Counts) add(outcome Outcome) {
	switch outcome {
	case imports.Created:
		c.Created++
	case imports.Updated:
		c.Updated++
	case imports.Unchanged:
		c.Unchanged++
	case imports.Skipped:
		c.Skipped++
	default:
		c.Failed++
	}
}
