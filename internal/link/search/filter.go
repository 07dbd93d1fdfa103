package search

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/sliceutil"
)

// Filter narrows a listing. An empty field matches every link.
type Filter struct {
	// Search matches links in which each of its words begins a word of a code, the title, a tag, the destination or a UTM value.
	Search, Tag, Domain, ExternalID string
	Status                          link.Status
	// A link matches if it has all of Tags, and at least one of AnyTags.
	Tags, AnyTags []string
	// CreatedAfter is inclusive, and CreatedBefore exclusive.
	CreatedAfter, CreatedBefore time.Time
	// Creator matches the links that the user made, themselves or with their API keys.
	Creator auth.UserID
	// Clicked says whether a person has clicked. It needs the statistics scope.
	Clicked *bool
	// Broken says whether the destination has been found dead.
	Broken *bool
}

func (f Filter) check(caller auth.Caller) error {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return err
	}
	if f.Clicked != nil {
		if err := caller.Require(auth.ReadStats); err != nil {
			return err
		}
	}
	if f.Status != "" && f.Status != link.DomainRemoved && !slices.Contains(store.ListedStatuses, f.Status) {
		return link.BadRequest("filter", "%q is not a status that a link can be listed by.", f.Status)
	}
	if max(len(f.Tags), len(f.AnyTags)) > link.MaxTags {
		return link.BadRequest("filter", "A filter's list can have %d tags. Remove some.", link.MaxTags)
	}
	if !f.CreatedBefore.IsZero() && f.CreatedAfter.After(f.CreatedBefore) {
		return link.BadRequest("filter", "The range of creation times ends before it starts. Swap its two times.")
	}
	for _, text := range slices.Concat([]string{f.Search, f.Tag, f.ExternalID, string(f.Creator)}, f.Tags, f.AnyTags) {
		if len(text) > link.MaxFilterText || !utf8.ValidString(text) {
			return link.BadRequest("filter", "A filter's text must be valid UTF-8 of at most %d bytes.", link.MaxFilterText)
		}
	}
	return nil
}

// normal returns the filter with Tag among Tags, and all tags in their stored form.
func (f Filter) normal() Filter {
	if f.Tag != "" {
		f.Tag, f.Tags = "", append(slices.Clip(f.Tags), f.Tag)
	}
	f.Tags, f.AnyTags = normalTags(f.Tags), normalTags(f.AnyTags)
	return f
}

// isOnly reports whether a normal filter has no more than the other, but for the time of creation, which the indexes of words and creators have too.
func (f Filter) isOnly(other Filter) bool {
	f.CreatedAfter, f.CreatedBefore = time.Time{}, time.Time{}
	return reflect.DeepEqual(f, other)
}

// clicked returns the values that a match may have in that field.
func (f Filter) clicked() []any {
	switch {
	case f.Clicked == nil:
		return []any{false, store.ClickedOnce, true}
	case *f.Clicked:
		return []any{store.ClickedOnce, true}
	default:
		return []any{false}
	}
}

// subquery is one query for a filter's matches, but for the condition on clicks.
type subquery struct {
	conditions []bson.M
	// index is empty when the order's own index serves. The indexes of words and creators can give an order too,
	// and any other finds few enough links to sort.
	index string
	// matches is how many links have the rarest word of a search, or else the creator, counted until it is over fewMatches.
	matches int64
	// dated says that the conditions bound the time of creation.
	dated bool
}

// with adds a condition, which the index serves unless the subquery has one already.
func (sub subquery) with(index string, condition bson.M) subquery {
	sub.conditions, sub.index = append(slices.Clip(sub.conditions), condition), cmp.Or(sub.index, index)
	return sub
}

func (sub subquery) and(more ...bson.M) bson.M {
	return bson.M{"$and": slices.Concat(sub.conditions, more)}
}

// subqueries returns the queries that together find the filter's matches.
func (s *Searcher) subqueries(ctx context.Context, workspace auth.WorkspaceID, f Filter) ([]subquery, error) {
	host, ok := s.store.Home.HostOf(f.Domain)
	if !ok {
		return nil, nil
	}
	lost, err := s.lostHosts(ctx, workspace, f.Status)
	if err != nil || f.Status == link.DomainRemoved && len(lost) == 0 {
		return nil, err
	}
	f = f.normal()
	base := subquery{conditions: []bson.M{{"workspace": workspace}}}
	if created := f.createdCondition(); created != nil {
		base.conditions, base.dated = append(base.conditions, created), true
	}
	if len(lost) > 0 {
		base.conditions = append(base.conditions, f.hostCondition(lost))
	}
	if strings.TrimSpace(f.Domain) != "" {
		// "!" is the character after the space that ends a key's host.
		base.conditions = append(base.conditions, bson.M{"_id": bson.M{"$gte": link.Key(host, ""), "$lt": host + "!"}})
	}
	if f.Broken != nil {
		base.conditions = append(base.conditions, bson.M{"broken": bson.M{"$exists": *f.Broken}})
	}
	if search := strings.TrimSpace(f.Search); search != "" {
		if base, ok, err = s.withSearch(ctx, workspace, base, search, f.isOnly(Filter{Search: f.Search})); err != nil || !ok {
			return nil, err
		}
	}
	if f.Creator != "" {
		if base, err = s.withCreator(ctx, workspace, base, f.Creator, f.isOnly(Filter{Creator: f.Creator})); err != nil {
			return nil, err
		}
	}
	facets, err := s.facetConditions(ctx, workspace, f, host, lost)
	var all []subquery
	for _, facet := range facets {
		all = append(all, s.withStatus(base.with("", facet), f.Status)...)
	}
	return all, err
}

// withStatus returns the queries that together find those of the base's links that have the status, or with none, all that are listed.
func (s *Searcher) withStatus(base subquery, status link.Status) []subquery {
	narrow := base.with
	// Naming every state lets MongoDB merge one sorted run for each, where it would else sort.
	if status == "" {
		return []subquery{narrow("", bson.M{"state": bson.M{"$in": store.ListedStatuses}})}
	}
	// A link whose time has come keeps its old state until the sweep. Such links are read first,
	// so that one which is swept between the two queries is not missed.
	now := s.store.Now()
	passed := bson.M{"$lte": now}
	settled := narrow("", bson.M{"state": status, "dueAt": store.NotBy(now)})
	unblocked := bson.M{"$ne": link.Blocked}
	switch status {
	case link.Blocked:
		// A link whose last block has lapsed is listed here until the sweep.
		return []subquery{narrow("", bson.M{"state": link.Blocked})}
	case link.DomainRemoved:
		return []subquery{narrow("", bson.M{"state": bson.M{"$in": bson.A{link.Active, link.Scheduled, link.Expired, link.UsedUp, link.Disabled}}})}
	case link.Active:
		return []subquery{narrow(store.ByDue, bson.M{"dueAt": passed, "state": unblocked, "expiresAt": store.NotBy(now)}), settled}
	case link.Expired:
		return []subquery{narrow(store.ByDue, bson.M{"dueAt": passed, "state": unblocked, "expiresAt": passed}), settled}
	default:
		return []subquery{settled}
	}
}

// lostHosts returns the workspace's removed domains, if they decide which links have the status.
func (s *Searcher) lostHosts(ctx context.Context, workspace auth.WorkspaceID, status link.Status) ([]string, error) {
	if status == "" || status == link.Blocked || s.store.Domains == nil {
		return nil, nil
	}
	return s.store.Domains.LostHosts(ctx, workspace)
}

// hostCondition keeps the links on the lost hosts for [link.DomainRemoved], and the rest for any other status.
func (f Filter) hostCondition(lost []string) bson.M {
	keys := make(bson.A, len(lost))
	for i, host := range lost {
		keys[i] = store.StartsWith(string(link.Key(host, "")))
	}
	if f.Status == link.DomainRemoved {
		return bson.M{"_id": bson.M{"$in": keys}}
	}
	return bson.M{"_id": bson.M{"$nin": keys}}
}

// facetConditions returns the condition that names the narrowest facet, since the index can serve only one.
// A long list of AnyTags takes several conditions, each for a query of its own.
func (s *Searcher) facetConditions(ctx context.Context, workspace auth.WorkspaceID, f Filter, host string, lost []string) ([]bson.M, error) {
	condition := bson.M{}
	switch {
	case f.ExternalID != "":
		condition["facets"] = store.ExternalFacet(f.ExternalID)
	case len(f.Tags) > 0:
		rarest, err := s.rarestTag(ctx, workspace, f.Tags)
		if err != nil {
			return nil, err
		}
		condition["facets"] = store.TagFacet(rarest)
		f.Tags = slices.DeleteFunc(f.Tags, func(tag string) bool { return tag == rarest })
	case len(f.AnyTags) > 0:
		return anyTagConditions(f.AnyTags), nil
	case f.Broken != nil && *f.Broken:
		condition["facets"] = store.BrokenFacet
	case host != "":
		condition["facets"] = store.DomainFacet(host)
	case f.Status == link.DomainRemoved:
		condition["facets"] = bson.M{"$in": sliceutil.Map(lost, store.DomainFacet)}
	default:
		condition["facets"] = store.EveryLink
	}
	otherTags := bson.M{}
	if len(f.Tags) > 0 {
		otherTags["$all"] = f.Tags
	}
	if len(f.AnyTags) > 0 {
		otherTags["$in"] = f.AnyTags
	}
	if len(otherTags) > 0 {
		condition["tags"] = otherTags
	}
	return []bson.M{condition}, nil
}
