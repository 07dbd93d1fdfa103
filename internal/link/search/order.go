package search

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Order is the order of a listing. The values are part of the public API.
type Order string

// The orders.
const (
	Newest Order = "NEWEST"
	Oldest Order = "OLDEST"
	// MostClicked counts imported totals too. It ends with the links that have only [store.ClickedOnce],
	// and then those with no clicks, each newest first. It needs the statistics scope.
	MostClicked Order = "MOST_CLICKED"
)

// position is a link's place in an order. Encoded, it is a cursor.
type position struct {
	Order Order `json:"o"`
	// Total is zero in the other orders, whose cursors go to callers who may not see it.
	Total int64 `json:"p,omitempty"`
	// Once is set, likewise, for a link that has [store.ClickedOnce].
	Once    bool       `json:"1,omitempty"`
	Created link.Stamp `json:"c"`
	ID      link.ID    `json:"i"`
}

func (o Order) position(d *store.Document) position {
	p := position{Order: o, Created: d.CreatedAt, ID: d.ID}
	if o == MostClicked {
		p.Total, p.Once = d.Total, d.Clicked && d.Total == 0
	}
	return p
}

func (p position) cursor() string {
	text, _ := json.Marshal(p) // Strings and numbers cannot fail.
	return base64.RawURLEncoding.EncodeToString(text)
}

// parseCursor returns nil for the empty cursor.
func (o Order) parseCursor(cursor string) (*position, error) {
	if cursor == "" {
		return nil, nil
	}
	var p position
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(text, &p) != nil || p.Order != o {
		return nil, link.BadRequest("after", "This is not a cursor of a listing in the order %s. Pass the cursor of the page before, and ask for the same order.", o)
	}
	return &p, nil
}

func (o Order) compare(a, b *store.Document) int {
	switch {
	case o == Oldest:
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.ID, b.ID))
	case o == MostClicked && (a.Total > 0 || b.Total > 0):
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.ID, b.ID))
	default:
		return Oldest.compare(b, a)
	}
}

// indexRange is a part of an order that one index gives already sorted.
type indexRange struct {
	condition bson.M
	sort      bson.D
	index     string
	// clickedOnce marks the range of the links that have [store.ClickedOnce].
	clickedOnce bool
}

// ranges returns what is left of the order after a position, for links with those values of clicked.
func (o Order) ranges(after *position, clicked []any) []indexRange {
	if o != MostClicked {
		return []indexRange{o.byAge(after, clicked)}
	}
	rest := rangesByTotal(after, clicked)
	if after != nil && after.Total > 0 {
		after = nil
	}
	if slices.Contains(clicked, true) && (after == nil || after.Once) {
		once := withoutTotal(after, store.ClickedOnce)
		once.clickedOnce = true
		rest = append(rest, once)
	}
	if after != nil && after.Once {
		after = nil
	}
	if slices.Contains(clicked, false) {
		rest = append(rest, withoutTotal(after, false))
	}
	return rest
}

func (o Order) byAge(after *position, clicked []any) indexRange {
	sort, onward, seen := mongodb.Keys("-createdAt", "-_id"), "$lte", "$gte"
	if o == Oldest {
		sort, onward, seen = mongodb.Keys("createdAt", "_id"), "$gte", "$lte"
	}
	condition := bson.M{"clicked": bson.M{"$in": clicked}}
	if after != nil {
		condition["createdAt"] = bson.M{onward: after.Created}
		condition["$nor"] = bson.A{bson.M{"createdAt": after.Created, "_id": bson.M{seen: after.ID}}}
	}
	return indexRange{condition: condition, sort: sort, index: store.ByAge}
}

func withoutTotal(after *position, clicked any) indexRange {
	r := Newest.byAge(after, []any{clicked})
	r.condition["total"] = nil
	return r
}

func rangesByTotal(after *position, clicked []any) []indexRange {
	sort := mongodb.Keys("-total", "_id")
	byTotal := func(condition bson.M, sort bson.D) indexRange {
		condition["clicked"] = bson.M{"$in": clicked}
		return indexRange{condition: condition, sort: sort, index: store.ByTotal}
	}
	switch {
	case after == nil:
		return []indexRange{byTotal(bson.M{"total": bson.M{"$gt": 0}}, sort)}
	case after.Total <= 0:
		return nil
	default:
		// A million links may have two clicks each, so the rest of a tie needs a seek of its own.
		// With total in its sort, MongoDB would read the whole tie.
		return []indexRange{
			byTotal(bson.M{"total": after.Total, "_id": bson.M{"$gt": after.ID}}, mongodb.Keys("_id")),
			byTotal(bson.M{"total": bson.M{"$gt": 0, "$lt": after.Total}}, sort),
		}
	}
}
