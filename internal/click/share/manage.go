package share

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	maxName     = 200
	maxPassword = 128
)

// toShare has the scopes that sharing a report needs, and that its maker must keep.
var toShare = []auth.Scope{auth.ChangeLinks, auth.ReadLinks, auth.ReadStats}

// Share makes a report. The password may be nil.
func (s *Service) Share(ctx context.Context, caller auth.Caller, settings Settings, password *string) (r *Report, err error) {
	if err := caller.Require(toShare...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	settings.Name, settings.Subject.Tag = strings.TrimSpace(settings.Name), link.NormalTag(settings.Subject.Tag)
	token, now := strings.ToLower(rand.Text()), mongodb.Storable(s.opts.Links.Now())
	if err := errors.Join(settings.check(now, password), s.checkSubject(ctx, caller, settings.Subject)); err != nil {
		return nil, err
	}
	r = &Report{ID: idOf(token), Workspace: caller.Workspace, Settings: settings, Maker: caller.ID, MakerName: caller.Name, CreatedAt: now, Token: token}
	if password != nil {
		if r.PasswordHash, err = s.opts.Passwords.Hash(ctx, *password); err != nil {
			return nil, err
		}
	}
	if _, err := s.reports.InsertOne(ctx, r); err != nil {
		return nil, fmt.Errorf("store a shared report: %w", err)
	}
	s.record(ctx, caller, "report.shared", r)
	return s.forCaller(caller, r), nil
}

func (s Settings) check(now time.Time, password *string) error {
	problems := []error{fault.CheckLine("name", "name", s.Name, maxName)}
	if s.Name == "" {
		problems = append(problems, link.Invalid("name", "The name is empty. Give the heading that its readers are to see."))
	}
	if !s.ExpiresAt.IsZero() && !s.ExpiresAt.After(now) {
		problems = append(problems, link.Invalid("expiresAt", "The expiry has passed. Give a time in the future, or none."))
	}
	if password != nil && *password == "" {
		problems = append(problems, link.Invalid("password", "The password is empty. Give one, or null for none."))
	} else if password != nil {
		problems = append(problems, fault.CheckLine("password", "password", *password, maxPassword))
	}
	return errors.Join(problems...)
}

func (s *Service) checkSubject(ctx context.Context, caller auth.Caller, subject Subject) error {
	if !slices.Contains([]Subject{{Link: subject.Link}, {Tag: subject.Tag}, {Bundle: subject.Bundle}}, subject) || subject == (Subject{}) {
		return link.Invalid("subject", "A report is about one link, one tag or one bundle. Give exactly one of them.")
	}
	_, _, err := s.linksOf(ctx, caller, subject)
	if subject.Tag != "" {
		var tagged []link.ID
		if tagged, err = s.opts.Links.Tagged(ctx, caller.Workspace, subject.Tag, 1); err == nil && len(tagged) == 0 {
			return fault.New(fault.NotFound, "The workspace has no link with the tag %.64q. Check its spelling and capitals.", subject.Tag).On("subject")
		}
	}
	if problems := fault.All(err); len(problems) > 0 {
		return problems[0].On("subject")
	}
	return err
}

// List returns the workspace's reports, newest first. Unless the subject is zero, it lists only those about it.
func (s *Service) List(ctx context.Context, caller auth.Caller, about Subject, request paging.Request) (page paging.Page[*Report], err error) {
	if err := caller.Require(auth.ReadLinks, auth.ReadStats); err != nil {
		return page, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	filter := bson.M{"workspace": caller.Workspace, "link": string(about.Link), "tag": link.NormalTag(about.Tag), "bundle": about.Bundle}
	maps.DeleteFunc(filter, func(_ string, value any) bool { return value == "" })
	if page, err = paging.Find[*Report](ctx, s.reports, filter, request); err != nil {
		return page, err
	}
	for _, r := range page.Items {
		err := s.opts.Recheck(ctx, r.Workspace, r.Maker, r.CreatedAt, toShare...)
		if s.forCaller(caller, r).Lapsed = errors.Is(err, auth.ErrLapsed); err != nil && !r.Lapsed {
			return page, err
		}
	}
	return page, nil
}

// Revoke deletes a report, whoever made it.
func (s *Service) Revoke(ctx context.Context, caller auth.Caller, id string) error {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	var r Report
	err := s.reports.FindOneAndDelete(ctx, bson.M{"_id": id, "workspace": caller.Workspace}).Decode(&r)
	if errors.Is(err, mongo.ErrNoDocuments) {
		return fault.New(fault.NotFound, "The workspace has no shared report with this id. It may have been revoked.").On("id")
	} else if err != nil {
		return fmt.Errorf("revoke a shared report: %w", err)
	}
	s.record(ctx, caller, "report.revoked", &r)
	return nil
}

func (s *Service) forCaller(caller auth.Caller, r *Report) *Report {
	if caller.ID == r.Maker {
		r.URL = s.opts.PageURL + "#" + r.Token
	}
	return r
}

func (s *Service) record(ctx context.Context, caller auth.Caller, action audit.Action, r *Report) {
	s.opts.Audit.Record(ctx, caller, audit.Event{Workspace: r.Workspace, Action: action, Target: r.ID, Details: map[string]string{
		"name": r.Name, "revenue": strconv.FormatBool(r.ShowsRevenue), "destinations": strconv.FormatBool(r.ShowsDestinations),
	}})
}
