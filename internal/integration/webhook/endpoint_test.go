package webhook

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func errOf[T any](_ T, err error) error { return err }

func TestBadInputIsRefusedFieldByField(t *testing.T) {
	f := newFixture(t)
	for _, input := range []Input{
		{URL: "", Description: strings.Repeat("é", maxDescription+1)},
		{URL: "ftp://example.com/", Description: "\xff", Events: []Event{Test}},
		{URL: "https://example.com/100%", Description: "\xff", Events: []Event{LinkCreated, "link.renamed"}},
	} {
		_, _, err := f.Create(t.Context(), owner, input)
		var fields []string
		for _, problem := range fault.All(err) {
			fields = append(fields, problem.Field)
		}
		assert.Equal(t, []string{"url", "description", "events"}, fields, input.URL)
	}
	page, err := f.List(t.Context(), owner, everyone)
	require.NoError(t, err)
	assert.Empty(t, page.Items)
}

func TestAWorkspaceHasALimitedNumberOfEndpoints(t *testing.T) {
	f := newFixture(t)
	input := Input{URL: f.receiver(stranger, LinkDeleted).URL, Events: []Event{LinkDeleted}}
	for range maxEndpoints - 2 {
		_, _, err := f.Create(t.Context(), owner, input)
		require.NoError(t, err)
	}
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			_, _, err := New(f.opts).Create(t.Context(), owner, input)
			assert.Contains(t, []fault.Code{"", fault.LimitExceeded}, fault.CodeOf(err))
		})
	}
	calls.Wait()
	page, err := f.List(t.Context(), owner, everyone)
	require.NoError(t, err)
	assert.Len(t, page.Items, maxEndpoints)
	_, _, err = f.Create(t.Context(), owner, input)
	assert.Equal(t, fault.LimitExceeded, fault.CodeOf(err))
}

func TestAnEditChangesOnlyWhatItNamesAndIsAuditedWithoutSecrets(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkDeleted)
	f.edit(r, Edit{Description: new(" $url "), Events: &[]Event{LinkBroken, LinkUpdated, LinkBroken}})
	f.edit(r, Edit{Enabled: new(false)})
	e := f.state(r)
	assert.Equal(t, []any{r.URL, "$url", []Event{LinkUpdated, LinkBroken}, Manual}, []any{e.URL, e.Description, e.Events, e.Disabled})
	assert.Equal(t, fault.Invalid, fault.CodeOf(errOf(f.SendTest(t.Context(), owner, r.ID))))

	log, err := f.opts.Audit.OfWorkspace(t.Context(), owner, everyone)
	require.NoError(t, err)
	assert.Len(t, log.Items, 3)
	assert.NotContains(t, fmt.Sprint(log.Items), "private")
	assert.NotContains(t, fmt.Sprint(log.Items), "whsec_")
}

func TestEveryCallIsAuthorised(t *testing.T) {
	f := newFixture(t)
	ctx, r := t.Context(), f.receiver(owner, Clicks)
	f.test(r)
	delivery := f.only(r).ID
	holding := func(scopes ...auth.Scope) auth.Caller {
		return auth.Caller{ID: "key", Workspace: owner.Workspace, Scopes: scopes}
	}
	reading := map[string]func(auth.Caller) error{
		"update":     func(c auth.Caller) error { return errOf(f.Update(ctx, c, r.ID, Edit{URL: &r.URL})) },
		"deliveries": func(c auth.Caller) error { return errOf(f.Deliveries(ctx, c, r.ID, "", everyone)) },
		"replay":     func(c auth.Caller) error { return errOf(f.Replay(ctx, c, delivery)) },
	}
	managing := map[string]func(auth.Caller) error{
		"get":    func(c auth.Caller) error { return errOf(f.Get(ctx, c, r.ID)) },
		"test":   func(c auth.Caller) error { return errOf(f.SendTest(ctx, c, r.ID)) },
		"delete": func(c auth.Caller) error { return f.Delete(ctx, c, r.ID) },
		"rotate": func(c auth.Caller) error { _, _, err := f.RotateSecret(ctx, c, r.ID, 0); return err },
	}
	editor := holding(auth.CreateLinks, auth.ReadLinks, auth.ChangeLinks, auth.ReadStats)
	for _, calls := range []map[string]func(auth.Caller) error{reading, managing} {
		for name, call := range calls {
			assert.Equal(t, fault.Unauthenticated, fault.CodeOf(call(auth.Caller{})), name)
			assert.Equal(t, fault.Forbidden, fault.CodeOf(call(editor)), name)
			assert.Equal(t, fault.NotFound, fault.CodeOf(call(stranger)), name)
		}
	}
	reading["create"] = func(c auth.Caller) error {
		_, _, err := f.Create(ctx, c, Input{URL: r.URL, Events: []Event{Clicks}})
		return err
	}
	for name, call := range reading {
		for _, caller := range []auth.Caller{editor, holding(auth.Manage, auth.ReadLinks), holding(auth.Manage, auth.ReadStats)} {
			assert.Equal(t, fault.Forbidden, fault.CodeOf(call(caller)), name)
		}
	}
	assert.Equal(t, fault.Forbidden, fault.CodeOf(errOf(f.List(ctx, editor, everyone))))
	foreign, err := f.List(ctx, stranger, everyone)
	require.NoError(t, err)
	assert.Empty(t, foreign.Items)
}

func TestTheLogIsPaged(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkCreated)
	f.announce(5)
	seen := map[string]bool{}
	for request, more := (paging.Request{First: 2}), true; more; {
		page, err := f.Deliveries(t.Context(), owner, r.ID, Pending, request)
		require.NoError(t, err)
		for i, d := range page.Items {
			seen[d.ID], request.After = true, page.Cursors[i]
		}
		more = page.More
	}
	assert.Len(t, seen, 5)
}

func TestAnOldSecretSignsOnlyThroughItsOverlap(t *testing.T) {
	f := newFixture(t)
	r := f.receiver(owner, LinkDeleted)
	secrets := []string{r.Secrets[0].Key}
	rotate := func(overlap time.Duration) {
		_, secret, err := f.RotateSecret(t.Context(), owner, r.ID, overlap)
		require.NoError(t, err)
		r.useSecret(secret)
		secrets = append(secrets, secret)
	}
	verifying := func() (verdicts []bool) {
		f.test(r)
		got := r.got()
		for _, secret := range secrets {
			verdicts = append(verdicts, got[len(got)-1].verify(secret) == nil)
		}
		return verdicts
	}
	rotate(time.Hour)
	rotate(24 * time.Hour)
	assert.Equal(t, []bool{true, true, true}, verifying())
	f.clock.Advance(time.Hour)
	assert.Equal(t, []bool{false, true, true}, verifying())
	rotate(0)
	assert.Equal(t, []bool{false, false, false, true}, verifying())

	for _, overlap := range []time.Duration{-time.Hour, maxOverlap + time.Hour} {
		_, _, err := f.RotateSecret(t.Context(), owner, r.ID, overlap)
		assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	}
}
