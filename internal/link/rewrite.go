package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
)

// An alteration changes a link that has just been read, and does no I/O. After an error, the link must be dropped.
// A correctable fault refuses that link alone, and so does errUnchanged. Any other error ends the call.
type alteration func(d *document, now time.Time) error

var errUnchanged = errors.New("the link stays as it is")

// rewriting describes one change to some links. It is the only way in which a stored link is replaced.
type rewriting struct {
	alter alteration
	// caller is the author, who reaches their workspace's live links, or with trashed those in its trash.
	caller  auth.Caller
	trashed bool
	// scope is what the caller needs. Empty means the right to change links.
	scope auth.Scope
	// installation makes the change nobody's, and lets it reach every document.
	installation bool
	// charged makes the caller pay for the edits and new codes, and asks for room on the disk.
	charged bool
	// disables marks the edit that is always free. A link that is disabled already is then not written.
	disables bool
	// bulk asks for the room of a bulk write also for one link.
	bulk bool
	// hold counts the memory of the changed links. With it, all are read and paid for before any is written,
	// and the outcomes have them. Without it, they are read, paid for, written and dropped a page at a time.
	hold holder
	// timeout bounds each read and each write, unless it is zero.
	timeout time.Duration
	// at is the time of the change. Zero means when each link is read.
	at time.Time
}

// outcome is what became of one link. It is zero for a changed link that was not held.
type outcome struct {
	doc *document
	err error
}

// replacing is a changed link that has still to be written.
type replacing struct {
	doc    *document
	before snapshot
	at     time.Time
	// size is that of the settings before or after, whichever is larger. It is zero for a change that is not charged.
	size int
}

func (r replacing) newCodes() []string {
	return slices.DeleteFunc(slices.Clone(r.doc.codes()), func(code string) bool { return slices.Contains(r.before.Codes, code) })
}

// rewriter is one call of [Store.rewrite].
type rewriter struct {
	*Store
	rewriting
	edits, codes *bill
	outcomes     map[ID]outcome
	// held has the bytes counted for each link, so that starting over does not count it again.
	held map[ID]int
}

// rewrite reads the links, alters them and writes them back, with one read and one write for a page of them.
// It starts over for those that someone else wrote to in between. An id that it does not reach gets no outcome.
// After an error, the outcomes are those of the links that it got through.
func (s *Store) rewrite(ctx context.Context, ids []ID, how rewriting) (map[ID]outcome, error) {
	if !how.installation && len(ids) > 0 {
		if err := how.caller.Require(cmp.Or(how.scope, auth.ChangeLinks)); err != nil {
			return nil, err
		}
	}
	pending := slices.Compact(slices.Sorted(slices.Values(ids)))
	w := rewriter{s, how, s.editBill(how.caller), s.linkBill(how.caller), make(map[ID]outcome, len(pending)), map[ID]int{}}
	defer w.edits.refundUnused(ctx)
	defer w.codes.refundUnused(ctx)
	if err := w.admit(ctx, pending); err != nil {
		return nil, err
	}
	for step := len(pending); len(pending) > 0; {
		asked := pending[:min(step, len(pending))]
		page, unread, err := w.read(ctx, asked)
		if err != nil {
			return w.outcomes, err
		}
		outrun, err := w.store(ctx, page)
		if err != nil {
			return w.outcomes, err
		}
		// MongoDB sends far more than a page if it is asked for it.
		if step = min(2*step, len(pending)); len(unread) > 0 {
			step = len(asked) - len(unread)
		}
		pending = slices.Concat(outrun, unread, pending[len(asked):])
	}
	return w.outcomes, nil
}

func (w *rewriter) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if w.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, w.timeout)
}

func (w *rewriter) filter(ids []ID) bson.M {
	filter := withIDs(ids)
	switch {
	case w.installation:
	case w.trashed:
		maps.Copy(filter, inTrash(w.caller.Workspace))
	default:
		filter["workspace"], filter["deleted"] = w.caller.Workspace, nil
	}
	return filter
}

// read alters the links until a page is full, and returns the ids that it did not get to.
func (w *rewriter) read(ctx context.Context, ids []ID) (page []replacing, unread []ID, err error) {
	ctx, cancel := w.withTimeout(ctx)
	defer cancel()
	seen := make(map[ID]bool, len(ids))
	var bytes, cost int
	opts := options.Find().SetHint(byID).SetProjection(withoutWords).SetBatchSize(int32(len(ids) + 1))
	err = eachDocument(ctx, w.links, w.filter(ids), opts, func(d *document) error {
		id, weight := d.ID, d.size
		next, err := w.prepare(d)
		if errors.Is(err, errUnchanged) || err != nil && !failed(err) {
			w.outcomes[id], seen[id] = outcome{err: err}, true
			return nil
		}
		if err != nil {
			return err
		}
		if !d.keepsCampaign(next.before) {
			weight += next.size // Both campaigns are in memory.
		}
		weight = max(weight, next.size)
		bytes, cost = bytes+weight, cost+w.cost(next.size)
		if w.hold != nil {
			if more := weight - w.held[id]; more > 0 {
				w.held[id], err = weight, w.hold(ctx, more)
			}
		} else if len(page) > 0 && (bytes > pageBytes || !w.edits.couldCover(cost)) {
			return errPageFull
		}
		if seen[id] = true; w.disables && next.before.Settings.Disabled {
			d.UpdatedAt = next.before.UpdatedAt
			w.outcomes[id] = outcome{doc: d}
		} else {
			page = append(page, next)
		}
		return err
	})
	if w.hold == nil && errors.Is(err, errPageFull) {
		return page, slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return seen[id] }), nil
	}
	return page, nil, err
}

func (w *rewriter) prepare(d *document) (replacing, error) {
	next := replacing{doc: d, before: d.snapshot(), at: w.at}
	if next.at.IsZero() {
		next.at = w.now()
	}
	if err := w.alter(d, next.at); err != nil {
		return next, err
	}
	d.changedBy = actorOf(w.caller)
	if w.charged {
		next.size = max(next.before.Settings.Size(), d.Settings.Size())
	}
	if w.installation {
		return next, nil
	}
	return next, d.checkBacklog(next.before)
}

// store pays for the changed links and writes them, and returns those that someone else wrote to first.
func (w *rewriter) store(ctx context.Context, changed []replacing) (outrun []ID, err error) {
	if len(changed) == 0 {
		return nil, nil
	}
	if err := cmp.Or(w.pay(ctx, changed), ctx.Err()); err != nil {
		return nil, err
	}
	if w.timeout > 0 {
		// A caller who hangs up or runs out of time must not leave the change half done.
		ctx = context.WithoutCancel(ctx)
	}
	for len(changed) > 0 {
		n := 1
		for bytes := changed[0].size; n < len(changed) && bytes < pageBytes; n++ {
			bytes += changed[n].size
		}
		lost, err := w.write(ctx, changed[:n])
		if err != nil {
			return nil, err
		}
		outrun, changed = append(outrun, lost...), changed[n:]
	}
	return outrun, nil
}

// write is [rewriter.store] for one page that is paid for.
func (w *rewriter) write(ctx context.Context, page []replacing) (outrun []ID, err error) {
	ctx, cancel := w.withTimeout(ctx)
	defer cancel()
	var writes []mongo.ClientBulkWrite
	var sent []replacing
	for _, r := range page {
		if err := w.reserveCodes(ctx, r); failed(err) {
			return nil, err
		} else if err != nil {
			w.outcomes[r.doc.ID] = outcome{err: err}
			continue
		}
		filter, update := r.doc.replacement(r.before, r.at)
		sent, writes = append(sent, r), append(writes, mongo.ClientBulkWrite{
			Database: w.links.Database().Name(), Collection: linksName,
			Model: mongo.NewClientUpdateOneModel().SetFilter(filter).SetUpdate(update),
		})
	}
	if len(writes) == 0 {
		return nil, nil
	}
	// Unlike a collection's bulk write, the client's tells which of the writes matched.
	result, err := w.links.Database().Client().BulkWrite(ctx, writes, options.ClientBulkWrite().SetOrdered(false).SetVerboseResults(true))
	if err != nil {
		return nil, fmt.Errorf("change links: %w", err)
	}
	var keys []ID
	for i, r := range sent {
		if result.UpdateResults[i].MatchedCount == 0 {
			outrun = append(outrun, r.doc.ID)
			continue
		}
		w.edits.used += w.cost(r.size)
		keys = append(keys, r.doc.keys()...)
		if w.outcomes[r.doc.ID] = (outcome{}); w.hold != nil {
			w.outcomes[r.doc.ID] = outcome{doc: r.doc}
		}
	}
	w.announce(ctx, keys)
	return outrun, nil
}

func (w *rewriter) reserveCodes(ctx context.Context, r replacing) error {
	for _, code := range r.newCodes() {
		claimed, err := w.reserveCode(ctx, r.doc, code)
		if err != nil {
			return err
		}
		if claimed {
			w.codes.used++
		}
	}
	return nil
}
