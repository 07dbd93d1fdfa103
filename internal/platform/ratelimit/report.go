package ratelimit

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Report gathers the limits that one request meets, however deep in the call, for its headers.
type Report struct {
	mu         sync.Mutex
	statuses   []Status
	retryAfter time.Duration
}

type reportKey struct{}

// WithReport returns a context under which every charge and refusal is noted in the report.
func WithReport(ctx context.Context) (context.Context, *Report) {
	report := &Report{}
	return context.WithValue(ctx, reportKey{}, report), report
}

func reportOf(ctx context.Context) *Report {
	report, _ := ctx.Value(reportKey{}).(*Report)
	return report
}

// Read returns the latest status of each public policy, and the longest wait that a refusal asked for.
func (r *Report) Read() (statuses []Status, retryAfter time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.statuses), r.retryAfter
}

func (r *Report) note(status Status, retryAfter time.Duration) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.retryAfter = max(r.retryAfter, retryAfter)
	if i := slices.IndexFunc(r.statuses, func(s Status) bool { return s.Name == status.Name }); i >= 0 {
		r.statuses[i] = status
	} else if status.Public {
		r.statuses = append(r.statuses, status)
	}
}
