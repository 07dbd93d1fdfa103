// Package queues lets an admin inspect and control the job queues through the API.
package queues

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/queue"
)

// Admin wraps the queues: every method needs [auth.Admin], and each change goes to the audit log.
type Admin struct {
	queue *queue.Queue
	audit *audit.Log
}

// NewAdmin returns the admins' view of q.
func NewAdmin(q *queue.Queue, log *audit.Log) *Admin { return &Admin{queue: q, audit: log} }

// Statuses is [queue.Queue.Statuses].
func (a *Admin) Statuses(ctx context.Context, caller auth.Caller) ([]queue.Status, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return a.queue.Statuses(ctx)
}

// Workers is [queue.Queue.Workers].
func (a *Admin) Workers(ctx context.Context, caller auth.Caller) ([]queue.Worker, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return a.queue.Workers(ctx)
}

// Failures is [queue.Queue.Failures].
func (a *Admin) Failures(ctx context.Context, caller auth.Caller, job string) ([]queue.Failure, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return a.queue.Failures(ctx, job)
}

// Pause is [queue.Queue.Pause].
func (a *Admin) Pause(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.paused", job, "", func() error { return a.queue.Pause(ctx, job) })
}

// Resume is [queue.Queue.Resume].
func (a *Admin) Resume(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.resumed", job, "", func() error { return a.queue.Resume(ctx, job) })
}

// RunNow is [queue.Queue.RunNow].
func (a *Admin) RunNow(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.run", job, "", func() error { return a.queue.RunNow(ctx, job) })
}

// Retry is [queue.Queue.Retry].
func (a *Admin) Retry(ctx context.Context, caller auth.Caller, job, id string) error {
	return a.change(ctx, caller, "task.retried", job, id, func() error { return a.queue.Retry(ctx, job, id) })
}

// DeleteFailure is [queue.Queue.DeleteFailure].
func (a *Admin) DeleteFailure(ctx context.Context, caller auth.Caller, job, id string) error {
	return a.change(ctx, caller, "task.deleted", job, id, func() error { return a.queue.DeleteFailure(ctx, job, id) })
}

// ClearFailures is [queue.Queue.ClearFailures].
func (a *Admin) ClearFailures(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.cleared", job, "", func() error { return a.queue.ClearFailures(ctx, job) })
}

func (a *Admin) change(ctx context.Context, caller auth.Caller, action audit.Action, job, task string, do func() error) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	event := audit.Event{Action: action, Target: job}
	if task != "" {
		event.Details = map[string]string{"task": task}
	}
	a.audit.Record(ctx, caller, event)
	return nil
}
