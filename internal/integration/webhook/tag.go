package webhook

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// maxFormerTags is how many earlier names an endpoint remembers, for the events that still wait under them.
const maxFormerTags = 10

// Narrowing limits an endpoint to the links that have one tag. Links are renamed one by one, and their
// events arrive late, so around a renaming the tag has more than one name.
type Narrowing struct {
	// Tag is empty for an endpoint that gets the events of every link.
	Tag string `bson:"tag,omitempty"`
	// NewTags are the names that the tag's links are being given.
	NewTags    []string    `bson:"newTags,omitempty"`
	FormerTags []formerTag `bson:"formerTags,omitempty"`
}

// formerTag is a name that the tag had until a time. Links that get it afterwards are not the endpoint's.
type formerTag struct {
	Name  string    `bson:"name"`
	Until time.Time `bson:"until"`
}

// namesAt returns the names under which links had the tag at a time.
func (n Narrowing) namesAt(at time.Time) []string {
	names := append([]string{n.Tag}, n.NewTags...)
	for _, former := range n.FormerTags {
		if !at.After(former.Until) {
			names = append(names, former.Name)
		}
	}
	return names
}

// covers reports whether the endpoint gets the events of a link that had the tags at a time.
func (n Narrowing) covers(tags []string, at time.Time) bool {
	return n.Tag == "" || slices.ContainsFunc(n.namesAt(at), func(name string) bool { return slices.Contains(tags, name) })
}

// narrow changes the tag. Only nil widens an endpoint, so that a name that is empty by mistake does not.
func (n *Narrowing) narrow(tag *string) error {
	if tag == nil {
		*n = Narrowing{}
		return nil
	}
	if link.NormalTag(*tag) == "" {
		return link.Invalid("tag", "The tag is empty. Give one, or null for the events of every link.")
	}
	tags, err := link.CheckTags("tag", []string{*tag})
	if err == nil && tags[0] != n.Tag {
		*n = Narrowing{Tag: tags[0]}
	}
	return err
}

// BeginRename has the tag's endpoints cover its new name too. It refuses a merge into a tag that is in use,
// after which an endpoint would either get the events of links that were never its own, or none.
func (s *Store) BeginRename(ctx context.Context, workspace auth.WorkspaceID, from, to string, merges bool) error {
	// An endpoint that has the new name already is one whose renaming was interrupted.
	narrowed := bson.M{"workspace": workspace, "tag": from, "newTags": bson.M{"$ne": to}}
	if !merges {
		_, err := s.endpoints.UpdateMany(ctx, narrowed, bson.M{"$push": bson.M{"newTags": to}, "$inc": bson.M{"revision": 1}})
		return fault.Wrap(err, "give webhooks a tag's new name")
	}
	n, err := s.endpoints.CountDocuments(ctx, narrowed, options.Count().SetLimit(1))
	if n > 0 {
		return link.Invalid("to", "A webhook gets only the events of links with the tag %q, and other links have %q already. "+
			"Have someone who manages the workspace change that webhook's tag, and then merge the two.", from, to)
	}
	return fault.Wrap(err, "look for the webhooks of a tag")
}

// EndRename gives the tag's endpoints its new name, or takes that from them again if no link was renamed.
func (s *Store) EndRename(ctx context.Context, workspace auth.WorkspaceID, from, to string, renamed bool) error {
	update := bson.M{"$pull": bson.M{"newTags": to}, "$inc": bson.M{"revision": 1}}
	if now := s.now(); renamed {
		update["$set"] = bson.M{"tag": to, "updatedAt": now}
		update["$push"] = bson.M{"formerTags": bson.M{"$each": bson.A{formerTag{from, now}}, "$slice": -maxFormerTags}}
	}
	_, err := s.endpoints.UpdateMany(ctx, bson.M{"workspace": workspace, "tag": from, "newTags": to}, update)
	return fault.Wrap(err, "rename the tag of webhooks")
}

// narrowingNow reads an endpoint's tag again, which may have been set or renamed since the endpoint was read.
func (s *Store) narrowingNow(ctx context.Context, e *Endpoint) (Narrowing, error) {
	stored, err := mongodb.FindOne[*Narrowing](ctx, s.endpoints, bson.M{"_id": e.ID}, nil)
	if stored == nil {
		return e.Narrowing, err
	}
	return *stored, err
}
