package rest

import (
	"fmt"
	"io"

	"hopline/internal/platform/paging"
	"hopline/internal/web/middleware"
)

type pageBody[T any] struct {
	items []T
	next  *string
}

func showPage[T any](page paging.Page[T]) pageBody[T] {
	body := pageBody[T]{items: page.Items}
	if page.More {
		body.next = &page.Cursors[len(page.Cursors)-1]
	}
	return body
}

func (p pageBody[T]) writeTo(w io.Writer) {
	writeData(w, p.items)
	_, _ = fmt.Fprintf(w, `,"next_cursor":%s}`+"\n", middleware.JSON(p.next))
}

// writeData opens a page, and encodes one item at a time, so that no buffer holds a whole page of large links.
func writeData[T any](w io.Writer, items []T) {
	_, _ = io.WriteString(w, `{"data":[`)
	for i, item := range items {
		if i > 0 {
			_, _ = io.WriteString(w, ",")
		}
		if _, err := w.Write(middleware.JSON(item)); err != nil {
			return
		}
	}
	_, _ = io.WriteString(w, "]")
}
