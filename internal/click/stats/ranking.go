package stats

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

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

// offer enters a link, which keeps the most clicks that it has been offered with.
func (r *ranking) offer(candidate totals.Ranked) {
	if !r.admits(candidate) {
		return
	}
	if i := slices.IndexFunc(r.links, func(other totals.Ranked) bool { return other.ID == candidate.ID }); i >= 0 {
		candidate.People = max(candidate.People, r.links[i].People)
		r.links = slices.Delete(r.links, i, i+1)
	}
	candidate.ID = link.ID(strings.Clone(string(candidate.ID))) // It may be a slice of a block's texts.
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

// linkWalk ranks links by reading each one's stream. No link has more clicks in a range than its total,
// so it takes them in the order of their totals, and stops at the first whose total is too low.
type linkWalk struct {
	reader   *reader
	template *accumulator
	best     *ranking

	waiting []link.ID
}

// walk counts links, in growing groups, for as long as goOn says. It gives up if there are more than limit.
func (w *linkWalk) walk(ctx context.Context, links iter.Seq2[totals.Ranked, error], limit int, goOn func(totals.Ranked) bool) (done bool, err error) {
	seen := 0
	for next, err := range links {
		if err != nil {
			return false, err
		}
		if !goOn(next) {
			break
		}
		if seen++; seen > limit {
			return false, nil
		}
		if w.waiting = append(w.waiting, next.ID); len(w.waiting) >= min(max(w.best.size, seen/2), 250) {
			if err := w.count(ctx); err != nil {
				return false, err
			}
		}
	}
	return true, w.count(ctx)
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
