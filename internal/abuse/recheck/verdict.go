package recheck

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/provider"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// renewBefore is how long before a verdict expires the provider is asked again.
const renewBefore = 10 * time.Minute

// postponeFor is how often a hit is looked at while its link's workspace is deleted.
const postponeFor = time.Minute

// hit records that a provider lists a link. It is kept when the block expires, so that after an outage
// the link is checked first.
type hit struct {
	Source link.Source `bson:"source"`
	Link   link.ID     `bson:"link"`
	Due    time.Time   `bson:"due"`
}

func (r *round) hitFilter(id link.ID) bson.M {
	return bson.M{"_id": hitID(r.provider.source(), id)}
}

func hitID(source link.Source, id link.ID) string { return jobOf(source) + "/" + string(id) }

func hitIDs(links []link.ID, sources ...link.Source) (ids []string) {
	for _, source := range sources {
		for _, id := range links {
			ids = append(ids, hitID(source, id))
		}
	}
	return ids
}

// postpone keeps the hits of a deleted workspace's links due soon. Their blocks lapse meanwhile, and must
// be back shortly after the workspace is recovered.
func (r *round) postpone(ctx context.Context, links []link.ID) error {
	if len(links) == 0 {
		return nil
	}
	_, err := r.hits.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": hitIDs(links, r.provider.source())}},
		bson.M{"$set": bson.M{"due": r.opts.Now().Add(postponeFor)}})
	return fault.Wrap(err, "postpone hits")
}

func (r *round) renew(ctx context.Context) error {
	due, err := mongodb.FindAll[hit](ctx, r.hits, bson.M{"source": r.provider.source(), "due": bson.M{"$lte": r.opts.Now()}},
		options.Find().SetSort(mongodb.Keys("due")).SetLimit(pageSize))
	if err != nil {
		return err
	}
	ids := sliceutil.Map(due, func(h hit) link.ID { return h.Link })
	done, failure := r.checkIDs(ctx, ids, priorityBlocked)
	for _, id := range ids[:done] {
		// A renewal moves the due time, so a hit that is still due is no longer listed or its link was deleted.
		stale := r.hitFilter(id)
		stale["due"] = bson.M{"$lte": r.opts.Now()}
		if _, err := r.hits.DeleteOne(ctx, stale); err != nil {
			return fmt.Errorf("forget a hit: %w", err)
		}
	}
	return failure
}

func (r *round) checkIDs(ctx context.Context, ids []link.ID, priority priority) (int, error) {
	return r.visitIDs(ctx, ids, func(links []*link.Link) (int, error) { return r.check(ctx, links, priority) })
}

// check blocks and unblocks links by the provider's verdicts, in order, and returns how many links it finished.
func (r *round) check(ctx context.Context, links []*link.Link, priority priority) (int, error) {
	urls := make([][]string, len(links))
	var skipped []link.ID
	for i, l := range links {
		if r.inDeletedWorkspace(l) {
			skipped = append(skipped, l.ID)
			continue
		}
		for _, to := range l.Destinations() {
			if !r.opts.Lists.Allows(to) {
				urls[i] = append(urls[i], to.URL)
			}
		}
	}
	if err := r.postpone(ctx, skipped); err != nil {
		return 0, err
	}
	verdicts, failure := r.queryProvider(ctx, slices.Concat(urls...), priority)
	for i, l := range links {
		if slices.Contains(skipped, l.ID) {
			continue
		}
		verdict, known := linkVerdict(urls[i], verdicts)
		if !known {
			return i, failure
		}
		if err := r.enforce(ctx, l, verdict); err != nil {
			return i, err
		}
	}
	return len(links), failure
}

// linkVerdict returns a hit if any URL is listed. Otherwise known reports whether every URL has a verdict.
func linkVerdict(urls []string, verdicts map[string]provider.Verdict) (_ provider.Verdict, known bool) {
	known = true
	for _, url := range urls {
		verdict, answered := verdicts[url]
		if verdict.Hit() {
			return verdict, true
		}
		known = known && answered
	}
	return provider.Verdict{}, known
}

func (r *round) enforce(ctx context.Context, l *link.Link, verdict provider.Verdict) error {
	source, this := r.provider.source(), screening.Selection{ID: l.ID}
	if !verdict.Hit() {
		if !slices.ContainsFunc(l.Blocks, func(b link.Block) bool { return b.Source == source }) {
			return nil
		}
		_, err := r.opts.Links.Unblock(ctx, this, source, "")
		return err
	}
	_, err := r.opts.Links.Block(ctx, this, link.Block{
		Source: source, Until: verdict.Expires,
		Reason: fmt.Sprintf("%s lists a destination of this link as %s.", r.provider.Name(), verdict.Reason),
	})
	if err != nil {
		return err
	}
	record := hit{Source: source, Link: l.ID, Due: verdict.Expires.Add(-renewBefore)}
	_, err = r.hits.ReplaceOne(ctx, r.hitFilter(l.ID), record, options.Replace().SetUpsert(true))
	return fault.Wrap(err, "record a hit")
}
