package service

import (
	"bytes"
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

func (d *draft) canReuse(other *store.Document, now time.Time) bool {
	return d.reuse && bytes.Equal(other.Fingerprint, d.doc.Fingerprint) && other.Target().Status(now) == link.Active
}

// findReusable chooses an existing link, or an earlier input's, for each draft that asks for one.
func (c *creation) findReusable(ctx context.Context) error {
	wanted := map[string]bool{}
	for i, d := range c.drafts {
		if d.reuse && c.needsCode(i) {
			wanted[string(d.doc.Fingerprint)] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	existing, err := c.activeByFingerprint(ctx, wanted)
	if err != nil {
		return err
	}
	earlier := map[string]int{}
	for i, d := range c.drafts {
		fingerprint := string(d.doc.Fingerprint)
		if d.reuse && c.needsCode(i) {
			if id, found := existing[fingerprint]; found {
				c.record.assign(i, slot{Key: id, Reused: true})
			} else if sameAs := earlier[fingerprint]; sameAs > 0 {
				c.record.assign(i, slot{SameAs: sameAs})
			}
		}
		if d.refusal == nil && earlier[fingerprint] == 0 && d.doc.Target().Status(c.at) == link.Active {
			earlier[fingerprint] = i + 1
		}
	}
	return nil
}

// activeByFingerprint finds one active link for each fingerprint that has any, and takes those
// out of wanted. One may have a million, so it reads a page and asks again for the others.
func (c *creation) activeByFingerprint(ctx context.Context, wanted map[string]bool) (map[string]link.ID, error) {
	found := map[string]link.ID{}
	for len(wanted) > 0 {
		var fingerprints [][]byte
		for fingerprint := range wanted {
			fingerprints = append(fingerprints, []byte(fingerprint))
		}
		limit := min(len(wanted), 100)
		docs, err := mongodb.FindAll[store.Document](ctx, c.store.Durable, bson.M{
			"fingerprint": bson.M{"$in": fingerprints},
			"state":       bson.M{"$in": bson.A{link.Active, link.Scheduled}},
			"workspace":   c.caller.Workspace,
			"startsAt":    store.NotAfter(c.at),
			"expiresAt":   store.NotBy(c.at),
		}, options.Find().SetHint(store.ByFingerprint).SetLimit(int64(limit)).SetProjection(bson.M{"fingerprint": 1}))
		if err != nil {
			return nil, err
		}
		for _, doc := range docs {
			if fingerprint := string(doc.Fingerprint); wanted[fingerprint] {
				found[fingerprint] = doc.ID
				delete(wanted, fingerprint)
			}
		}
		if len(docs) < limit {
			break
		}
	}
	return found, nil
}
