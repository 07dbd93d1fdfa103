package moderation

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// Category is what a reporter says is wrong. The values are part of the public API.
type Category string

// The categories.
const (
	Phishing Category = "PHISHING"
	Malware  Category = "MALWARE"
	Spam     Category = "SPAM"
	Illegal  Category = "ILLEGAL"
	Other    Category = "OTHER"
)

// Categories returns every category, in the order for a form.
func Categories() []Category { return []Category{Phishing, Malware, Spam, Illegal, Other} }

const (
	maxLinkText = 2000
	maxDetails  = 2000
)

// ReportInput is what a reporter gives. Only Link is required.
type ReportInput struct {
	// Link is a short URL, or any of a link's codes.
	Link     string
	Category Category
	Details  string
	// Contact is an e-mail address.
	Contact string
}

// Report is one complaint about a link.
type Report struct {
	ID       string   `bson:"_id"`
	Link     link.ID  `bson:"link"`
	Category Category `bson:"category"`
	Details  string   `bson:"details,omitempty"`
	Contact  string   `bson:"contact,omitempty"`
	// URL is where the link led at the time, which its owner may since have changed.
	URL       string    `bson:"url"`
	CreatedAt time.Time `bson:"createdAt"`
}

// Report stores an abuse report, and queues its link unless that is already taken down. Anybody may
// call it, within the rate limit of their IP address. The result reveals only whether the link exists.
func (svc *Service) Report(ctx context.Context, caller auth.Caller, in ReportInput) error {
	report, err := in.report()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	// A report of an unknown link counts against the limit too, or reports could be used to guess codes.
	charge, err := svc.options.Limiter.Take(ctx, 1, svc.reporting.ForAddress(caller.Address))
	if err != nil {
		return err
	}
	if err = svc.storeReport(ctx, strings.TrimSpace(in.Link), report); fault.CodeOf(err) == fault.Internal {
		charge.Refund(ctx, 1)
	}
	return err
}

func (in ReportInput) report() (Report, error) {
	report := Report{ID: rand.Text(), Category: cmp.Or(in.Category, Other), Details: strings.TrimSpace(in.Details)}
	problems := []error{
		fault.CheckText("link", "link", in.Link, maxLinkText), fault.CheckText("details", "text of the details", report.Details, maxDetails),
	}
	if strings.TrimSpace(in.Link) == "" {
		problems = append(problems, fault.New(fault.Invalid, "Give the short link that you are reporting.").On("link"))
	}
	if !slices.Contains(Categories(), report.Category) {
		problems = append(problems, fault.New(fault.Invalid, "The category must be one of %v.", Categories()).On("category"))
	}
	if strings.TrimSpace(in.Contact) != "" {
		var err error
		report.Contact, err = user.NormalizeEmail(in.Contact)
		for _, problem := range fault.All(err) {
			problems = append(problems, problem.On("contact"))
		}
	}
	return report, errors.Join(problems...)
}

func (svc *Service) storeReport(ctx context.Context, shortLink string, report Report) error {
	l, err := svc.options.Links.Resolve(ctx, shortLink)
	if err == nil && svc.options.Workspaces.Deleted(l.Workspace) {
		err = fault.New(fault.NotFound, "This link has been deleted, and no longer leads anywhere.")
	}
	if problems := fault.All(err); len(problems) > 0 {
		return problems[0].On("link")
	}
	if err != nil {
		return err
	}
	report.Link, report.URL, report.CreatedAt = l.ID, l.URL, svc.now()
	if _, err := svc.reports.InsertOne(ctx, report); err != nil {
		return fault.Wrap(err, "store a report")
	}
	if slices.ContainsFunc(l.Blocks, func(b link.Block) bool { return b.Source == link.SourceAdmin }) {
		return nil
	}
	if err := svc.enqueue(ctx, l, destinationsOf(l)[0], nil, 1); err != nil {
		return err
	}
	if svc.options.Caution {
		svc.trySetCaution(ctx, []link.ID{l.ID}, true)
	}
	return nil
}

// Reports lists a link's reports, newest first. It needs [auth.Admin].
func (svc *Service) Reports(ctx context.Context, caller auth.Caller, id link.ID, request paging.Request) (paging.Page[Report], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Report]{}, err
	}
	return paging.Find[Report](ctx, svc.reports, bson.M{"link": id}, request)
}
