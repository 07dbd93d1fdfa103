// Package paging reads a MongoDB list one page at a time, newest first.
//
// A cursor is the position of an item, not a count, so a walk repeats and skips nothing while
// items come and go. A listed document has a string _id and a createdAt time, and the list has an
// index that ends in "-createdAt", "-_id". With MongoDB down, the caller gets its error.
package paging

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// MaxSize is the most items that a page holds.
const MaxSize = 100

// ErrCursor refuses an After that no page of the list gave.
var ErrCursor = fault.New(fault.BadRequest, "This is not a cursor. Use one from an earlier page.").On("after")

// Request asks for the First items that follow the cursor After, or begin the list if it is empty.
type Request struct {
	First int
	After string
}

// CheckSize refuses a page that is too large. A list that [Find] cannot read calls it too.
func (r Request) CheckSize() error {
	if r.First < 0 || r.First > MaxSize {
		return fault.New(fault.BadRequest, "A page has from 0 to %d items. Follow its cursor for more.", MaxSize).On("first")
	}
	return nil
}

// Page is part of a list.
type Page[T any] struct {
	Items []T
	// Cursors holds the cursor of each item.
	Cursors []string
	// More says that items follow.
	More bool
}

// Map converts each item of a page.
func Map[T, U any](page Page[T], convert func(T) U) Page[U] {
	return Page[U]{Items: sliceutil.Map(page.Items, convert), Cursors: page.Cursors, More: page.More}
}

// Find returns a page of the documents that match filter. A bad request is a fault.
func Find[T any](ctx context.Context, from *mongo.Collection, filter bson.M, request Request) (Page[T], error) {
	return FindBy[T](ctx, from, "createdAt", filter, request, options.Find())
}

// FindBy is [Find] for a list in the order of another time than createdAt.
func FindBy[T any](ctx context.Context, from *mongo.Collection, field string, filter bson.M, request Request, opts *options.FindOptionsBuilder) (Page[T], error) {
	filter, err := request.narrow(filter, field)
	if err != nil {
		return Page[T]{}, err
	}
	page := Page[T]{Items: []T{}, Cursors: []string{}}
	err = mongodb.EachWithRaw(ctx, from, filter, func(item *T, raw bson.Raw) error {
		if page.More = len(page.Items) == request.First; page.More {
			return nil
		}
		at := position{At: raw.Lookup(field).Time(), ID: raw.Lookup("_id").StringValue()}
		page.Items, page.Cursors = append(page.Items, *item), append(page.Cursors, at.cursor())
		return admission.UseMemoryForStored(ctx, len(raw))
	}, opts.SetSort(mongodb.Keys("-"+field, "-_id")).SetLimit(int64(request.First)+1))
	if err != nil {
		return Page[T]{}, err
	}
	return page, nil
}

// narrow checks the request, and adds its cursor to the filter.
func (r Request) narrow(filter bson.M, field string) (bson.M, error) {
	if err := r.CheckSize(); err != nil {
		return nil, err
	}
	narrowed := bson.M{}
	maps.Copy(narrowed, filter)
	if r.After == "" {
		return narrowed, nil
	}
	at, ok := parseCursor(r.After)
	if !ok {
		return nil, ErrCursor
	}
	// The range bounds the index scan, and the rest leaves out ties that were already shown.
	narrowed[field] = bson.M{"$lte": at.At}
	narrowed["$nor"] = bson.A{bson.M{field: at.At, "_id": bson.M{"$gte": at.ID}}}
	return narrowed, nil
}

type position struct {
	At time.Time
	ID string
}

// cursorPrefix begins every cursor, so that other text is seldom mistaken for one.
const cursorPrefix = 'p'

func (p position) cursor() string {
	packed := binary.AppendVarint([]byte{cursorPrefix}, p.At.UnixMilli())
	return base64.RawURLEncoding.EncodeToString(append(packed, p.ID...))
}

func parseCursor(cursor string) (position, bool) {
	packed, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || len(packed) == 0 || packed[0] != cursorPrefix {
		return position{}, false
	}
	millis, size := binary.Varint(packed[1:])
	if size <= 0 || !utf8.Valid(packed[1+size:]) {
		return position{}, false
	}
	return position{At: time.UnixMilli(millis), ID: string(packed[1+size:])}, true
}
