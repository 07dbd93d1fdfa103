package queue

import (
	"context"

	"hopline/internal/auth"
)

// A Recorder notes a change in the audit log. task is empty for a change to the whole queue.
type Recorder func(ctx context.Context, caller auth.Caller, action, job, task string)

// Admin is the queues as the API has them: every method needs [auth.Admin], and changes are recorded.
type Admin struct {
	queue  *Queue
	record Recorder
}

// NewAdmin returns the admins' view of q.
func NewAdmin(q *Queue, record Recorder) *Admin { return &Admin{queue: q, record: record} }

// Statuses is [Queue.Statuses].
func (a *Admin) Statuses(ctx context.Context, caller auth.Caller) ([]Status, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return a.queue.Statuses(ctx)
}

// Workers is [Queue.Workers].
func (a *Admin) Workers(ctx context.Context, caller auth.Caller) ([]Worker, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return a.queue.Workers(ctx)
}

// Failures is [Queue.Failures].
func (a *Admin) Failures(ctx context.Context, caller auth.Caller, job string) ([]Failure, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return a.queue.Failures(ctx, job)
}

// Pause is [Queue.Pause].
func (a *Admin) Pause(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.paused", job, "", func() error { return a.queue.Pause(ctx, job) })
}

// Resume is [Queue.Resume].
func (a *Admin) Resume(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.resumed", job, "", func() error { return a.queue.Resume(ctx, job) })
}

// RunNow is [Queue.RunNow].
func (a *Admin) RunNow(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.run", job, "", func() error { return a.queue.RunNow(ctx, job) })
}

// Retry is [Queue.Retry].
func (a *Admin) Retry(ctx context.Context, caller auth.Caller, job, id string) error {
	return a.change(ctx, caller, "task.retried", job, id, func() error { return a.queue.Retry(ctx, job, id) })
}

// DeleteFailure is [Queue.DeleteFailure].
func (a *Admin) DeleteFailure(ctx context.Context, caller auth.Caller, job, id string) error {
	return a.change(ctx, caller, "task.deleted", job, id, func() error { return a.queue.DeleteFailure(ctx, job, id) })
}

// ClearFailures is [Queue.ClearFailures].
func (a *Admin) ClearFailures(ctx context.Context, caller auth.Caller, job string) error {
	return a.change(ctx, caller, "queue.cleared", job, "", func() error { return a.queue.ClearFailures(ctx, job) })
}

func (a *Admin) change(ctx context.Context, caller auth.Caller, action, job, task string, do func() error) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	a.record(ctx, caller, action, job, task)
	return nil
}
