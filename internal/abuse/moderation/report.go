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

// Report files a complaint, and queues its link unless that is already taken down. Anybody may
// call it, within the limit of the caller's address. The answer tells only that the link exists.
func (d *Desk) Report(ctx context.Context, caller auth.Caller, in ReportInput) error {
	report, err := in.report()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// An unknown link is charged too, or this would be a free way to guess codes.
	charge, err := d.options.Limiter.Take(ctx, 1, d.reporting.ForAddress(caller.Address))
	if err != nil {
		return err
	}
	if err = d.file(ctx, strings.TrimSpace(in.Link), report); fault.CodeOf(err) == fault.Internal {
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
		report.Contact, err = user.NormalEmail(in.Contact)
		for _, problem := range fault.All(err) {
			problems = append(problems, problem.On("contact"))
		}
	}
	return report, errors.Join(problems...)
}

func (d *Desk) file(ctx context.Context, shortLink string, report Report) error {
	l, err := d.options.Links.Resolve(ctx, shortLink)
	if problems := fault.All(err); len(problems) > 0 {
		return problems[0].On("link")
	}
	if err != nil {
		return err
	}
	report.Link, report.URL, report.CreatedAt = l.ID, l.URL, d.now()
	if _, err := d.reports.InsertOne(ctx, report); err != nil {
		return failure("store a report", err)
	}
	if slices.ContainsFunc(l.Blocks, func(b link.Block) bool { return b.Source == link.SourceAdmin }) {
		return nil
	}
	if err := d.enqueue(ctx, l, l.Destinations()[0], nil, 1); err != nil {
		return err
	}
	if d.options.Caution {
		d.tryCaution(ctx, []link.ID{l.ID}, true)
	}
	return nil
}

// Reports lists a link's reports, newest first. It needs [auth.Admin].
func (d *Desk) Reports(ctx context.Context, caller auth.Caller, id link.ID, request paging.Request) (paging.Page[Report], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Report]{}, err
	}
	return paging.Find[Report](ctx, d.reports, bson.M{"link": id}, request)
}
