package recheck

import (
	"context"
	"slices"
	"time"

	"hopline/internal/link"
)

// scan is the progress of a repeated walk over all links.
type scan struct {
	// After is the last link that was checked. It is empty between two scans.
	After link.ID   `bson:"after"`
	Began time.Time `bson:"began"`
}

// scanPage calls visit with the next page, if a scan is under way or due. Visit returns how many links it finished.
func (c *Checker) scanPage(ctx context.Context, at *scan, every time.Duration, visit func([]*link.Link) (int, error)) error {
	began := at.Began
	if at.After == "" {
		if c.opts.Now().Before(at.Began.Add(every)) {
			return nil
		}
		began = c.opts.Now()
	}
	page, err := c.opts.Links.ByID(ctx, at.After, pageSize)
	if err != nil {
		return err
	}
	done, err := visit(page)
	switch {
	case done == len(page) && done < pageSize:
		*at = scan{Began: began}
	case done > 0:
		*at = scan{After: page[done-1].ID, Began: began}
	}
	return err
}

// visitIDs calls visit with the links of these ids, and returns how many ids are finished. A deleted
// link counts as finished.
func (c *Checker) visitIDs(ctx context.Context, ids []link.ID, visit func([]*link.Link) (int, error)) (int, error) {
	if len(ids) == 0 {
		return 0, nil
	}
	found, err := c.opts.Links.FindWithDestinations(ctx, ids)
	if err != nil {
		return 0, err
	}
	var links []*link.Link
	for _, id := range ids {
		if found[id] != nil && !found[id].Deleted {
			links = append(links, found[id])
		}
	}
	done, err := visit(links)
	if done < len(links) {
		return slices.Index(ids, links[done].ID), err
	}
	return len(ids), err
}
