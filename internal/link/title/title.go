// Package title fetches the titles of the pages that links lead to, when their owners ask.
//
// It runs in the worker, so no create or edit waits for a page. A page is tried once: if it gives no
// title, the link keeps the one it has. The request is kept on the link, so it outlasts an outage of
// MongoDB or Redis.
package title

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/queue"
)

const (
	every    = 2 * time.Second
	pageSize = 64
	fetchers = 16
)

// Fetcher gives links their pages' titles.
type Fetcher struct {
	// Deleted, unless it is nil, reports whether a workspace is deleted.
	Deleted func(auth.WorkspaceID) bool

	links  *store.Store
	client *egress.Client
	logger *slog.Logger
}

// New returns a fetcher. The client should follow redirects.
func New(links *store.Store, client *egress.Client, logger *slog.Logger) *Fetcher {
	return &Fetcher{links: links, client: client, logger: logger}
}

// Job returns the job that fetches the titles that were asked for.
func (f *Fetcher) Job() queue.Job {
	return queue.Periodic("page-titles", every, f.fetchAwaited, store.Writes)
}

func (f *Fetcher) fetchAwaited(ctx context.Context) error {
	links, err := f.links.AwaitingTitle(ctx, pageSize)
	if err != nil {
		return err
	}
	// The links of one bulk create often share a page.
	byURL := map[string][]*link.Link{}
	for _, l := range links {
		byURL[l.URL] = append(byURL[l.URL], l)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(fetchers)
	for _, sharing := range byURL {
		group.Go(func() error { return f.setTitles(ctx, sharing) })
	}
	return group.Wait()
}

// setTitles ends the wait of links that have one URL. No page is fetched for a blocked link, or in a deleted workspace.
func (f *Fetcher) setTitles(ctx context.Context, links []*link.Link) error {
	var title string
	fetched := false
	for _, l := range links {
		if !fetched && len(l.Blocks) == 0 && (f.Deleted == nil || !f.Deleted(l.Workspace)) {
			var err error
			if title, err = fetchTitle(ctx, f.client, l.URL); err != nil {
				f.logger.InfoContext(ctx, "page title not fetched", "link", l.ID.Public(), "error", err)
			}
			fetched = true
		}
		// If the worker is stopping this fails too, and the link goes on waiting.
		if err := f.links.SetFetchedTitle(ctx, l.ID, l.URL, title); err != nil {
			return err
		}
	}
	return nil
}
