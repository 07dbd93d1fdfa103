package shlink

import "hopline/internal/link"

// A page is the part of a list that a request asks for.
type page struct {
	number, size int
	// all is set if the request asks for the whole list. Its size is then the most that a page can have.
	all bool
}

// everything is Shlink's size of a page that has the whole list.
const everything = -1

func (in *input) page(usualSize, maxSize int) page {
	p := page{number: in.number("page", 1, 1), size: in.number("itemsPerPage", everything, usualSize)}
	if p.all = p.size < 1; p.all {
		p.size = maxSize
	}
	return p
}

func (p page) skip() int { return (p.number - 1) * p.size }

// paginated returns a page's items in Shlink's envelope. It never passes off a part of a list as the whole.
func paginated[T any](key string, p page, items []T, total int) (any, error) {
	if p.all && total > p.size {
		return nil, link.BadRequest("itemsPerPage", "The list has more than %d items, so it does not fit on one page. Give itemsPerPage and page.", p.size)
	}
	if p.all {
		p.size = max(total, 1)
	}
	return object{key: object{"data": items, "pagination": object{
		"currentPage": p.number, "pagesCount": max((total+p.size-1)/p.size, 1), "itemsPerPage": p.size, "itemsInCurrentPage": len(items), "totalItems": total,
	}}}, nil
}
