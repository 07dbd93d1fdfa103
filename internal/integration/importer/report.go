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

// maxRemarks bounds those on a whole file, which may have a domain of its own in every row.
const maxRemarks = 20

// report has the outcomes of one batch. The sweep deletes those of an earlier run.
type report struct {
	ID     string `bson:"_id"`
	Import ID     `bson:"import"`
	Run    int64  `bson:"run"`
	Rows   []row  `bson:"rows"`
	// Troubled means that a row has a problem.
	Troubled bool `bson:"troubled"`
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

// note adds err's faults. One about the destination quotes it, since a report is read apart from the file.
func (r *row) note(err error, url string) {
	for _, f := range fault.All(err) {
		message := shorten(f.Message, maxMessage)
		if f.Field == "url" && url != "" {
			message += fmt.Sprintf(" The row has %q.", shorten(url, maxShown))
		}
		r.add(Problem{Code: f.Code, Field: f.Field, Message: message})
	}
}

// remark adds a record's remarks. A link that the import has not touched has not arrived closed.
func (r *row) remark(remarks []formats.Remark, untouched bool) {
	for _, remark := range remarks {
		if !untouched || !remark.Closed {
			r.add(Problem{Field: string(remark.Field), Message: shorten(remark.Message, maxMessage)})
		}
	}
}

// add ends a long list with a problem which says that there are more.
func (r *row) add(p Problem) {
	switch {
	case len(r.Problems) < maxRowProblems:
		r.Problems = append(r.Problems, p)
	case len(r.Problems) == maxRowProblems:
		r.Problems = append(r.Problems, Problem{Message: "The row has more problems than are listed."})
	}
}

// remarkOnDomain says once that the links of a host have not kept it.
func (s *storedImport) remarkOnDomain(host string) {
	if host == "" || len(s.Remarks) == maxRemarks {
		return
	}
	remark := "The workspace has not verified " + shorten(host, maxShown) + ", so its links go to the default domain."
	if !slices.Contains(s.Remarks, remark) {
		s.Remarks = append(s.Remarks, remark)
	}
}

// save returns the size of the report.
func (svc *Service) save(ctx context.Context, r *report) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r.Troubled = slices.ContainsFunc(r.Rows, func(r row) bool { return len(r.Problems) > 0 })
	encoded, err := bson.Marshal(r)
	if err == nil {
		_, err = svc.reports.ReplaceOne(ctx, bson.M{"_id": r.ID, "import": r.Import}, bson.Raw(encoded), options.Replace().SetUpsert(true))
	}
	if err != nil {
		return 0, fmt.Errorf("store an import's outcomes: %w", err)
	}
	return len(encoded), nil
}

// reportAt returns the report that begins at a row which has been counted.
func (svc *Service) reportAt(ctx context.Context, s *storedImport, first int64) (*report, error) {
	return svc.findReport(ctx, bson.M{"_id": s.reportID(first), "import": s.ID})
}

func (svc *Service) findReport(ctx context.Context, filter bson.M, opts ...options.Lister[options.FindOneOptions]) (*report, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var r report
	if err := svc.reports.FindOne(ctx, filter, opts...).Decode(&r); err != nil {
		return nil, fmt.Errorf("read an import's outcomes: %w", err)
	}
	return &r, nil
}

// place is a problem's position: its report's first row, and its number there, from 1.
type place struct {
	first int64
	nth   int
}

const cursorFormat = "p%d.%d"

func (p place) cursor() string { return fmt.Sprintf(cursorFormat, p.first, p.nth) }

// eachProblem calls visit for the problems after a place, until it returns false.
func (svc *Service) eachProblem(ctx context.Context, s *storedImport, after place, visit func(Problem, place) bool) error {
	for from := after.first; ; {
		r, err := svc.findReport(ctx, bson.M{"import": s.ID, "run": s.Run, "troubled": true, "first": bson.M{"$gte": from, "$lt": s.Counts.Rows()}},
			options.FindOne().SetSort(mongodb.Keys("first")))
		if errors.Is(err, mongo.ErrNoDocuments) {
			return nil
		}
		if err != nil {
			return err
		}
		at := place{first: r.First}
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
	var after place
	if request.After != "" {
		if _, err := fmt.Sscanf(request.After, cursorFormat, &after.first, &after.nth); err != nil || after.cursor() != request.After {
			return page, paging.ErrCursor
		}
	}
	err = svc.eachProblem(ctx, s, after, func(p Problem, at place) bool {
		if page.More = len(page.Items) == request.First; !page.More {
			page.Items, page.Cursors = append(page.Items, p), append(page.Cursors, at.cursor())
		}
		return !page.More
	})
	return page, err
}
