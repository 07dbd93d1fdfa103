package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

// edge and connection are the shapes that the generated types of every plain list share.
type (
	edge[N any] = struct {
		Cursor string `json:"cursor"`
		Node   *N     `json:"node"`
	}
	connection[E, N any] = struct {
		Edges    []E                 `json:"edges"`
		Nodes    []N                 `json:"nodes"`
		PageInfo *generated.PageInfo `json:"pageInfo"`
	}
)

// A lister is a service method that reads one page.
type lister[T any] func(context.Context, auth.Caller, paging.Request) (paging.Page[T], error)

// list reads one page and returns it as a connection of type C.
func list[C ~connection[E, N], E ~edge[N], N, T any](ctx context.Context, first int, after *string, read lister[T], convert func(T) N) (*C, error) {
	page, err := read(ctx, auth.From(ctx), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return connect[C](page, after, convert), nil
}

func pageRequest(first int, after *string) paging.Request {
	return paging.Request{First: first, After: ptr.OrZero(after)}
}

// connect converts a page to a connection of type C.
func connect[C ~connection[E, N], E ~edge[N], N, T any](page paging.Page[T], after *string, convert func(T) N) *C {
	nodes := sliceutil.Map(page.Items, convert)
	edges := make([]E, len(nodes))
	for i := range nodes {
		edges[i] = E{Cursor: page.Cursors[i], Node: &nodes[i]}
	}
	return &C{Edges: edges, Nodes: nodes, PageInfo: pageInfo(page.Cursors, page.More, after)}
}

func pageInfo(cursors []string, more bool, after *string) *generated.PageInfo {
	info := &generated.PageInfo{HasNextPage: more, HasPreviousPage: ptr.OrZero(after) != ""}
	if n := len(cursors); n > 0 {
		info.StartCursor, info.EndCursor = &cursors[0], &cursors[n-1]
	}
	return info
}
