package importer

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ratelimit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// site is an installation with a database of its own, and a caller with every scope.
type site struct {
	*Service
	links  *linktest.Links
	t      *testing.T
	db     *mongo.Database
	clock  *testenv.Clock
	caller auth.Caller
	inbox  *click.Inbox
	ledger *ledger.Ledger
}

func newSite(t *testing.T) *site {
	s := &site{t: t, db: testenv.MigratedMongo(t, Schema, store.Schema), clock: testenv.NewClock(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)), caller: newCaller()}
	logger := testenv.Logger(t)
	links := linktest.New(t, s.db, blocklist.New(s.db, logger, s.clock.Now), s.clock.Now, store.Options{
		BaseURL: "https://hop.example", Passwords: password.New(password.Cheap), Limiter: ratelimit.New(nil, nil, s.clock.Now, logger),
	})
	s.links = links
	s.inbox = click.NewInbox(s.db, s.clock.Now)
	s.ledger = ledger.New(s.db, ledger.Options{Inbox: s.inbox, Links: links.Totals, Retention: 400 * 24 * time.Hour, Now: s.clock.Now, Logger: logger})
	s.Service = New(s.db, Options{Links: links.Store, Ledger: s.ledger, Disk: disk.NewGuard(s.db, disk.Options{Now: s.clock.Now}), Now: s.clock.Now, Logger: logger})
	s.batchRows = 4
	return s
}

// step runs a subtest in a workspace of its own. Steps take turns, since any of them may act as the worker.
func (s *site) step(name string, test func(*testing.T, *site)) {
	s.t.Run(name, func(t *testing.T) {
		own := *s
		own.t, own.caller, own.Service = t, newCaller(), new(*s.Service)
		test(t, &own)
	})
}

// onRecheck lets verdict answer whenever a caller's rights are checked again.
func (s *site) onRecheck(verdict func() error) {
	s.opts.Recheck = func(context.Context, auth.WorkspaceID, string, time.Time, ...auth.Scope) error { return verdict() }
}

func newCaller() auth.Caller {
	return auth.Caller{ID: rand.Text(), Workspace: auth.WorkspaceID(rand.Text()), Scopes: auth.AllScopes()}
}

func (s *site) with(scopes ...auth.Scope) auth.Caller {
	return auth.Caller{ID: s.caller.ID, Workspace: s.caller.Workspace, Scopes: scopes}
}

func (s *site) upload(file string) *Import {
	s.t.Helper()
	uploaded, err := s.Upload(s.t.Context(), s.caller, "links.csv", "", strings.NewReader(file))
	require.NoError(s.t, err)
	return uploaded
}

func (s *site) start(id ID, settings Settings) ID {
	s.t.Helper()
	_, err := s.Start(s.t.Context(), s.caller, id, settings)
	require.NoError(s.t, err)
	return id
}

// finish acts as the worker, and returns the import as that leaves it.
func (s *site) finish(id ID) *Import {
	s.t.Helper()
	require.NoError(s.t, s.work(s.t.Context()))
	got, err := s.Get(s.t.Context(), s.caller, id)
	require.NoError(s.t, err)
	return got
}

func (s *site) imported(file string, settings Settings) *Import {
	s.t.Helper()
	done := s.finish(s.start(s.upload(file).ID, settings))
	require.Equal(s.t, Done, done.Status, done.Failure)
	return done
}

func (s *site) create(caller auth.Caller, alias string, in link.Input) *link.Link {
	s.t.Helper()
	in.Alias = &alias
	made, err := s.links.Create(s.t.Context(), caller, in, "")
	require.NoError(s.t, err)
	return made.Link
}

func (s *site) link(code string) *link.Link {
	s.t.Helper()
	l, err := s.links.GetByCode(s.t.Context(), s.caller, "", code)
	require.NoError(s.t, err, code)
	return l
}

func (s *site) count() int {
	n, _, err := s.links.Count(s.t.Context(), s.caller, search.Filter{})
	require.NoError(s.t, err)
	return int(n)
}

// problems reads every page, and gives each problem as "line outcome code".
func (s *site) problems(id ID) (all []string) {
	for request := (paging.Request{First: 2}); ; {
		page, err := s.Problems(s.t.Context(), s.caller, id, request)
		require.NoError(s.t, err)
		for i, p := range page.Items {
			all, request.After = append(all, strings.TrimSpace(fmt.Sprintln(p.Line, p.Outcome, p.Code))), page.Cursors[i]
		}
		if !page.More {
			return all
		}
	}
}

func (s *site) written(write func(io.Writer) error) string {
	s.t.Helper()
	var out bytes.Buffer
	require.NoError(s.t, write(&out))
	return out.String()
}

// result returns one column of the result, without its name.
func (s *site) result(id ID, column string) (cells []string) {
	file := s.written(func(w io.Writer) error { return s.WriteResult(s.t.Context(), s.caller, id, w) })
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file, "\ufeff"))).ReadAll()
	require.NoError(s.t, err)
	for i, name := range rows[0] {
		for _, row := range rows[1:] {
			if name == column {
				cells = append(cells, row[i])
			}
		}
	}
	return cells
}

// numbered returns a file of n rows, of which every other has a code.
func numbered(prefix string, n int) string {
	var file strings.Builder
	file.WriteString("url,code\n")
	for i := range n {
		if fmt.Fprintf(&file, "https://example.com/%d,", i); i%2 == 0 {
			fmt.Fprint(&file, prefix, i)
		}
		file.WriteString("\n")
	}
	return file.String()
}

func refused(t *testing.T, err error, code fault.Code, field string) {
	t.Helper()
	require.Equal(t, code, fault.CodeOf(err), "the error was: %v", err)
	require.Equal(t, field, fault.All(err)[0].Field)
}
