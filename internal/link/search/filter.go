package search

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
)

// Filter narrows a listing. An empty field matches every link.
type Filter struct {
	// Search matches links in which each of its words begins a word of a code, the title, a tag, the destination or a UTM value.
	Search, Tag, Domain, ExternalID string
	Status                          link.Status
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
	for _, text := range []string{f.Search, f.Tag, f.ExternalID, string(f.Creator)} {
		if len(text) > link.MaxFilterText || !utf8.ValidString(text) {
			return link.BadRequest("filter", "A filter's text must be valid UTF-8 of at most %d bytes.", link.MaxFilterText)
		}
	}
	return nil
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
	base := subquery{conditions: append(f.facetConditions(host, lost), bson.M{"workspace": workspace})}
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
		if base, ok, err = s.withSearch(ctx, workspace, base, search, f == Filter{Search: f.Search}); err != nil || !ok {
			return nil, err
		}
	}
	if f.Creator != "" {
		if base, err = s.withCreator(ctx, workspace, base, f.Creator, f == Filter{Creator: f.Creator}); err != nil {
			return nil, err
		}
	}
	narrow := func(index string, condition bson.M) subquery {
		return subquery{append(slices.Clip(base.conditions), condition), cmp.Or(base.index, index), base.matches}
	}

	// Naming every state lets MongoDB merge one sorted run for each, where it would else sort.
	if f.Status == "" {
		return []subquery{narrow("", bson.M{"state": bson.M{"$in": store.ListedStatuses}})}, nil
	}
	// A link whose time has come keeps its old state until the sweep. Such links are read first,
	// so that one which is swept between the two queries is not missed.
	now := s.store.Now()
	passed := bson.M{"$lte": now}
	settled := narrow("", bson.M{"state": f.Status, "dueAt": store.NotBy(now)})
	unblocked := bson.M{"$ne": link.Blocked}
	switch f.Status {
	case link.Blocked:
		// A link whose last block has lapsed is listed here until the sweep.
		return []subquery{narrow("", bson.M{"state": link.Blocked})}, nil
	case link.DomainRemoved:
		return []subquery{narrow("", bson.M{"state": bson.M{"$in": bson.A{link.Active, link.Scheduled, link.Expired, link.UsedUp, link.Disabled}}})}, nil
	case link.Active:
		return []subquery{narrow(store.ByDue, bson.M{"dueAt": passed, "state": unblocked, "expiresAt": store.NotBy(now)}), settled}, nil
	case link.Expired:
		return []subquery{narrow(store.ByDue, bson.M{"dueAt": passed, "state": unblocked, "expiresAt": passed}), settled}, nil
	default:
		return []subquery{settled}, nil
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

// facetConditions names one facet, the narrowest, since the index can serve only one.
func (f Filter) facetConditions(host string, lost []string) []bson.M {
	switch tag := link.NormalTag(f.Tag); {
	case f.ExternalID != "" && f.Tag != "":
		return []bson.M{{"facets": store.ExternalFacet(f.ExternalID)}, {"tags": tag}}
	case f.ExternalID != "":
		return []bson.M{{"facets": store.ExternalFacet(f.ExternalID)}}
	case f.Tag != "":
		return []bson.M{{"facets": store.TagFacet(tag)}}
	case f.Broken != nil && *f.Broken:
		return []bson.M{{"facets": store.BrokenFacet}}
	case host != "":
		return []bson.M{{"facets": store.DomainFacet(host)}}
	case f.Status == link.DomainRemoved:
		facets := make(bson.A, len(lost))
		for i, host := range lost {
			facets[i] = store.DomainFacet(host)
		}
		return []bson.M{{"facets": bson.M{"$in": facets}}}
	default:
		return []bson.M{{"facets": store.EveryLink}}
	}
}
