package bundle

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	maxName        = 200
	maxDescription = 1000
	// idLength holds 80 random bits.
	idLength = 16
)

// Input describes a new bundle. Only Name is required.
type Input struct {
	Name, Description string
	Links             []link.ID
	Public            bool
}

// Edit describes a change to a bundle. A nil field is kept.
type Edit struct {
	Name, Description *string
	// Links replaces the bundle's links, except those in the trash. It is also how they are reordered.
	Links  *[]link.ID
	Public *bool
}

// Create makes a bundle.
func (s *Store) Create(ctx context.Context, caller auth.Caller, input Input) (*Bundle, error) {
	if err := requireEditor(caller); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	now := s.now()
	b := &Bundle{ID: strings.ToLower(rand.Text()[:idLength]), Workspace: caller.Workspace, Revision: 1, CreatedAt: now, UpdatedAt: now}
	if err := s.apply(ctx, b, Edit{Name: &input.Name, Description: &input.Description, Links: &input.Links, Public: &input.Public}); err != nil {
		return nil, err
	}
	if _, err := s.bundles.InsertOne(ctx, b); err != nil {
		return nil, fmt.Errorf("store a bundle: %w", err)
	}
	return b, nil
}

// Update changes the fields that are given, and returns the bundle as it then is.
func (s *Store) Update(ctx context.Context, caller auth.Caller, id string, edit Edit) (*Bundle, error) {
	return s.revise(ctx, caller, id, func(ctx context.Context, b *Bundle) error { return s.apply(ctx, b, edit) })
}

// Delete removes a bundle and its page. Its links stay.
func (s *Store) Delete(ctx context.Context, caller auth.Caller, id string) error {
	if err := requireEditor(caller); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	result, err := s.bundles.DeleteOne(ctx, bson.M{"_id": id, "workspace": caller.Workspace})
	if err != nil {
		return fmt.Errorf("delete a bundle: %w", err)
	}
	if result.DeletedCount == 0 {
		return errNotFound
	}
	s.pages.Delete(id)
	return nil
}

// requireEditor also asks for the right to read links, since a public page shows them.
func requireEditor(caller auth.Caller) error {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return err
	}
	return caller.Require(auth.ReadLinks)
}

// revise reads the caller's bundle, changes it and writes it back, and starts over
// if someone else wrote in between.
func (s *Store) revise(ctx context.Context, caller auth.Caller, id string, change func(context.Context, *Bundle) error) (*Bundle, error) {
	if err := requireEditor(caller); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	for {
		b, err := s.Get(ctx, caller, id)
		if err != nil {
			return nil, err
		}
		if err := change(ctx, b); err != nil {
			return nil, err
		}
		b.Shown = slices.DeleteFunc(b.Shown, func(id link.ID) bool { return !slices.Contains(b.Links, id) })
		unchanged := bson.M{"_id": id, "revision": b.Revision}
		b.Revision++
		b.UpdatedAt = s.now()
		result, err := s.bundles.ReplaceOne(ctx, unchanged, b)
		if err != nil {
			return nil, fmt.Errorf("change a bundle: %w", err)
		}
		if result.MatchedCount == 1 {
			s.pages.Delete(id)
			return b, nil
		}
	}
}

// apply checks the fields that are given and writes them to b. After an error, b must be dropped.
func (s *Store) apply(ctx context.Context, b *Bundle, edit Edit) error {
	if edit.Name != nil {
		b.Name = strings.TrimSpace(*edit.Name)
	}
	if edit.Description != nil {
		b.Description = strings.TrimSpace(strings.ReplaceAll(*edit.Description, "\r\n", "\n"))
	}
	if edit.Public != nil {
		b.Public = *edit.Public
	}
	problems := []error{
		fault.CheckLine("name", "name", b.Name, maxName),
		fault.CheckText("description", "description", b.Description, maxDescription),
	}
	if b.Name == "" {
		problems = append(problems, fault.New(fault.Invalid, "The name is empty. Give the bundle one.").On("name"))
	}
	if edit.Links != nil {
		err := s.setLinks(ctx, b, nil, *edit.Links)
		if fault.CodeOf(err) == fault.Internal {
			return err
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
