package domain

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// maxFileBytes bounds each well-known file, since every server holds them all in memory.
const maxFileBytes = 128 << 10

// Settings are what a domain answers beside its links. An empty field is not set.
type Settings struct {
	// RootURL is where / leads, and NotFoundURL where an unknown code does.
	RootURL     string `bson:"rootUrl,omitempty"`
	NotFoundURL string `bson:"notFoundUrl,omitempty"`
	// AppleAppSiteAssociation is a JSON object and AssetLinks a JSON array, each served as it was given.
	AppleAppSiteAssociation string `bson:"appleAppSiteAssociation,omitempty"`
	AssetLinks              string `bson:"assetLinks,omitempty"`
}

// Edit changes [Settings]. A nil field is left as it is, and an empty one is cleared.
type Edit struct {
	RootURL, NotFoundURL, AppleAppSiteAssociation, AssetLinks *string
}

// Update changes a domain's settings, which take effect once it is verified. It needs
// [auth.Manage], or [auth.Admin] for another workspace's domain and for [DefaultID].
func (s *Store) Update(ctx context.Context, caller auth.Caller, id ID, edit Edit) (*Domain, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.findAuthorized(ctx, caller, auth.Manage, id)
	if err != nil {
		return nil, err
	}
	set, err := s.checkEdit(d, edit)
	if err != nil {
		return nil, err
	}
	if len(set) == 0 {
		return d, nil
	}
	err = s.change(ctx, func(ctx context.Context, version int64) error {
		current, err := s.find(ctx, id)
		if err != nil {
			return err
		}
		update := bson.M{"$set": set, "$setOnInsert": bson.M{"state": Verified, "createdAt": s.now()}}
		if current.State == Verified {
			update["$max"] = bson.M{"version": version}
		}
		_, err = s.domains.UpdateByID(ctx, id, update, options.UpdateOne().SetUpsert(id == DefaultID))
		return err
	})
	if err != nil {
		return nil, err
	}
	s.record(ctx, caller, actionUpdated, d)
	return s.find(ctx, id)
}

// checkEdit returns the fields to set, or every refusal.
func (s *Store) checkEdit(d *Domain, edit Edit) (bson.M, error) {
	set := bson.M{}
	var refusals []error
	check := func(field string, value *string, accept func(string) (string, *fault.Error)) {
		if value == nil {
			return
		}
		var accepted string
		if strings.TrimSpace(*value) != "" {
			var refusal *fault.Error
			if accepted, refusal = accept(*value); refusal != nil {
				refusals = append(refusals, refusal.On(field))
			}
		}
		set["settings."+field] = accepted
	}
	check("rootUrl", edit.RootURL, func(raw string) (string, *fault.Error) { return s.checkURL(d, raw, fromRoot) })
	check("notFoundUrl", edit.NotFoundURL, func(raw string) (string, *fault.Error) { return s.checkURL(d, raw, fromUnknownCode) })
	check("appleAppSiteAssociation", edit.AppleAppSiteAssociation, jsonFile("{", "object"))
	check("assetLinks", edit.AssetLinks, jsonFile("[", "array"))
	return set, errors.Join(refusals...)
}

func jsonFile(opening, kind string) func(string) (string, *fault.Error) {
	return func(text string) (string, *fault.Error) {
		if len(text) > maxFileBytes {
			return "", fault.New(fault.LimitExceeded, "The file is %d bytes long, and the limit is %d.", len(text), maxFileBytes)
		}
		if !utf8.ValidString(text) || !json.Valid([]byte(text)) || !strings.HasPrefix(strings.TrimSpace(text), opening) {
			return "", fault.New(fault.Invalid, "The file must be one JSON %s, in UTF-8.", kind)
		}
		return text, nil
	}
}

// redirectKind says which of a domain's two redirects is meant.
type redirectKind int

const (
	fromRoot redirectKind = iota
	fromUnknownCode
)

func (s *Store) checkURL(d *Domain, raw string, from redirectKind) (string, *fault.Error) {
	to, refusal := destination.Parse(raw)
	if refusal != nil {
		return "", refusal
	}
	if s.httpsOnly && !to.Secure() {
		return "", fault.New(fault.InvalidURL, "This installation takes https:// addresses only.")
	}
	return to.URL, s.screen(to, from, d.ID != DefaultID && to.Host == d.Host || s.Serves(to.Host))
}

// screen refuses a redirect that is blocked or could loop. custom says that it leads to a custom domain.
func (s *Store) screen(to destination.Destination, from redirectKind, custom bool) *fault.Error {
	if s.lists != nil && len(s.lists.Check(to)) > 0 {
		return fault.New(fault.URLBlocked, "This address is on a blocklist. Use another, or ask the installation's admin.")
	}
	path, ours := to.Path+"/", custom
	if !custom && to.Host == s.base.Host && to.Port == s.base.Port {
		path, ours = strings.CutPrefix(path, s.base.Path+"/")
	}
	// A root may lead to a link or a bundle's page, since neither can lead back.
	if ours && (from == fromUnknownCode || strings.Trim(path, `/.,;:!)]>'`) == "") {
		return fault.New(fault.InvalidURL, "This address is served by this installation, so the redirect could loop. Use another.")
	}
	return nil
}
