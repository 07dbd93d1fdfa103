package mcp

import (
	"context"
	"errors"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/service"
	"hopline/internal/platform/ptr"
)

// settings are the arguments that a create and an edit have in common.
type settings struct {
	Title     string `json:"title,omitempty"      jsonschema:"A name for the link in lists."`
	StartsAt  string `json:"starts_at,omitempty"  jsonschema:"When the link starts to work, with the offset, such as 2030-01-31T09:00:00+01:00."`
	ExpiresAt string `json:"expires_at,omitempty" jsonschema:"When the link stops working, written like starts_at."`
	MaxClicks *int   `json:"max_clicks,omitempty" jsonschema:"How many visits the link admits before it stops working."`
}

// edit returns the edit that gives these settings, the URL and the alias, each unless it is empty.
func (s settings) edit(url, alias string) (edit link.Edit, err error) {
	edit.URL, edit.Title, edit.Alias = url, s.Title, link.UnlessNil(ptr.OrNil(alias))
	if s.MaxClicks != nil {
		edit.Give("maxClicks", *s.MaxClicks)
	}
	var startErr, expiryErr error
	edit.StartsAt, startErr = parseTime("startsAt", s.StartsAt)
	edit.ExpiresAt, expiryErr = parseTime("expiresAt", s.ExpiresAt)
	return edit, errors.Join(startErr, expiryErr)
}

// parseTime returns the zero time for no text. It refuses that time as text, since services read it as "not given".
func parseTime(field, text string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	if text != "" && (err != nil || !t.After(time.Time{})) {
		return t, link.Invalid(field, "%.40q is not a time with its offset, such as 2030-01-31T09:00:00Z.", text)
	}
	return t.UTC(), nil
}

type createInput struct {
	URL    string   `json:"url"              jsonschema:"The destination."`
	Alias  string   `json:"alias,omitempty"  jsonschema:"The code to use, such as spring-sale. Without it, one is generated."`
	Domain string   `json:"domain,omitempty" jsonschema:"A branded domain that the workspace has verified, in place of the default one."`
	Tags   []string `json:"tags,omitempty"   jsonschema:"Labels by which links are found and reported on together."`
	settings
	UTM routing.UTM `json:"utm,omitzero" jsonschema:"Campaign parameters to add to the destination."`
}

func (e *endpoint) createLink(ctx context.Context, caller auth.Caller, in createInput) (shownLink, error) {
	edit, err := in.edit(in.URL, in.Alias)
	if err != nil {
		return shownLink{}, err
	}
	input := edit.AsInput()
	input.Domain, input.Tags, input.UTM = ptr.OrNil(in.Domain), in.Tags, in.UTM
	result, err := e.Links.Create(ctx, caller, input, "")
	if err != nil {
		return shownLink{}, err
	}
	return e.show(result.Link), nil
}

// A clearable is a setting that an edit can take away.
type clearable string

// clearables has the name of each in [link.Fields].
var clearables = map[clearable]string{"title": "title", "starts_at": "startsAt", "expires_at": "expiresAt", "max_clicks": "maxClicks"}

type updateInput struct {
	namedLink
	URL        string   `json:"url,omitempty"         jsonschema:"The new destination."`
	Alias      string   `json:"alias,omitempty"       jsonschema:"A new code. The earlier ones go on working. Change tags in another call."`
	AddTags    []string `json:"add_tags,omitempty"`
	RemoveTags []string `json:"remove_tags,omitempty"`
	settings
	Disabled *bool       `json:"disabled,omitempty" jsonschema:"True stops the link from working, and false lets it work again."`
	Clear    []clearable `json:"clear,omitempty"    jsonschema:"Settings to take away."`
}

type updatedLink struct {
	Updated bool       `json:"updated"`
	Link    *shownLink `json:"link,omitempty" jsonschema:"The link as it is now. Absent if the key may not read links."`
}

func (in updateInput) change() (service.BulkEdit, error) {
	edit, err := in.edit(in.URL, in.Alias)
	if in.Disabled != nil {
		edit.Give("disabled", *in.Disabled)
	}
	given := edit
	for _, name := range in.Clear {
		if given.Gives(clearables[name]) {
			err = errors.Join(err, link.Invalid("clear", "%s is both given and cleared. Leave out one of the two.", name))
		}
		edit.Give(clearables[name], nil)
	}
	switch retags := len(in.AddTags)+len(in.RemoveTags) > 0; {
	case retags && in.Alias != "":
		err = errors.Join(err, link.Invalid("alias", "Change the alias and the tags in two calls."))
	case err == nil && !retags && in.Alias == "" && edit.IsZero() && edit.Blanks == link.Blanks{}:
		err = link.Invalid("", "Nothing is given to change. An empty argument keeps its value: to take a setting away, name it in clear.")
	}
	return service.BulkEdit{Edit: edit, AddTags: in.AddTags, RemoveTags: in.RemoveTags}, err
}

func (e *endpoint) updateLink(ctx context.Context, caller auth.Caller, in updateInput) (updatedLink, error) {
	located, err := e.locate(ctx, caller, auth.ChangeLinks, in.Link)
	if err != nil {
		return updatedLink{}, err
	}
	change, err := in.change()
	if err != nil {
		return updatedLink{}, err
	}
	updated, err := e.apply(ctx, caller, located.ID, change)
	if err != nil || updated == nil {
		return updatedLink{Updated: err == nil}, err
	}
	shown := e.show(updated)
	shown.OtherDestinations = otherDestinations(updated)
	return updatedLink{true, &shown}, nil
}

// apply makes the change in one write. Only a bulk edit adds and removes single tags, and only a single edit sets an alias.
func (e *endpoint) apply(ctx context.Context, caller auth.Caller, id link.ID, change service.BulkEdit) (*link.Link, error) {
	if len(change.AddTags)+len(change.RemoveTags) == 0 {
		return e.Links.Update(ctx, caller, id, change.Edit)
	}
	results, err := e.Links.UpdateMany(ctx, caller, []link.ID{id}, change)
	if err != nil {
		return nil, err
	}
	return results[0].Link, results[0].Err
}

type deletedLink struct {
	InTrash bool `json:"in_trash"`
}

func (e *endpoint) deleteLink(ctx context.Context, caller auth.Caller, in namedLink) (deletedLink, error) {
	located, err := e.locate(ctx, caller, auth.ChangeLinks, in.Link)
	if err == nil {
		err = e.Links.Delete(ctx, caller, located.ID, nil)
	}
	return deletedLink{err == nil}, err
}
