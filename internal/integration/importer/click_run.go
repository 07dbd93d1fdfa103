package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/link/imports"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// maxClicks bounds a run's memory, which holds 16 bytes for each click so far.
	maxClicks = 5_000_000
	// A batch costs a write for each link that it has clicks for, so it is large. It must fit in one document,
	// and ends early after the report that takes its distinct texts to clickTextBytes, or its rows' faults to that.
	batchClicks    = 100_000
	clickTextBytes = 2 << 20
	// storedClickBytes is about what the ledger stores for a click.
	storedClickBytes = 100
	// clicksPerEdit is how many added clicks cost one edit of the hourly quota. They outlast the import, so its budget does not bound them.
	clicksPerEdit = 100
)

// clickBatch is a group of consecutive rows of a file of clicks.
type clickBatch struct {
	reports []*report
	clicks  click.Builder
	// pending has the row of each of clicks, whose outcome is not known yet.
	pending []*row
	remarks []string
	// rows counts all of them, and problemBytes is the length of their problems.
	rows, problemBytes int
	// repeated marks rows that already have their outcome. They are read again, since equal rows are told apart by counting them.
	repeated bool
}

// runClicks is [Service.run] for a file of clicks.
func (svc *Service) runClicks(ctx context.Context, s *storedImport) error {
	if err := svc.surveyOnce(ctx, s); err != nil {
		return err
	}
	into, done := svc.opts.Ledger.NewImport(s.Workspace, s.Settings.DryRun), s.Counts.Rows()
	err := pipeline(ctx,
		func(ctx context.Context, send func(*clickBatch) error) error {
			return svc.readClicks(ctx, s, done, send)
		},
		func(b *clickBatch) error { return svc.storeClicks(ctx, s, into, b) })
	if err != nil {
		return err
	}
	return into.Finish(ctx)
}

// readClicks sends all the file's batches, of which those in the first done rows are repeated ones.
func (svc *Service) readClicks(ctx context.Context, s *storedImport, done int64, send func(*clickBatch) error) error {
	f := svc.open(ctx, s, s.Size)
	reader, err := formats.NewReader(f, *s.Layout)
	if err != nil {
		return f.preferReadError(err)
	}
	defer reader.Close()
	for first := int64(0); first < int64(s.Layout.Rows); {
		b, finder, end := &clickBatch{repeated: first < done}, svc.newLinkFinder(s), int64(s.Layout.Rows)
		if b.repeated {
			end = done
		}
		for first < end && b.rows < svc.batchClicks && max(b.clicks.Bytes, b.problemBytes/8) < clickTextBytes {
			r := &report{ID: s.reportID(first), Import: s.ID, Run: s.Run, First: first, Rows: make([]row, min(int64(svc.batchRows), end-first))}
			if err := f.preferReadError(svc.readReport(ctx, s, reader, finder, b, r)); err != nil {
				return err
			}
			first += int64(len(r.Rows))
		}
		if err := send(b); err != nil {
			return err
		}
	}
	return nil
}

// readReport adds the rows of one report to the batch, and sets the outcome of those that give no click.
func (svc *Service) readReport(ctx context.Context, s *storedImport, reader *formats.Reader, finder *linkFinder, b *clickBatch, r *report) error {
	clicks, remarks := make([]formats.Click, len(r.Rows)), make([][]formats.Remark, len(r.Rows))
	for i := range r.Rows {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return fault.New(fault.Invalid, "The file has fewer rows than when it was first read. Start the import again.")
		} else if err != nil {
			return err
		}
		clicks[i], r.Rows[i].Line = reader.Click(&record), record.Line
		switch remarks[i] = record.Remarks; {
		case record.Skip != "":
			r.Rows[i].Outcome, r.Rows[i].Problems = imports.Skipped, []Problem{{Message: record.Skip}}
		case record.Err != nil:
			r.Rows[i].Outcome = imports.Refused
			r.Rows[i].addFaults(record.Err, "")
		}
	}
	if err := finder.lookUp(ctx, clicks); err != nil {
		return err
	}
	marks := map[bool]click.Imported{true: click.ImportedBy(s.Run, true), false: click.ImportedBy(s.Run, false)}
	for i := range clicks {
		c, own := &clicks[i], &r.Rows[i]
		switch found := finder.found[finder.nameIn(c)]; {
		case own.Outcome != "":
		case found.id == "":
			own.Outcome = imports.Skipped
			own.add(Problem{Code: fault.NotFound, Field: "code", Message: fmt.Sprintf("The workspace has no link %.100q. Import or recover it first.", c.Path)})
		default:
			c.Link, c.Workspace, c.Imported, own.Key = found.id, s.Workspace, marks[c.InTotal], found.key
			if found.key != found.id {
				c.Alias = found.key.Code()
			}
			own.addRemarks(remarks[i], false)
			b.clicks.Add(&c.Click)
			b.pending = append(b.pending, own)
			if found.lostDomain != "" {
				b.remark("The workspace has not verified " + shorten(found.lostDomain, maxShown) + ", so its clicks go to the links with their codes on the default domain.")
			}
		}
		for _, p := range own.Problems {
			b.problemBytes += len(p.Message)
		}
	}
	b.reports, b.rows = append(b.reports, r), b.rows+len(r.Rows)
	return nil
}

func (b *clickBatch) remark(remark string) { b.remarks = withRemark(b.remarks, remark) }

// storeClicks is [Service.store] for a batch of clicks.
func (svc *Service) storeClicks(ctx context.Context, s *storedImport, into *ledger.Import, b *clickBatch) error {
	clicks := &b.clicks.List
	if b.repeated {
		into.Skip(clicks)
		return nil
	}
	if err := cmp.Or(svc.recheckStarter(ctx, s), svc.opts.Disk.Room(true), svc.checkBudget(ctx, s)); err != nil {
		return err
	}
	quota := svc.opts.Links.EditQuota(s.caller())
	defer quota.ReleaseUnused(ctx)
	if !s.Settings.DryRun {
		if err := quota.Reserve(ctx, s.editsFor(len(clicks.Rows))); err != nil {
			return err
		}
		if err := svc.opts.Disk.Take(len(clicks.Rows) * storedClickBytes); err != nil {
			return err
		}
	}
	began := time.Now()
	isNew, err := into.Add(ctx, clicks)
	if err != nil {
		return err
	}
	added := 0
	for i, own := range b.pending {
		if own.Outcome = imports.Unchanged; isNew[i] {
			own.Outcome, added = imports.Created, added+1
		}
	}
	quota.Used = s.editsFor(added)
	if kept := svc.opts.Ledger.KeptFrom(); slices.ContainsFunc(clicks.Rows, func(c click.Row) bool { return c.At < kept }) {
		b.remark(oldClicksRemark)
	}
	for _, remark := range b.remarks {
		s.Remarks = withRemark(s.Remarks, remark)
	}
	var bytes int
	for _, r := range b.reports {
		size, err := svc.save(ctx, r)
		if bytes += size; err != nil {
			return err
		}
		for _, own := range r.Rows {
			s.Counts.add(own.Outcome)
		}
	}
	if err := svc.saveProgress(ctx, s, bson.M{"counts": s.Counts, "remarks": s.Remarks}, bytes); err != nil {
		return err
	}
	return mongodb.Pause(ctx, time.Since(began)/pauseDivisor)
}

// editsFor returns what so many clicks cost. It is never more than the whole quota, and nothing without one.
func (s *storedImport) editsFor(clicks int) int {
	return min((clicks+clicksPerEdit-1)/clicksPerEdit, s.Starter.EditsPerHour)
}

const oldClicksRemark = "Some clicks are older than this installation keeps single clicks. " +
	"They stay in totals, timelines and breakdowns, but within about an hour they can no longer be filtered or exported."
