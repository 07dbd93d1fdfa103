package store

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
	"hopline/internal/link"
)

// An Alteration changes a link that has just been read, and does no I/O. After an error, the link must be dropped.
// A correctable fault refuses that link alone, and so does [ErrUnchanged]. Any other error ends the call.
type Alteration func(d *Document, now time.Time) error

// ErrUnchanged is how an [Alteration] says that the link need not be written.
var ErrUnchanged = errors.New("the link stays as it is")

// RewriteOptions describes one change to some links. It is the only way in which a stored link is replaced.
type RewriteOptions struct {
	Alter Alteration
	// Caller is the author, who reaches their workspace's live links, or with Trashed those in its trash.
	Caller  auth.Caller
	Trashed bool
	// Scope is what the caller needs. Empty means the right to change links.
	Scope auth.Scope
	// AnyWorkspace reaches the live links of every workspace. Scope is then that of an admin.
	AnyWorkspace bool
	// installation marks a change without a caller, which reaches the links of every workspace.
	installation bool
	// Charged makes the caller pay for the edits and new codes, and asks for room on the disk.
	Charged bool
	// Disables marks the edit that is always free. A link that is disabled already is then not written.
	Disables bool
	// Bulk asks for the room of a bulk write also for one link.
	Bulk bool
	// Hold counts the memory of the changed links. With it, all are read and paid for before any is written,
	// and the outcomes have them. Without it, they are read, paid for, written and dropped a page at a time.
	Hold MemoryCounter
	// Timeout bounds each read and each write, unless it is zero.
	Timeout time.Duration
	// at is the time of the change. Zero means when each link is read.
	at time.Time
}

// Outcome is what became of one link. It is zero for a changed link that was not held.
type Outcome struct {
	Doc *Document
	Err error
}

// pendingWrite is a changed link that has still to be written.
type pendingWrite struct {
	doc    *Document
	before Snapshot
	at     time.Time
	// size is that of the settings before or after, whichever is larger. It is zero for a change that is not charged.
	size int
}

func (p pendingWrite) newCodes() []string {
	return slices.DeleteFunc(slices.Clone(p.doc.AllCodes()), func(code string) bool { return slices.Contains(p.before.Codes, code) })
}

// rewriter is one call of [Store.Rewrite].
type rewriter struct {
	*Store
	RewriteOptions
	edits, codes *Reservation
	outcomes     map[link.ID]Outcome
	// held has the bytes counted for each link, so that starting over does not count it again.
	held map[link.ID]int
}

// Rewrite reads the links, alters them and writes them back, with one read and one write for a page of them.
// It starts over for those that someone else wrote to in between. An id that it does not reach gets no outcome.
// After an error, the outcomes are those of the links that it got through.
func (s *Store) Rewrite(ctx context.Context, ids []link.ID, how RewriteOptions) (map[link.ID]Outcome, error) {
	if !how.installation && len(ids) > 0 {
		if err := how.Caller.Require(cmp.Or(how.Scope, auth.ChangeLinks)); err != nil {
			return nil, err
		}
	}
	pending := slices.Compact(slices.Sorted(slices.Values(ids)))
	w := rewriter{s, how, s.EditQuota(how.Caller), s.LinkQuota(how.Caller), make(map[link.ID]Outcome, len(pending)), map[link.ID]int{}}
	defer w.edits.ReleaseUnused(ctx)
	defer w.codes.ReleaseUnused(ctx)
	if err := w.admit(ctx, pending); err != nil {
		return nil, err
	}
	for step := len(pending); len(pending) > 0; {
		asked := pending[:min(step, len(pending))]
		page, unread, err := w.read(ctx, asked)
		if err != nil {
			return w.outcomes, err
		}
		conflicts, err := w.store(ctx, page)
		if err != nil {
			return w.outcomes, err
		}
		// MongoDB sends far more than a page if it is asked for it.
		if step = min(2*step, len(pending)); len(unread) > 0 {
			step = len(asked) - len(unread)
		}
		pending = slices.Concat(conflicts, unread, pending[len(asked):])
	}
	return w.outcomes, nil
}

func (w *rewriter) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if w.Timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, w.Timeout)
}

func (w *rewriter) filter(ids []link.ID) bson.M {
	filter := bson.M{"_id": bson.M{"$in": ids}}
	switch {
	case w.installation:
	case w.AnyWorkspace:
		filter["deleted"] = nil
	case w.Trashed:
		maps.Copy(filter, TrashFilter(w.Caller.Workspace))
	default:
		filter["workspace"], filter["deleted"] = w.Caller.Workspace, nil
	}
	return filter
}

// read alters the links until a page is full, and returns the ids that it did not get to.
func (w *rewriter) read(ctx context.Context, ids []link.ID) (page []pendingWrite, unread []link.ID, err error) {
	ctx, cancel := w.withTimeout(ctx)
	defer cancel()
	seen := make(map[link.ID]bool, len(ids))
	var bytes, cost int
	opts := options.Find().SetHint(ByID).SetProjection(WithoutIndexFields).SetBatchSize(int32(len(ids) + 1))
	err = EachDocument(ctx, w.Collection, w.filter(ids), opts, func(d *Document) error {
		id, weight := d.ID, d.Size
		next, err := w.prepare(d)
		if errors.Is(err, ErrUnchanged) || err != nil && !link.IsFailure(err) {
			w.outcomes[id], seen[id] = Outcome{Err: err}, true
			return nil
		}
		if err != nil {
			return err
		}
		if !d.keepsExtras(next.before) {
			weight += next.size // The old and the new extras are both in memory.
		}
		weight = max(weight, next.size)
		bytes, cost = bytes+weight, cost+w.cost(next.size)
		if w.Hold != nil {
			if more := weight - w.held[id]; more > 0 {
				w.held[id], err = weight, w.Hold(ctx, more)
			}
		} else if len(page) > 0 && (bytes > PageBytes || !w.edits.fits(cost)) {
			return ErrPageFull
		}
		if seen[id] = true; w.Disables && next.before.Settings.Disabled {
			d.UpdatedAt = next.before.UpdatedAt
			w.outcomes[id] = Outcome{Doc: d}
		} else {
			page = append(page, next)
		}
		return err
	})
	if w.Hold == nil && errors.Is(err, ErrPageFull) {
		return page, slices.DeleteFunc(slices.Clone(ids), func(id link.ID) bool { return seen[id] }), nil
	}
	return page, nil, err
}

func (w *rewriter) prepare(d *Document) (pendingWrite, error) {
	next := pendingWrite{doc: d, before: d.Snapshot(), at: w.at}
	if next.at.IsZero() {
		next.at = w.Now()
	}
	if err := w.Alter(d, next.at); err != nil {
		return next, err
	}
	d.changedBy = link.ActorOf(w.Caller)
	if w.Charged {
		next.size = max(next.before.Settings.Size(), d.Settings.Size())
	}
	if w.installation {
		return next, nil
	}
	return next, d.checkBacklog(next.before)
}

// store pays for the changed links and writes them, and returns those that someone else wrote to first.
func (w *rewriter) store(ctx context.Context, changed []pendingWrite) (conflicts []link.ID, err error) {
	if len(changed) == 0 {
		return nil, nil
	}
	if err := cmp.Or(w.pay(ctx, changed), ctx.Err()); err != nil {
		return nil, err
	}
	if w.Timeout > 0 {
		// A caller who hangs up or runs out of time must not leave the change half done.
		ctx = context.WithoutCancel(ctx)
	}
	for len(changed) > 0 {
		n := 1
		for bytes := changed[0].size; n < len(changed) && bytes < PageBytes; n++ {
			bytes += changed[n].size
		}
		more, err := w.write(ctx, changed[:n])
		if err != nil {
			return nil, err
		}
		conflicts, changed = append(conflicts, more...), changed[n:]
	}
	return conflicts, nil
}

// write is [rewriter.store] for one page that is paid for.
func (w *rewriter) write(ctx context.Context, page []pendingWrite) (conflicts []link.ID, err error) {
	ctx, cancel := w.withTimeout(ctx)
	defer cancel()
	sent, err := w.reserve(ctx, page)
	if err != nil || len(sent) == 0 {
		return nil, err
	}
	var writes []mongo.ClientBulkWrite
	for _, r := range sent {
		filter, update := r.doc.replacement(r.before, r.at)
		writes = append(writes, mongo.ClientBulkWrite{
			Database: w.Collection.Database().Name(), Collection: LinksName,
			Model: mongo.NewClientUpdateOneModel().SetFilter(filter).SetUpdate(update),
		})
	}
	// Unlike a collection's bulk write, the client's tells which of the writes matched.
	result, err := w.Collection.Database().Client().BulkWrite(ctx, writes, options.ClientBulkWrite().SetOrdered(false).SetVerboseResults(true))
	if err != nil {
		return nil, fmt.Errorf("change links: %w", err)
	}
	var keys []link.ID
	for i, r := range sent {
		if result.UpdateResults[i].MatchedCount == 0 {
			conflicts = append(conflicts, r.doc.ID)
			continue
		}
		w.edits.Used += w.cost(r.size)
		keys = append(keys, r.doc.Keys()...)
		if w.outcomes[r.doc.ID] = (Outcome{}); w.Hold != nil {
			w.outcomes[r.doc.ID] = Outcome{Doc: r.doc}
		}
	}
	w.NotifyChanged(ctx, keys)
	return conflicts, nil
}

// reserve returns the writes whose links have got their new codes and the paths that they begin to forward, and refuses
// the others. Nothing is claimed for a link until both the forwarding and the new codes are known to be allowed.
func (w *rewriter) reserve(ctx context.Context, page []pendingWrite) (reserved []pendingWrite, err error) {
	if page, err = w.claimBeneath(ctx, page, true); err != nil {
		return nil, err
	}
	for _, r := range page {
		switch err := w.reserveCodes(ctx, r); {
		case err == nil:
			reserved = append(reserved, r)
		case link.IsFailure(err):
			return nil, err
		default:
			w.outcomes[r.doc.ID] = Outcome{Err: err}
		}
	}
	return w.claimBeneath(ctx, reserved, false)
}

func (w *rewriter) reserveCodes(ctx context.Context, r pendingWrite) error {
	for _, code := range r.newCodes() {
		claimed, err := w.reserveCode(ctx, r.doc, code)
		if err != nil {
			return err
		}
		if claimed {
			w.codes.Used++
		}
	}
	return nil
}
