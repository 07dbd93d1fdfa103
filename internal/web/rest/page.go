package rest

import (
	"bytes"
	"io"

	"hopline/internal/platform/paging"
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

// writeTo encodes one item at a time, so that no buffer holds a whole page of large links.
func (p pageBody[T]) writeTo(w io.Writer) {
	text := bytes.NewBufferString(`{"data":[`)
	add := func(value any) {
		encode(text, value)
		text.Truncate(text.Len() - len("\n"))
	}
	for i, item := range p.items {
		if i > 0 {
			text.WriteByte(',')
		}
		add(item)
		if _, err := text.WriteTo(w); err != nil {
			return
		}
	}
	text.WriteString(`],"next_cursor":`)
	add(p.next)
	text.WriteString("}\n")
	_, _ = text.WriteTo(w)
}
