package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

var errLinkLeft = fault.New(fault.Conflict, "The link was deleted, moved or given another external id during this call. Send it again.").On("externalId")

// updateExisting applies each wish to its link. One that changes nothing is neither written nor paid for.
func (s *Service) updateExisting(ctx context.Context, caller auth.Caller, wishes []*wish) error {
	wishes = slices.DeleteFunc(slices.Clone(wishes), func(w *wish) bool { return w.result.Err != nil })
	edits, err := s.editsOf(ctx, caller.Workspace, wishes)
	if err != nil {
		return err
	}
	unchanged := map[link.ID]*store.Document{}
	alter := func(d *store.Document, now time.Time) error {
		edit, was := edits[d.ID], d.Clone()
		if d.Settings.ExternalID != edit.ExternalID {
			return errLinkLeft
		}
		if _, err := s.store.Change(d, edit, now); err != nil || len(was.Snapshot().FieldsChangedIn(d.Snapshot())) > 0 {
			return err
		}
		unchanged[d.ID] = was
		return store.ErrUnchanged
	}

	// A trial on the links as they were read finds those that need no second read.
	outcomes, changing := map[link.ID]store.Outcome{}, []link.ID{}
	for _, w := range wishes {
		if w.result.Err != nil {
			continue
		}
		if err := alter(w.existing.Clone(), s.store.Now()); err == nil {
			changing = append(changing, w.existing.ID)
		} else {
			outcomes[w.existing.ID] = store.Outcome{Err: err}
		}
	}
	how := chargedEdit(caller, alter)
	how.Timeout = mongodb.Timeout
	written, err := s.store.Rewrite(ctx, changing, how)
	maps.Copy(outcomes, written)
	for _, w := range wishes {
		switch done, reached := outcomes[w.existing.ID]; {
		case done.Doc != nil:
			w.result = UpsertResult{Link: done.Doc.Link(s.store.Home), Outcome: Updated}
		case errors.Is(done.Err, store.ErrUnchanged):
			w.result = UpsertResult{Link: unchanged[w.existing.ID].Link(s.store.Home), Outcome: Unchanged}
		case link.IsFailure(done.Err):
			return done.Err
		case reached:
			w.result.Err = done.Err
		case w.result.Err == nil && err == nil:
			w.result.Err = errLinkLeft
		}
	}
	return store.OverQuotaOn("inputs", err)
}

// editsOf returns the edit of each wish's link, ready to apply, or refuses the wish.
func (s *Service) editsOf(ctx context.Context, workspace auth.WorkspaceID, wishes []*wish) (map[link.ID]link.Edit, error) {
	if slices.ContainsFunc(wishes, func(w *wish) bool { return w.Password != nil }) {
		turn, done, err := s.store.Passwords.HoldTurn(ctx)
		if err != nil {
			return nil, err
		}
		defer done()
		ctx = turn
	}
	edits, r, compared := make(map[link.ID]link.Edit, len(wishes)), resolver{Service: s, workspace: workspace}, comparedPasswords{}
	for _, w := range wishes {
		edit := w.edit()
		if hash := w.existing.Settings.PasswordHash; w.Password != nil && hash != "" {
			same, err := compared.match(ctx, s.store, *w.Password, hash)
			if err != nil {
				return nil, err
			}
			if same { // A new hash of the same password would be a change.
				edit.Password, edit.PasswordHash = link.Optional[string]{}, hash
			}
		}
		refusal, err := r.resolve(ctx, &edit)
		if err != nil {
			return nil, err
		}
		edits[w.existing.ID], w.result.Err = edit, errors.Join(refusal, w.checkDomain(s.store.Home))
	}
	return edits, nil
}

func (w *wish) edit() link.Edit {
	edit := link.Edit{
		Settings: w.Settings, Blanks: w.Blanks, Alias: link.UnlessNil(w.Alias), UTMTemplate: link.UnlessNil(w.UTMTemplate),
		Password: link.Optional[string]{Present: w.Password != nil || w.ClearPassword, Value: w.Password},
	}
	// An edit would refuse null for these. A create takes it as absent, and the same input must pass both.
	for _, name := range []string{"redirectType", "fallbackWhenBroken"} {
		if _, null := givenIn(w.Input, name); null {
			edit.Omit(name)
		}
	}
	return edit
}

func (w *wish) checkDomain(home store.Home) error {
	if w.Domain == nil {
		return nil
	}
	if host, ok := home.HostOf(*w.Domain); ok && host == w.existing.ID.Host() {
		return nil
	}
	return link.Invalid("domain", "The link with this external id is on another domain, which it cannot leave. Leave the domain out, or use another external id.")
}

// comparedPasswords remembers whether a password has a hash, which the links of one call often share.
type comparedPasswords map[[2]string]bool

// match reports false once it has done as many comparisons as a call may do hashes.
func (c comparedPasswords) match(ctx context.Context, links *store.Store, password, hash string) (same bool, err error) {
	pair := [2]string{password, hash}
	if same, known := c[pair]; known || len(c) == maxPasswords {
		return same, nil
	}
	c[pair], err = links.Passwords.Matches(ctx, password, hash)
	return c[pair], err
}
