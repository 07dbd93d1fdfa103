package engine

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/telemetry/span"
	"hopline/internal/web/middleware"
)

var (
	errNotOneStream   = fault.New(errcode.ValidationFailed, "A subscription must select exactly one top-level field.")
	errPersistedQuery = fault.New(fault.BadRequest, "`extensions.persistedQuery` needs `version` 1, and the query's SHA-256 in lower-case hex as `sha256Hash`.")
)

// prepare parses an operation and checks it against every limit, for all transports. It returns the
// operation, or the reasons why it cannot run.
func (h *handler) prepare(ctx context.Context, params *graphql.RawParams) (_ *graphql.OperationContext, refusal gqlerror.List) {
	defer func() {
		if refusal != nil {
			h.count(OutcomeRefused)
		}
	}()
	done, err := admission.Turn(ctx, admission.Compute)
	if err != nil {
		return nil, errorList(ctx, err)
	}
	defer done()
	// A persisted query was checked before it was stored, so a request with only its hash needs no check.
	if _, known := h.parsed.Get(ctx, params.Query); !known {
		if tooLarge := checkShape(params.Query); tooLarge != nil {
			return nil, errorList(ctx, tooLarge)
		}
	}
	operation, problems := h.executor.CreateOperationContext(graphql.StartOperationTrace(ctx), params)
	if problems != nil {
		if problems[0].Extensions["code"] == nil {
			// Only a malformed persistedQuery extension is refused without a code.
			return nil, errorList(ctx, errPersistedQuery)
		}
		const enough = 20
		problems = problems[:min(len(problems), enough)]
		for _, problem := range problems {
			problem.Message = withoutValues(problem.Message)
		}
		return nil, problems
	}
	if err := h.checkCost(ctx, operation); err != nil {
		return nil, errorList(ctx, err)
	}
	// The validator accepts one field under two aliases, which would be two streams.
	if isSubscription(operation) && len(graphql.CollectFields(operation, operation.Operation.SelectionSet, []string{"Subscription"})) != 1 {
		return nil, errorList(ctx, errNotOneStream)
	}
	return operation, nil
}

func isSubscription(operation *graphql.OperationContext) bool {
	return operation != nil && operation.Operation.Operation == ast.Subscription
}

// answer runs a query or a mutation. It gives nil if the context had ended.
func (h *handler) answer(ctx context.Context, operation *graphql.OperationContext) *result {
	return h.observed(ctx, operation, func(ctx context.Context) *result {
		ctx, cancel := context.WithTimeout(ctx, h.opts.Deadline)
		defer cancel()
		return h.execute(ctx, operation)
	})
}

// results passes an operation's results to send until there are no more or that fails.
// A result with no data is the last, and says why.
type results func(send func(*result) error)

func oneResult(response *result) results {
	return func(send func(*result) error) { _ = send(response) }
}

// start runs an operation for a transport that streams. A subscription is live when it returns,
// and until its results or the context end.
func (h *handler) start(ctx context.Context, operation *graphql.OperationContext) results {
	if !isSubscription(operation) {
		if response := h.answer(ctx, operation); response != nil {
			return oneResult(response)
		}
		return oneResult(failed(errorList(ctx, middleware.ErrUnavailable)))
	}
	ctx, end := context.WithCancelCause(span.Leave(ctx))
	RequestOf(ctx).End = end
	next, ctx := h.executor.DispatchOperation(ctx, operation)
	admission.Stream(ctx)
	return func(send func(*result) error) {
		defer end(nil)
		for response := next(ctx); response != nil; response = next(ctx) {
			if send(&result{Response: response}) != nil || response.Data == nil {
				return
			}
		}
		if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, context.Canceled) {
			_ = send(failed(errorList(ctx, cause)))
		}
	}
}

// errorList turns an error that belongs to no field into a list that is safe to show to the caller.
func errorList(ctx context.Context, err error) gqlerror.List {
	return gqlerror.List{withCode(ctx, &gqlerror.Error{}, middleware.PublicError(ctx, err))}
}
