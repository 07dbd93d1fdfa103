package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hopline/internal/auth"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// clicked is how a row names its link.
type clicked struct {
	host, path string
	visited    bool
}

// foundLink is the workspace's link that a row names, under one of its keys. It is zero if there is none.
type foundLink struct {
	id, key link.ID
	// lostDomain is the row's, if the link was found on the default one because the workspace has not verified that.
	lostDomain string
}

// linkFinder finds the links of clicks where an import of those links has put them.
type linkFinder struct {
	links     *store.Store
	workspace auth.WorkspaceID
	// domain is that of [Settings].
	domain string
	hostOf func(ctx context.Context, domain string) (string, error)
	found  map[clicked]foundLink
}

// newLinkFinder serves one batch, so that it does not go on finding a link that has left the workspace.
func (svc *Service) newLinkFinder(s *storedImport) *linkFinder {
	return &linkFinder{svc.opts.Links, s.Workspace, s.Settings.Domain, svc.opts.Links.Hosts(s.Workspace), map[clicked]foundLink{}}
}

func (f *linkFinder) nameIn(c *formats.Click) clicked {
	return clicked{cmp.Or(f.domain, c.Host), c.Path, c.Visited}
}

// lookUp finds the links of the clicks that name a new one.
func (f *linkFinder) lookUp(ctx context.Context, clicks []formats.Click) error {
	candidates := map[clicked][]foundLink{}
	var keys []link.ID
	for i := range clicks {
		name := f.nameIn(&clicks[i])
		if _, known := f.found[name]; known || name.path == "" {
			continue
		}
		// The texts are parts of the file's line, which they would keep in memory.
		name.host, name.path = strings.Clone(name.host), strings.Clone(name.path)
		some, err := f.candidatesFor(ctx, name)
		if err != nil {
			return err
		}
		f.found[name], candidates[name] = foundLink{}, some
		for _, c := range some {
			keys = append(keys, c.key)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	behind := map[link.ID]*store.Document{}
	err := store.EachBehind(ctx, f.links.Collection, keys, mongodb.Keys("link", "spelling", "workspace", "codes", "deleted"),
		func(key link.ID, _ string, d *store.Document) { behind[key] = d })
	for name, some := range candidates {
		for _, c := range some {
			d := behind[c.key]
			if d == nil {
				continue
			}
			// A link that is deleted or another's ends the search too, or its clicks would go to a wrong one.
			if c.id = d.ID; d.LiveIn(f.workspace) {
				f.found[name] = c
			}
			break
		}
	}
	return err
}

// candidatesFor returns the keys that a link may have, the likeliest first.
func (f *linkFinder) candidatesFor(ctx context.Context, name clicked) (all []foundLink, err error) {
	_, unverified := f.hostOf(ctx, name.host)
	if link.IsFailure(unverified) {
		return nil, unverified
	}
	// The workspace may have links on a domain that it has since removed.
	host, isHost := f.links.Home.HostOf(name.host)
	for _, code := range codesIn(name) {
		if isHost {
			all = append(all, foundLink{key: link.Key(host, code)})
		}
		if unverified != nil {
			all = append(all, foundLink{key: link.Key("", code), lostDomain: name.host})
		}
	}
	return all, nil
}

// codesIn returns the codes that a path may stand for. Shlink can ignore case, pass on or track
// with what follows a code, and serve its links from a folder.
func codesIn(name clicked) []string {
	codes := []string{norm.NFC.String(name.path)}
	if name.visited {
		const mostSegments = 4
		segments := strings.SplitN(codes[0], "/", mostSegments+1)
		for n := len(segments) - 1; n > 0; n-- {
			codes = append(codes, strings.Join(segments[:n], "/"))
		}
		if _, rest, nested := strings.Cut(codes[0], "/"); nested {
			codes = append(codes, rest)
		}
		codes = append(codes, shortcode.Fold(codes[0]))
	}
	return slices.DeleteFunc(slices.Compact(codes), func(code string) bool {
		_, marked := link.Key("", code).Stored() // It would ask for any spelling of what follows its mark.
		return marked || len(code) > 4*shortcode.MaxLength
	})
}
