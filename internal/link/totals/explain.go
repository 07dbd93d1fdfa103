package totals

import (
	"context"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/link/store"
)

// Explain records how many clicks of each link's imported total have been imported singly. It only
// raises that number, so it may be repeated. It makes no event, and no entry in a link's history.
func (t *Totals) Explain(ctx context.Context, clicks map[link.ID]int64) error {
	// Every later click on such a link comes here too, so most calls find nothing to change.
	var behind []link.ID
	err := store.EachByID(ctx, t.Collection, slices.Collect(maps.Keys(clicks)), bson.M{"explainedClicks": 1}, func(d *store.Document) error {
		if d.ExplainedClicks < clicks[d.ID] {
			behind = append(behind, d.ID)
		}
		return nil
	})
	if len(behind) == 0 || err != nil {
		return err
	}
	return t.RewriteAsInstallation(ctx, behind, t.Now(), func(d *store.Document) bool {
		d.ExplainedClicks = max(d.ExplainedClicks, clicks[d.ID])
		return true
	})
}
