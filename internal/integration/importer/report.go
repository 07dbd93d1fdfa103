package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// These keep a report far below MongoDB's 16 MB for a document.
const (
	maxRowProblems = 8
	maxMessage     = 400
)

// maxRemarks bounds the remarks on a whole file, which could name a different domain in every row.
const maxRemarks = 20

// report has the outcomes of one batch. The sweep deletes those of an earlier run.
type report struct {
	ID     string `bson:"_id"`
	Import ID     `bson:"import"`
	Run    int64  `bson:"run"`
	Rows   []row  `bson:"rows"`
	// HasProblems is set if any row has a problem.
	HasProblems bool `bson:"troubled"`
	// First is the number, from 0, of the first row among those of the file.
	First int64 `bson:"first"`
}

type row struct {
	Line     int       `bson:"l"`
	Outcome  Outcome   `bson:"o"`
	Key      link.ID   `bson:"k,omitempty"`
	Problems []Problem `bson:"p,omitempty"`
}

func (s *storedImport) reportID(first int64) string {
	return fmt.Sprintf("%s/%d/%d", s.ID, s.Run, first)
}

// addFaults adds err's faults as problems. One about the destination quotes it, since a report is read without the file.
func (r *row) addFaults(err error, url string) {
	for _, f := range fault.All(err) {
		message := shorten(f.Message, maxMessage)
		if f.Field == "url" && url != "" {
			message += fmt.Sprintf(" The row has %q.", shorten(url, maxShown))
		}
		r.add(Problem{Code: f.Code, Field: f.Field, Message: message})
	}
}

// addRemarks adds a record's remarks as problems. If the link was left untouched, it omits those that call it closed.
func (r *row) addRemarks(remarks []formats.Remark, untouched bool) {
	for _, remark := range remarks {
		if !untouched || !remark.Closed {
			r.add(Problem{Field: string(remark.Field), Message: shorten(remark.Message, maxMessage)})
		}
	}
}

// add appends a problem. Past maxRowProblems, it appends one that says there are more, and drops the rest.
func (r *row) add(p Problem) {
	switch {
	case len(r.Problems) < maxRowProblems:
		r.Problems = append(r.Problems, p)
	case len(r.Problems) == maxRowProblems:
		r.Problems = append(r.Problems, Problem{Message: "The row has more problems than are listed."})
	}
}

// remarkOnDomain adds one remark for each unverified host whose links went to the default domain.
func (s *storedImport) remarkOnDomain(host string) {
	if host != "" {
		s.Remarks = withRemark(s.Remarks, "The workspace has not verified "+shorten(host, maxShown)+", so its links go to the default domain.")
	}
}

// withRemark adds a remark that is new, if there is room.
func withRemark(remarks []string, remark string) []string {
	if len(remarks) >= maxRemarks || slices.Contains(remarks, remark) {
		return remarks
	}
	return append(remarks, remark)
}

// save stores a report, and returns its size in bytes.
func (svc *Service) save(ctx context.Context, r *report) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r.HasProblems = slices.ContainsFunc(r.Rows, func(r row) bool { return len(r.Problems) > 0 })
	encoded, err := bson.Marshal(r)
	if err == nil {
		_, err = svc.reports.ReplaceOne(ctx, bson.M{"_id": r.ID, "import": r.Import}, bson.Raw(encoded), options.Replace().SetUpsert(true))
	}
	if err != nil {
		return 0, fmt.Errorf("store an import's outcomes: %w", err)
	}
	return len(encoded), nil
}

// reportAt returns the report of the batch that begins at the row first.
func (svc *Service) reportAt(ctx context.Context, s *storedImport, first int64) (*report, error) {
	return svc.findReport(ctx, bson.M{"_id": s.reportID(first), "import": s.ID})
}

func (svc *Service) findReport(ctx context.Context, filter bson.M, opts ...options.Lister[options.FindOneOptions]) (*report, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r, err := mongodb.FindOne[*report](ctx, svc.reports, filter, mongo.ErrNoDocuments, opts...)
	return r, fault.Wrap(err, "read an import's outcomes")
}

// problemPos is a problem's position: the first row of its report, and its number in that report, from 1.
type problemPos struct {
	first int64
	nth   int
}

const cursorFormat = "p%d.%d"

func (p problemPos) cursor() string { return fmt.Sprintf(cursorFormat, p.first, p.nth) }

// eachProblem calls visit for each problem after a position, until visit returns false.
func (svc *Service) eachProblem(ctx context.Context, s *storedImport, after problemPos, visit func(Problem, problemPos) bool) error {
	for from := after.first; ; {
		r, err := svc.findReport(ctx, bson.M{"import": s.ID, "run": s.Run, "troubled": true, "first": bson.M{"$gte": from, "$lt": s.Counts.Rows()}},
			options.FindOne().SetSort(mongodb.Keys("first")))
		if errors.Is(err, mongo.ErrNoDocuments) {
			return nil
		}
		if err != nil {
			return err
		}
		at := problemPos{first: r.First}
		for _, row := range r.Rows {
			for _, p := range row.Problems {
				p.Line, p.Outcome = row.Line, row.Outcome
				if at.nth++; (at.first > after.first || at.nth > after.nth) && !visit(p, at) {
					return nil
				}
			}
		}
		from = r.First + 1
	}
}

// Problems returns a page of the latest run's problems so far, in the order of the file.
func (svc *Service) Problems(ctx context.Context, caller auth.Caller, id ID, request paging.Request) (paging.Page[Problem], error) {
	var page paging.Page[Problem]
	s, err := svc.find(ctx, caller, id)
	if err != nil {
		return page, err
	}
	if err := request.CheckSize(); err != nil {
		return page, err
	}
	var after problemPos
	if request.After != "" {
		if _, err := fmt.Sscanf(request.After, cursorFormat, &after.first, &after.nth); err != nil || after.cursor() != request.After {
			return page, paging.ErrCursor
		}
	}
	err = svc.eachProblem(ctx, s, after, func(p Problem, at problemPos) bool {
		if page.More = len(page.Items) == request.First; !page.More {
			page.Items, page.Cursors = append(page.Items, p), append(page.Cursors, at.cursor())
		}
		return !page.More
	})
	return page, err
}
