package bundle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/mongodb"
)

// PathPrefix comes before a bundle's id in the path of its public page.
const PathPrefix = "/-/b/"

const (
	// pageTTL is long enough to absorb the visits of a popular page, and short enough to show a block
	// within a second.
	pageTTL        = 500 * time.Millisecond
	pageCacheBytes = 8 << 20
	// maxShown is how many characters of a title or a destination a page shows.
	maxShown = 200
)

// Page is what anyone may see of a public bundle. Its texts are users' and need escaping.
// It is shared between visits, and must not be changed.
type Page struct {
	Name, Description string
	// Entries has the active links, in order, less the restricted ones that were not chosen.
	Entries []Entry

	workspace auth.WorkspaceID
}

// Entry is one link on a [Page].
type Entry struct {
	// Title is the social card's, else that of a link with no password or cap, else empty.
	Title, ShortURL string
	// Destination is empty if it is secret, or if the link sends some visitors elsewhere.
	Destination string
}

// PageURL returns the address of the bundle's page, or nothing if it is not public.
func (s *Store) PageURL(b *Bundle) string {
	if !b.Public {
		return ""
	}
	return s.root + PathPrefix + b.ID
}

// Page returns a public bundle to anyone. A private one, or a suspended workspace's, is NOT_FOUND.
func (s *Store) Page(ctx context.Context, id string) (*Page, error) {
	if len(id) != idLength {
		return nil, errNotFound
	}
	page, err := s.pages.Load(ctx, id, func(ctx context.Context) (*Page, error) {
		// Other visits may be waiting for this load when its own visitor disconnects.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), mongodb.Timeout)
		defer cancel()
		return s.loadPage(ctx, id)
	})
	if err == nil && s.suspended(page.workspace) {
		return nil, errNotFound
	}
	return page, err
}

func (s *Store) loadPage(ctx context.Context, id string) (*Page, error) {
	b, err := s.find(ctx, bson.M{"_id": id, "public": true})
	if err != nil {
		return nil, err
	}
	done, err := s.loads.Wait(ctx, string(b.Workspace))
	if err != nil {
		return nil, err
	}
	defer done()
	entries, now := map[link.ID]Entry{}, s.now()
	err = s.links.EachOf(ctx, b.Links, func(l *link.Link) {
		if l.Workspace == b.Workspace && l.Status(now) == link.Active && (!l.Restricted() || slices.Contains(b.Shown, l.ID)) {
			entry := entryOf(l)
			entry.Title, entry.Destination = shorten(entry.Title), shorten(entry.Destination)
			entries[l.ID] = entry
		}
	})
	if err != nil {
		return nil, err
	}
	page := &Page{Name: b.Name, Description: b.Description, workspace: b.Workspace}
	for _, id := range b.Links {
		if entry, listed := entries[id]; listed {
			page.Entries = append(page.Entries, entry)
		}
	}
	return page, nil
}

func shorten(text string) string {
	if utf8.RuneCountInString(text) <= maxShown {
		return text
	}
	return fmt.Sprintf("%.*s…", maxShown-1, text)
}

func entryOf(l *link.Link) Entry {
	entry := Entry{Title: l.Card.Title, ShortURL: l.ShortURL}
	if l.Protected() || l.MaxClicks > 0 {
		return entry // Its own title may have been fetched from the destination, or be its address.
	}
	entry.Title = cmp.Or(entry.Title, l.Title)
	if !l.Caution && !l.Routed && !l.Target().FallsBack(link.Active) {
		entry.Destination = l.URL
	}
	return entry
}

func newPageCache() *memo.Cache[*Page] {
	return memo.New(memo.Options[*Page]{Size: pageCacheBytes, TTL: pageTTL, Weigh: func(id string, page *Page) uint32 {
		size := len(id) + len(page.Name) + len(page.Description)
		for _, entry := range page.Entries {
			size += len(entry.Title) + len(entry.ShortURL) + len(entry.Destination)
		}
		return uint32(size)
	}})
}
