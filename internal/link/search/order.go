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
	// MostClicked ends with the links that have [store.ClickedOnce], and then those that no person
	// has clicked, each newest first.
	// It needs the statistics scope.
	MostClicked Order = "MOST_CLICKED"
)

// position is a link's place in an order. Encoded, it is a cursor.
type position struct {
	Order Order `json:"o"`
	// People is zero in the other orders, whose cursors go to callers who may not see it.
	People int64 `json:"p,omitempty"`
	// Once is set, likewise, for a link that has [store.ClickedOnce].
	Once    bool       `json:"1,omitempty"`
	Created link.Stamp `json:"c"`
	ID      link.ID    `json:"i"`
}

func (o Order) position(d *store.Document) position {
	p := position{Order: o, Created: d.CreatedAt, ID: d.ID}
	if o == MostClicked {
		p.People, p.Once = d.People, d.Clicked && d.People == 0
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
	case o == MostClicked && (a.People > 0 || b.People > 0):
		return cmp.Or(cmp.Compare(b.People, a.People), cmp.Compare(a.ID, b.ID))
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
	var rest []indexRange
	if slices.Contains(clicked, true) {
		rest = clickedRanges(after)
	}
	if after != nil && after.People > 0 {
		after = nil
	}
	if slices.Contains(clicked, true) && (after == nil || after.Once) {
		once := Newest.byAge(after, []any{store.ClickedOnce})
		once.clickedOnce = true
		rest = append(rest, once)
	}
	if after != nil && after.Once {
		after = nil
	}
	if slices.Contains(clicked, false) {
		rest = append(rest, Newest.byAge(after, []any{false}))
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

func clickedRanges(after *position) []indexRange {
	sort := mongodb.Keys("-people", "_id")
	byClicks := func(condition bson.M, sort bson.D) indexRange {
		return indexRange{condition: condition, sort: sort, index: store.ByClicks}
	}
	switch {
	case after == nil:
		return []indexRange{byClicks(bson.M{"people": bson.M{"$gt": 0}}, sort)}
	case after.People <= 0:
		return nil
	default:
		// A million links may have two clicks each, so the rest of a tie needs a seek of its own.
		// With people in its sort, MongoDB would read the whole tie.
		return []indexRange{
			byClicks(bson.M{"people": after.People, "_id": bson.M{"$gt": after.ID}}, mongodb.Keys("_id")),
			byClicks(bson.M{"people": bson.M{"$gt": 0, "$lt": after.People}}, sort),
		}
	}
}
