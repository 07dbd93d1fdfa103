package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"hopline/internal/integration/importer/formats"
	"hopline/internal/integration/sheet"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// batchBytes ends a batch of long rows early.
	batchBytes = 2 << 20
	// restShare is the part of a batch's time for which a run then leaves MongoDB to clicks and requests.
	restShare = 20
	// quotaShare is the part of an hour's quota that a batch may need, so that little of it goes unused.
	quotaShare = 10
	// dryLinkBytes is about what a dry run stores for a link, beside the text of its row.
	dryLinkBytes = 300
)

// batch is consecutive rows on their way in. Its bounds follow from the file and the run alone,
// so whichever worker repeats it writes the same report.
type batch struct {
	report   report
	arrivals []link.Arrival
	// pending has the index in the report of each arrival.
	pending []int
	// remarks has those on each arrival.
	remarks [][]formats.Remark
	checked link.Batch
	// text is the length of the rows' cells.
	text int
}

// run takes a claimed import from where it stands to its end. One goroutine reads and checks
// the next batch while the other stores this one.
func (svc *Service) run(ctx context.Context, s *storedImport) error {
	if s.Stalls > maxStalls {
		return fault.New(fault.Invalid, "The import stopped %d times at the same row. The worker's log has the cause.", maxStalls)
	}
	caller := s.caller()
	importer, err := svc.links.Importer(ctx, caller, s.importOptions())
	if err != nil {
		return err
	}
	if err := svc.surveyOnce(ctx, s); err != nil {
		return err
	}
	batches, done := make(chan *batch), s.Counts.Rows()
	// A reader that fails lets the batch under way finish.
	reading, stopReading := context.WithCancel(ctx)
	var reader errgroup.Group
	reader.Go(func() error {
		defer close(batches)
		return svc.read(reading, s, done, importer, batches)
	})
	for b := range batches {
		if err = svc.store(ctx, s, importer, b); err != nil {
			break
		}
	}
	stopReading()
	if readErr := reader.Wait(); err == nil {
		return readErr
	}
	return err
}

// surveyOnce surveys the file, once for each run.
func (svc *Service) surveyOnce(ctx context.Context, s *storedImport) error {
	if s.Layout != nil {
		return nil
	}
	layout, err := svc.survey(ctx, s)
	if isEncodingFault(err) {
		// The preview may not have reached the cells by which to choose the encoding.
		return cmp.Or(svc.advance(ctx, s, bson.M{"preview.notUtf8": sheet.NotUTF8(svc.open(ctx, s, s.Size))}, 0), err)
	}
	if err != nil {
		return err
	}
	s.Layout, s.Remarks = &layout, layout.Remarks
	return svc.advance(ctx, s, bson.M{"plan": layout, "totalRows": layout.Rows, "remarks": s.Remarks}, 0)
}

// advance records progress and the bytes that it took, and fails if the run is not to go on.
func (svc *Service) advance(ctx context.Context, s *storedImport, fields bson.M, bytes int) error {
	fields["stalls"] = 0
	after, err := svc.change(ctx, s.held(), bson.M{"$set": fields, "$inc": bson.M{"bytes": bytes, "runBytes": bytes}})
	if errors.Is(err, mongo.ErrNoDocuments) || err == nil && after.Status != Running {
		return errStopped
	}
	return err
}

// read sends the batches that follow the rows which are done.
func (svc *Service) read(ctx context.Context, s *storedImport, done int64, importer *link.Importer, batches chan<- *batch) error {
	f := svc.open(ctx, s, s.Size)
	reader, err := formats.NewReader(f, *s.Layout)
	if err != nil {
		return f.blame(err)
	}
	defer reader.Close()
	if err := reader.Skip(int(done)); err != nil {
		return f.blame(err)
	}
	for {
		b, err := svc.gather(reader, s, done)
		if err = f.blame(err); err != nil || len(b.report.Rows) == 0 {
			return err
		}
		if b.checked, err = importer.Check(ctx, b.arrivals); err != nil {
			return err
		}
		done += int64(len(b.report.Rows))
		select {
		case batches <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// gather reads one batch, and settles the rows that need no look at the links.
func (svc *Service) gather(reader *formats.Reader, s *storedImport, first int64) (*batch, error) {
	size := svc.batchRows
	if quota := s.Starter.LinksPerHour; quota > 0 && !s.Settings.DryRun {
		size = min(size, max(quota/quotaShare, 1))
	}
	b := &batch{report: report{ID: s.reportID(first), Import: s.ID, Run: s.Run, First: first}}
	b.arrivals = make([]link.Arrival, 0, size)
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
		switch arrival, err := s.arrivalOf(reader, &record); {
		case record.Skip != "":
			r.Outcome, r.Problems = link.Skipped, []Problem{{Message: record.Skip}}
		case err != nil:
			r.Outcome = link.Refused
			r.note(err, "")
		default:
			b.remarks = append(b.remarks, record.Remarks)
			arrival.Row = int(first) + len(b.report.Rows)
			b.arrivals, b.pending = append(b.arrivals, arrival), append(b.pending, len(b.report.Rows))
		}
		b.report.Rows = append(b.report.Rows, r)
	}
	return b, nil
}

// store writes the links, then their outcomes, then the counts, which are where the next worker would go on from.
func (svc *Service) store(ctx context.Context, s *storedImport, importer *link.Importer, b *batch) error {
	if err := cmp.Or(svc.recheckStarter(ctx, s), svc.disk.Room(true), svc.checkBudget(ctx, s)); err != nil {
		return err
	}
	began := time.Now()
	landings, err := importer.Land(ctx, b.checked)
	if err != nil {
		return err
	}
	for n, landing := range landings {
		r := &b.report.Rows[b.pending[n]]
		// What a link would have lost by moving does not matter if it has not moved.
		if r.Outcome, r.Key = landing.Outcome, landing.Key; r.Key != "" {
			r.remark(b.remarks[n], s.Settings.OnConflict != Update && r.Outcome != link.Created)
			s.remarkOnDomain(landing.LostDomain)
		}
		r.note(landing.Err, b.arrivals[n].URL)
	}
	bytes, err := svc.save(ctx, &b.report)
	if err != nil {
		return err
	}
	if s.Settings.DryRun {
		bytes += b.text + len(b.arrivals)*(dryLinkBytes+len(strings.Join(s.Settings.Tags, "")))
	}
	for _, r := range b.report.Rows {
		s.Counts.add(r.Outcome)
	}
	if err := svc.advance(ctx, s, bson.M{"counts": s.Counts, "remarks": s.Remarks}, bytes); err != nil {
		return err
	}
	return mongodb.Pause(ctx, time.Since(began)/restShare)
}

func (c *Counts) add(outcome Outcome) {
	switch outcome {
	case link.Created:
		c.Created++
	case link.Updated:
		c.Updated++
	case link.Unchanged:
		c.Unchanged++
	case link.Skipped:
		c.Skipped++
	default:
		c.Failed++
	}
}
