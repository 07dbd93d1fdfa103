package cdn

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/link/store"
)

// maxPerWorkspace bounds the links that are purged for one workspace, whose purges those of others wait behind.
const maxPerWorkspace = 10_000

// PurgeWorkspace records purges for the links of a workspace that has just been deleted, which makes no
// event for them. Of a larger workspace it takes those that the CDN is most likely to hold.
func (p *Purger) PurgeWorkspace(ctx context.Context, links *store.Store, workspace auth.WorkspaceID) error {
	shortURLs, err := links.MostVisited(ctx, workspace, maxPerWorkspace)
	if err != nil {
		return err
	}
	return p.record(ctx, shortURLs)
}
