package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/telemetry/span"
	"hopline/internal/web/middleware"
)

// The outcomes of an operation. An HTTP status does not tell them apart.
const (
	// OutcomeOK has no top-level error, though it may have userErrors.
	OutcomeOK = "ok"
	// OutcomeRefused has only errors that the caller caused.
	OutcomeRefused = "refused"
	// OutcomeFailed has an INTERNAL or UNAVAILABLE error.
	OutcomeFailed = "failed"
)

// observed runs an operation in a span of its own, and counts its outcome.
func (h *handler) observed(ctx context.Context, operation *graphql.OperationContext, run func(context.Context) *result) *result {
	within, step := span.Start(ctx, string(operation.Operation.Operation))
	defer step.End(nil)
	if step.Recording() {
		describeOperation(step, operation)
		step.Set("hopline.request.id", middleware.RequestID(ctx))
	}
	response := run(within)
	switch failure := failureOf(response); {
	case failure != "" && ctx.Err() == nil: // It is no failure if the caller has disconnected.
		step.Fail(string(failure))
		h.count(OutcomeFailed)
	case failure != "" || len(response.Errors) > 0:
		h.count(OutcomeRefused)
	default:
		h.count(OutcomeOK)
	}
	return response
}

// describeOperation leaves out the query and its variables, which may hold a password.
func describeOperation(step span.Span, operation *graphql.OperationContext) {
	const enoughFields, longestName = 3, 100
	kind, name := string(operation.Operation.Operation), operation.Operation.Name
	var fields []string
	for _, field := range graphql.CollectFields(operation, operation.Operation.SelectionSet, []string{"Query", "Mutation"}) {
		fields = append(fields, field.Name)
	}
	slices.Sort(fields)
	fields = slices.Compact(fields)
	step.Rename(kind + " " + strings.Join(fields[:min(len(fields), enoughFields)], ","))
	step.Set("graphql.operation.type", kind)
	step.Set("graphql.operation.name", name[:min(len(name), longestName)])
}

func failureOf(response *result) fault.Code {
	if response == nil {
		return fault.Unavailable
	}
	for _, problem := range response.Errors {
		if code, _ := problem.Extensions["code"].(fault.Code); code == fault.Internal || code == fault.Unavailable {
			return code
		}
	}
	return ""
}

func (h *handler) count(outcome string) {
	if h.opts.OnOutcome != nil {
		h.opts.OnOutcome(outcome)
	}
}
