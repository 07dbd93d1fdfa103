package main

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"hopline/internal/auth"
	"hopline/internal/dev/harness"
	"hopline/internal/platform/mongodb"
)

// Every figure is taken with what production has on: traces, metrics, limits and a block list.
const (
	// blockListSize is how many hosts the block list has.
	blockListSize = 100_000
	// unreachedLimit is a limit that every call is counted against, and that none meets.
	unreachedLimit = 1_000_000_000
	scrapeEvery    = 15 * time.Second
)

// startCollector takes traces until the suite ends, and drops them.
func (r *testbed) startCollector() {
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
	}))
	r.collector, r.cleanups = collector.URL, append(r.cleanups, collector.Close)
}

// scrape reads a process's metrics as Prometheus would, until the suite ends or stop is called.
func (r *testbed) scrape(ctx context.Context, ops string) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	r.cleanups = append(r.cleanups, stop)
	go func() {
		for mongodb.Pause(ctx, scrapeEvery) == nil {
			response, err := harness.Client.Get("http://" + ops + "/metrics")
			if err != nil {
				harness.Progress("    a scrape failed: %v", err)
				continue
			}
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
	}()
	return stop
}

// signUp gives the server a partner's key, in a workspace with a quota: the admin's has no limits.
func (s *server) signUp(ctx context.Context) {
	var out struct {
		SignUp           struct{ Session struct{ AccessToken string } }
		Viewer           struct{ Workspace struct{ ID string } }
		CreateAPIKey     struct{ Secret string }
		SetWorkspacePlan struct{ UserErrors []struct{ Message string } }
	}
	call := func(key, query string, variables object) {
		must(harness.Call(ctx, s.address, key, query, variables, &out))
	}
	call(s.adminKey, `mutation($password: String!) { signUp(input: {email: "partner@example.com", password: $password}) { session { accessToken } } }`,
		object{"password": rand.Text()})
	owner := out.SignUp.Session.AccessToken
	call(owner, `{ viewer { workspace { id } } }`, nil)
	call(owner, `mutation { createApiKey(input: {name: "Benchmark", scopes: [CREATE_LINKS, READ_LINKS, CHANGE_LINKS, READ_STATS]}) { secret } }`, nil)
	call(s.adminKey, `mutation($id: ID!, $quota: Int) { setWorkspacePlan(workspaceId: $id, linksPerHour: $quota) { userErrors { message } } }`,
		object{"id": out.Viewer.Workspace.ID, "quota": unreachedLimit})
	refusals := out.SetWorkspacePlan.UserErrors
	require(len(refusals) == 0, "the quota was refused: %v", refusals)
	s.key, s.workspace = out.CreateAPIKey.Secret, auth.WorkspaceID(out.Viewer.Workspace.ID)
}
