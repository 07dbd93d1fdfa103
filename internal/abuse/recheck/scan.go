package recheck

import (
	"context"
	"slices"
	"time"

	"hopline/internal/link"
)

// pass is a repeated walk over all links.
type pass struct {
	// After is the last link done. It is empty between two passes.
	After link.ID   `bson:"after"`
	Began time.Time `bson:"began"`
}

// step shows visit the next page, if a pass is under way or due. Visit says how many links it got through.
func (p *Patrol) step(ctx context.Context, at *pass, every time.Duration, visit func([]*link.Link) (int, error)) error {
	began := at.Began
	if at.After == "" {
		if p.now().Before(at.Began.Add(every)) {
			return nil
		}
		began = p.now()
	}
	page, err := p.links.All(ctx, at.After, pageSize)
	if err != nil {
		return err
	}
	done, err := visit(page)
	switch {
	case done == len(page) && done < pageSize:
		*at = pass{Began: began}
	case done > 0:
		*at = pass{After: page[done-1].ID, Began: began}
	}
	return err
}

// visitIDs shows visit the links with these ids, and returns how many ids it got through. A deleted link counts as done.
func (p *Patrol) visitIDs(ctx context.Context, ids []link.ID, visit func([]*link.Link) (int, error)) (int, error) {
	if len(ids) == 0 {
		return 0, nil
	}
	found, err := p.links.Across(ctx, ids)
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
