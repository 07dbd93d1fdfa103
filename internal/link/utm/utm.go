// Package utm keeps a workspace's named sets of UTM fields, from which new links can be filled.
package utm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Templates lists, saves and deletes templates, and authorises every call. It is safe for concurrent use.
type Templates struct{ store *store.Store }

// New returns the templates of a store.
func New(links *store.Store) *Templates { return &Templates{store: links} }

const (
	maxTemplates    = 100
	maxTemplateName = 64
)

// Template is a named set of UTM fields. A link copies them, so a change to a template alters no link.
type Template struct {
	Name string      `bson:"name"`
	UTM  routing.UTM `bson:"utm"`
}

// Set is all of a workspace's templates, by name.
type Set struct {
	Version   int64      `bson:"version"`
	Templates []Template `bson:"templates"`
}

func (set *Set) find(name string) (int, bool) {
	return slices.BinarySearchFunc(set.Templates, link.NormalTag(name), func(t Template, name string) int { return strings.Compare(t.Name, name) })
}

// Fill returns the given UTM fields, with the empty ones taken from the named template.
func (set *Set) Fill(given routing.UTM, name string) (routing.UTM, error) {
	i, found := set.find(name)
	if !found {
		return given, noTemplate("utmTemplate")
	}
	return given.Or(set.Templates[i].UTM), nil
}

// UTMTemplates returns the workspace's templates, by name.
func (s *Templates) UTMTemplates(ctx context.Context, caller auth.Caller) ([]Template, error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return nil, err
	}
	set, err := Read(ctx, s.store, caller.Workspace)
	return set.Templates, err
}

// SaveUTMTemplate adds a template, or replaces the one of that name, and returns it as stored.
func (s *Templates) SaveUTMTemplate(ctx context.Context, caller auth.Caller, template Template) (Template, error) {
	err := s.change(ctx, caller, func(set *Set) error {
		if err := template.clean(); err != nil {
			return err
		}
		switch i, found := set.find(template.Name); {
		case found:
			set.Templates[i] = template
		case len(set.Templates) >= maxTemplates:
			return link.OverLimit("name", "A workspace can have %d UTM templates. Delete one first.", maxTemplates)
		default:
			set.Templates = slices.Insert(set.Templates, i, template)
		}
		return nil
	})
	return template, err
}

// DeleteUTMTemplate removes a template. Links that were made with it keep their fields.
func (s *Templates) DeleteUTMTemplate(ctx context.Context, caller auth.Caller, name string) error {
	return s.change(ctx, caller, func(set *Set) error {
		i, found := set.find(name)
		if !found {
			return noTemplate("name")
		}
		set.Templates = slices.Delete(set.Templates, i, i+1)
		return nil
	})
}

func (t *Template) clean() (err error) {
	if t.UTM, err = t.UTM.Clean(); err == nil && t.UTM.IsZero() {
		err = link.Invalid("utm", "The template has no UTM field. Give at least one.")
	}
	if t.Name = link.NormalTag(t.Name); t.Name == "" {
		return errors.Join(link.Invalid("name", "The template has no name. Give it one."), err)
	}
	return errors.Join(fault.CheckLine("name", "name", t.Name, maxTemplateName), err)
}

// Read returns all of a workspace's templates. It does not authorise.
func Read(ctx context.Context, s *store.Store, workspace auth.WorkspaceID) (*Set, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	set, err := mongodb.FindOne[Set](ctx, s.TemplateSets, bson.M{"_id": workspace}, nil)
	return &set, err
}

// change edits the workspace's templates, and starts over if someone else wrote in between.
func (s *Templates) change(ctx context.Context, caller auth.Caller, change func(*Set) error) error {
	if err := caller.Require(auth.ChangeLinks); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	for {
		set, err := Read(ctx, s.store, caller.Workspace)
		if err != nil {
			return err
		}
		if err := change(set); err != nil {
			return err
		}
		filter := bson.M{"_id": caller.Workspace, "version": set.Version}
		set.Version++
		_, err = s.store.TemplateSets.ReplaceOne(ctx, filter, set, options.Replace().SetUpsert(true))
		if err == nil {
			return nil
		}
		if !mongo.IsDuplicateKeyError(err) {
			return fmt.Errorf("store UTM templates: %w", err)
		}
	}
}

func noTemplate(field string) error {
	return fault.New(fault.NotFound, "The workspace has no UTM template of this name.").On(field)
}
