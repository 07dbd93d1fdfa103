package webhook

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

const (
	maxEndpoints   = 20
	maxDescription = 500
)

// Input is a new endpoint.
type Input struct {
	URL, Description string
	Events           []Event
	// Tag, unless it is nil, narrows the endpoint to the links that have it.
	Tag *string
}

// Edit changes an endpoint. A nil field stays as it is.
type Edit struct {
	URL, Description *string
	Events           *[]Event
	Enabled          *bool
	// Tag is null for the events of every link.
	Tag link.Optional[string]
}

// Create adds an endpoint, which gets the events that happen from now on. It returns the secret,
// which is not shown again. The caller must be able to read links, and statistics for [Clicks].
func (s *Store) Create(ctx context.Context, caller auth.Caller, input Input) (*Endpoint, string, error) {
	if err := caller.Require(auth.Manage); err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	now := s.now()
	e := &Endpoint{
		ID: "wh_" + rand.Text(), Workspace: caller.Workspace, Secrets: []secret{newSecret()},
		Revision: 1, CreatedAt: now, UpdatedAt: now,
	}
	if err := s.apply(ctx, caller, e, Edit{URL: &input.URL, Description: &input.Description, Events: &input.Events, Tag: link.UnlessNil(input.Tag)}); err != nil {
		return nil, "", err
	}
	err := mongodb.Limit{
		In: s.endpoints, Owner: string(e.Workspace), Filter: bson.M{"workspace": e.Workspace}, Most: maxEndpoints,
		Full: fault.New(fault.LimitExceeded, "A workspace can have %d webhooks. Delete one first.", maxEndpoints),
	}.Add(ctx, func(ctx context.Context) error {
		_, err := s.endpoints.InsertOne(ctx, e)
		return err
	})
	if err != nil {
		return nil, "", fmt.Errorf("store a webhook: %w", err)
	}
	s.recordAudit(ctx, caller, "webhook.created", e)
	awaitListeners(ctx, e)
	return e, e.Secrets[0].Key, nil
}

// Update changes an endpoint, and needs what [Store.Create] does. Pending deliveries go to the new
// URL, and whoever changes the URL becomes the maker. An endpoint that is enabled again is not
// sent what happened in between.
func (s *Store) Update(ctx context.Context, caller auth.Caller, id string, edit Edit) (*Endpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	e, err := s.updateEndpoint(ctx, caller, id, func(e *Endpoint) (bson.M, error) {
		was := *e
		if err := s.apply(ctx, caller, e, edit); err != nil {
			return nil, err
		}
		set := bson.M{"url": e.URL, "description": e.Description, "events": e.Events, "disabled": e.Disabled}
		if e.URL != was.URL {
			set["maker"] = e.Maker
		}
		if e.Tag != was.Tag {
			set["tag"], set["newTags"], set["formerTags"] = e.Tag, bson.A{}, bson.A{}
		}
		if e.Feed != was.Feed {
			set["feed"] = e.Feed
		}
		if e.URL != was.URL || e.Enabled() && !was.Enabled() {
			e.FailingSince, e.PausedUntil = time.Time{}, time.Time{}
			set["failingSince"], set["pausedUntil"] = nil, nil
		}
		return set, nil
	})
	if err != nil {
		return nil, err
	}
	s.recordAudit(ctx, caller, "webhook.updated", e)
	awaitListeners(ctx, e)
	return e, nil
}

// Delete removes an endpoint. Its pending deliveries are not sent.
func (s *Store) Delete(ctx context.Context, caller auth.Caller, id string) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	e, err := s.Get(ctx, caller, id)
	if err != nil {
		return err
	}
	if _, err := s.endpoints.DeleteOne(ctx, bson.M{"_id": e.ID}); err != nil {
		return fmt.Errorf("delete a webhook: %w", err)
	}
	s.recordAudit(ctx, caller, "webhook.deleted", e)
	return nil
}

// updateEndpoint stores the fields that change returns, and retries if the endpoint was changed concurrently.
func (s *Store) updateEndpoint(ctx context.Context, caller auth.Caller, id string, change func(*Endpoint) (bson.M, error)) (*Endpoint, error) {
	for {
		e, err := s.Get(ctx, caller, id)
		if err != nil {
			return nil, err
		}
		set, err := change(e)
		if err != nil {
			return nil, err
		}
		unchanged := bson.M{"_id": e.ID, "revision": e.Revision}
		e.Revision, e.UpdatedAt = e.Revision+1, s.now()
		set["revision"], set["updatedAt"] = e.Revision, e.UpdatedAt
		result, err := s.endpoints.UpdateOne(ctx, unchanged, bson.M{"$set": set})
		if err != nil {
			return nil, fmt.Errorf("change a webhook: %w", err)
		}
		if result.MatchedCount == 1 {
			return e, nil
		}
	}
}

// apply validates an edit and applies it to e.
func (s *Store) apply(ctx context.Context, caller auth.Caller, e *Endpoint, edit Edit) (err error) {
	hadClicks, oldURL := e.wants(Clicks), e.URL
	var badURL, badDescription, badEvents, badTag, badEnabled error
	if edit.URL != nil {
		e.URL, badURL = cleanURL(*edit.URL)
	}
	if e.URL != oldURL {
		e.Maker, e.MakerLostAccess = s.makerOf(caller), false
	}
	if edit.Description != nil {
		e.Description, badDescription = cleanDescription(*edit.Description)
	}
	if edit.Events != nil {
		e.Events, badEvents = cleanEvents(*edit.Events)
	}
	if edit.Tag.Present {
		badTag = e.narrow(edit.Tag.Value)
	}
	switch {
	case edit.Enabled == nil:
	case *edit.Enabled && e.MakerLostAccess:
		badEnabled = errMakerLostAccess.On("enabled")
	case *edit.Enabled:
		e.Disabled = ""
	case e.Enabled():
		e.Disabled = Manual
	}
	if err := requireReadScopes(caller, e.Events...); err != nil {
		return err
	}
	if err := errors.Join(badURL, badDescription, badEvents, badTag, badEnabled); err != nil {
		return err
	}
	if e.wants(Clicks) && !hadClicks {
		e.Feed, err = s.endOfFeed(ctx, e.Workspace)
	}
	return err
}

// cleanURL validates an endpoint's URL. Private addresses are refused later by the HTTP client, after the DNS lookup.
func cleanURL(raw string) (string, error) {
	parsed, problem := destination.Parse(raw)
	if problem != nil {
		return "", problem.On("url")
	}
	if _, err := url.Parse(parsed.URL); err != nil {
		return "", fault.New(fault.InvalidURL, "The URL cannot be requested. Check that each %% begins an escape, such as %%20.").On("url")
	}
	return parsed.URL, nil
}

func cleanDescription(raw string) (string, error) {
	text := strings.TrimSpace(raw)
	return text, fault.CheckText("description", "description", text, maxDescription)
}

func cleanEvents(events []Event) ([]Event, error) {
	if len(events) == 0 || slices.ContainsFunc(events, func(e Event) bool { return !slices.Contains(subscribable, e) }) {
		return nil, fault.New(fault.Invalid, "Choose one or more of these events: %s.", join(subscribable)).On("events")
	}
	return slices.DeleteFunc(slices.Clone(subscribable), func(e Event) bool { return !slices.Contains(events, e) }), nil
}

func join(events []Event) string {
	names := sliceutil.Map(events, func(event Event) string { return string(event) })
	return strings.Join(names, ", ")
}

// recordAudit writes an audit entry. It includes only the URL's host, since the rest may hold a secret.
func (s *Store) recordAudit(ctx context.Context, caller auth.Caller, action audit.Action, e *Endpoint) {
	to, _ := destination.Parse(e.URL) // It was checked when it was stored.
	details := map[string]string{"host": to.Host, "events": join(e.Events), "enabled": strconv.FormatBool(e.Enabled())}
	if e.Tag != "" {
		details["tag"] = e.Tag
	}
	s.opts.Audit.Record(ctx, caller, audit.Event{Workspace: e.Workspace, Action: action, Target: e.ID, Details: details})
}
