package stats

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

// ranking keeps the links with the most clicks among those offered, best first.
type ranking struct {
	size  int
	links []totals.Ranked
}

func byRank(a, b totals.Ranked) int {
	return cmp.Or(cmp.Compare(b.People, a.People), cmp.Compare(a.ID, b.ID))
}

func (r *ranking) admits(candidate totals.Ranked) bool {
	return len(r.links) < r.size || byRank(candidate, r.links[len(r.links)-1]) < 0
}

// offer enters a link, or raises the clicks of one that was offered before.
func (r *ranking) offer(candidate totals.Ranked) {
	if !r.admits(candidate) {
		return
	}
	candidate.ID = link.ID(strings.Clone(string(candidate.ID))) // It may be a slice of a block's texts.
	r.links = slices.DeleteFunc(r.links, func(other totals.Ranked) bool { return other.ID == candidate.ID })
	place, _ := slices.BinarySearchFunc(r.links, candidate, byRank)
	r.links = slices.Insert(r.links, place, candidate)[:min(len(r.links)+1, r.size)]
}

// linkCounter ranks links as their clicks come by. Only the ranking holds their ids.
type linkCounter struct {
	best   *ranking
	clicks map[linkHash]int64
}

func (c *linkCounter) add(id string, people int64) {
	hash := hashOf(id)
	c.clicks[hash] += people
	c.best.offer(totals.Ranked{ID: link.ID(id), People: c.clicks[hash]})
}

var errWalkTooLong = errors.New("too many links could rank")

// linkWalk ranks links by reading each one's stream. No link has more clicks in a range than its total,
// so it takes them in the order of their totals, and stops at the first whose total is too low.
type linkWalk struct {
	reader   *reader
	links    *totals.Totals
	template *accumulator
	best     *ranking
	// limit is how many links it may look at. Past that it fails with errWalkTooLong.
	limit int

	seen    int
	waiting []link.ID
}

func (w *linkWalk) run(ctx context.Context, scope totals.Scope) error {
	if w.limit == 0 {
		return errWalkTooLong
	}
	err := w.walk(ctx, w.links.Ranking(ctx, scope, time.UnixMilli(w.template.from), time.UnixMilli(w.template.to)), w.best.admits)
	if err != nil || !w.best.admits(totals.Ranked{People: 1}) {
		return err
	}
	return w.walk(ctx, w.links.ClickedOnce(ctx, scope), func(totals.Ranked) bool { return true })
}

// walk counts links, in growing groups, for as long as goOn says.
func (w *linkWalk) walk(ctx context.Context, links iter.Seq2[totals.Ranked, error], goOn func(totals.Ranked) bool) error {
	for next, err := range links {
		if err != nil {
			return err
		}
		if !goOn(next) {
			break
		}
		if w.seen == w.limit {
			return errWalkTooLong
		}
		w.seen, w.waiting = w.seen+1, append(w.waiting, next.ID)
		if len(w.waiting) >= min(max(w.best.size, w.seen/2), 250) {
			if err := w.count(ctx); err != nil {
				return err
			}
		}
	}
	return w.count(ctx)
}

func (w *linkWalk) count(ctx context.Context) error {
	accumulators, streamQueries := make([]*accumulator, len(w.waiting)), make([]*streamQuery, len(w.waiting))
	for i, id := range w.waiting {
		accumulators[i] = newAccumulator(w.template.from, w.template.to, w.template.conditions, false)
		streamQueries[i] = &streamQuery{stream: ledger.OfLink(id), accumulator: accumulators[i]}
	}
	if err := w.reader.read(ctx, streamQueries); err != nil {
		return err
	}
	for i, t := range accumulators {
		if t.err != nil {
			return t.err
		}
		if people := t.total.clicks[0]; people > 0 {
			w.best.offer(totals.Ranked{ID: w.waiting[i], People: people})
		}
	}
	w.waiting = nil
	return nil
}
