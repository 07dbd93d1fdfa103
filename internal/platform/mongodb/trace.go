package mongodb

import (
	"context"
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/telemetry/span"
)

// Traced is the option that gives each command in a trace a span, with its name and collection
// and none of its values. The driver then copies every command, so it is only for a process that traces.
func Traced() *options.ClientOptions {
	var open sync.Map // Spans by request id, which is unique in the process.
	end := func(id int64, err error) {
		if step, ok := open.LoadAndDelete(id); ok {
			step.(span.Span).End(err)
		}
	}
	return options.Client().SetMonitor(&event.CommandMonitor{
		Started: func(ctx context.Context, e *event.CommandStartedEvent) {
			if !span.Of(ctx).Recording() {
				return
			}
			collection, ok := e.Command.Lookup(e.CommandName).StringValueOK()
			if !ok { // A getMore begins with its cursor.
				collection, _ = e.Command.Lookup("collection").StringValueOK()
			}
			_, step := span.Call(ctx, strings.TrimSpace(e.CommandName+" "+collection))
			step.Set("db.system.name", "mongodb")
			step.Set("db.namespace", e.DatabaseName)
			step.Set("db.operation.name", e.CommandName)
			step.Set("db.collection.name", collection)
			open.Store(e.RequestID, step)
		},
		Succeeded: func(_ context.Context, e *event.CommandSucceededEvent) { end(e.RequestID, nil) },
		Failed:    func(_ context.Context, e *event.CommandFailedEvent) { end(e.RequestID, e.Failure) },
	})
}
