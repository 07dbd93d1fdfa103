package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const (
	maxAnswerBytes  = 64 << 20
	maxAnswerFields = 500_000
	maxErrors       = 100

	// fieldBytes is the memory that a field, or one string of a list, takes until the response has been sent.
	fieldBytes = 64
	// textShare counts a response's text as an eighth of its size. The text takes no extra memory, but
	// counting it limits how many large responses one caller can have encoded at once.
	textShare = 8
	// memoryStep is how much is counted against the caller's memory at a time. A smaller response is
	// never counted, so a shortage elsewhere in the request cannot make the caller lose it.
	memoryStep = 64 << 10
	// longAnswer is the number of fields after which a response must wait for an [admission.Compute] turn.
	longAnswer = 20_000
)

var (
	errTooLarge      = fault.New(fault.TooComplex, "The answer is larger than 64 MB. Ask for a smaller page or fewer fields.")
	errTooManyFields = fault.New(fault.TooComplex, "The answer has more than 500,000 fields. Ask for a smaller page or fewer fields.")
)

// An execution enforces the limits on a query or mutation while it runs. The cost check beforehand
// is not enough, since it knows neither the size of a text nor the length of every list.
type execution struct {
	*handler
	operation *graphql.OperationContext

	bytes, fields, resolved, memory, errors atomic.Int64
	// stopped holds the error of the limit that was exceeded. Once it is set, no more fields are resolved.
	stopped atomic.Pointer[error]
	parts   []graphql.Marshaler
	// mutation is the alias of the last mutation that was begun. Mutations run one at a time.
	mutation string

	long    sync.Once
	endTurn func()
}

// execute returns nil if the context had ended.
func (h *handler) execute(ctx context.Context, operation *graphql.OperationContext) *result {
	e := &execution{handler: h, operation: operation}
	RequestOf(ctx).execution = e
	operation.RootResolverMiddleware, operation.ResolverMiddleware = e.rootField, e.field
	respond, ctx := h.executor.DispatchOperation(ctx, operation)
	response := respond(ctx)
	if e.endTurn != nil {
		e.endTurn()
	}
	if cause := e.stopped.Load(); cause != nil {
		return &result{Response: &graphql.Response{Data: json.RawMessage("null"), Errors: errorList(ctx, e.stopError(*cause))}}
	}
	if response == nil {
		return nil
	}
	return &result{response, e.parts, e.bytes.Load()}
}

// stopError returns the error for a stopped execution. It says which mutations were run, so that
// the client does not repeat them.
func (e *execution) stopError(cause error) error {
	late := fault.CodeOf(cause) == fault.Internal // The context has ended.
	timedOut := fmt.Sprintf("The request did not end in time: the limit is %g seconds.", e.opts.Deadline.Seconds())
	switch {
	case e.mutation == "" && late:
		return fault.New(fault.Unavailable, "%s Ask for less, or try again.", timedOut)
	case e.mutation == "":
		return cause
	case late:
		return fault.New(fault.Unavailable, "%s The mutations before `%s` were run, and it may have been.", timedOut, e.mutation)
	default:
		return fault.New(fault.TooComplex, "The mutations up to and including `%s` were run, but their answer cannot be given. %v", e.mutation, cause)
	}
}

// wantsError reports whether the answer has room for one more error.
func (e *execution) wantsError() bool { return e.stopped.Load() == nil && e.errors.Add(1) <= maxErrors }

func (e *execution) rootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	if e.operation.Operation.Operation == ast.Mutation && e.stopped.Load() == nil {
		e.mutation = graphql.GetRootFieldContext(ctx).Field.Alias
	}
	value := next(ctx)
	if value == graphql.Null || value == graphql.RequiredNull {
		return value // The executor looks for these.
	}
	return graphql.WriterFunc(func(w io.Writer) {
		e.parts = append(e.parts, value)
		_, _ = w.Write([]byte{0})
	})
}

func (e *execution) field(ctx context.Context, next graphql.Resolver) (value any, err error) {
	if e.resolved.Add(1) > longAnswer {
		e.long.Do(func() {
			var refused error
			e.endTurn, refused = admission.Turn(ctx, admission.Compute)
			e.proceed(refused)
		})
	}
	if !e.proceed(ctx.Err()) {
		return graphql.Null, nil
	}
	field := graphql.GetFieldContext(ctx)
	if field.IsResolver {
		value, err = e.resolve(ctx, field, next)
	} else {
		value, err = next(ctx)
	}
	if err == nil && !e.proceed(e.count(ctx, field, value)) {
		return graphql.Null, nil
	}
	if !field.Field.Definition.Type.NonNull && isUnset(value) {
		return nil, err
	}
	// A nil slice is an empty list. A resolver's list is null only with an error.
	if list := reflect.ValueOf(value); err == nil && field.IsResolver && field.Field.Definition.Type.Elem != nil && list.Kind() == reflect.Slice && list.IsNil() {
		return reflect.MakeSlice(list.Type(), 0, 0).Interface(), nil
	}
	return value, err
}

// isUnset reports whether a value is an empty string or a zero time, by which the core's types say
// that a field is not set.
func isUnset(value any) bool {
	if t, ok := value.(time.Time); ok {
		return t.IsZero()
	}
	text := reflect.ValueOf(value)
	return text.Kind() == reflect.String && text.Len() == 0
}

// proceed stops the execution if err is not nil, and reports whether it is still running.
func (e *execution) proceed(err error) bool {
	if err != nil {
		e.stopped.CompareAndSwap(nil, new(err))
	}
	return e.stopped.Load() == nil
}

// resolve runs a resolver, after waiting for a turn if the field calls a store.
func (e *execution) resolve(ctx context.Context, field *graphql.FieldContext, next graphql.Resolver) (any, error) {
	work, calls := workOf(field.Field.Field, auth.From(ctx))
	if !calls {
		return next(ctx)
	}
	done, err := admission.Turn(ctx, work)
	if err != nil {
		return nil, err
	}
	defer done()
	if e.stopped.Load() != nil {
		return graphql.Null, nil
	}
	if caller := auth.From(ctx); field.Object == "Mutation" && countsAsEdit(field.Field.Name, caller) {
		if err := e.opts.ChargeEdit(ctx, caller); err != nil {
			return nil, err
		}
	}
	return next(ctx)
}

// count adds a value to the answer's size. An object counts with all of its fields, before any is resolved.
func (e *execution) count(ctx context.Context, field *graphql.FieldContext, value any) error {
	var size, fields, items int
	if len(field.Field.Selections) == 0 {
		size, items = sizeOfLeaf(value)
	} else {
		objects := 1
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			objects = list.Len()
		}
		for _, inner := range graphql.CollectFields(e.operation, field.Field.Selections, nil) {
			size, fields = size+objects*(len(inner.Alias)+len(`"":,`)), fields+objects
		}
	}
	switch {
	case e.bytes.Add(int64(size)) > maxAnswerBytes:
		return errTooLarge
	case e.fields.Add(int64(fields)) > maxAnswerFields:
		return errTooManyFields
	}
	more := int64((fields+items)*fieldBytes + size/textShare)
	all := e.memory.Add(more)
	if steps := all/memoryStep - (all-more)/memoryStep; steps > 0 {
		return admission.UseMemory(ctx, int(steps)*memoryStep)
	}
	return nil
}

// sizeOfLeaf returns the bytes of a value's text, and how many items it has if it is a list.
func sizeOfLeaf(value any) (size, items int) {
	switch value := value.(type) {
	case string:
		size = len(value)
	case *string:
		if value != nil {
			size = len(*value)
		}
	case json.RawMessage:
		size = len(value)
	case []string:
		for _, item := range value {
			size += len(item) + len(`"",`)
		}
		items = len(value)
	case [][]string:
		for _, row := range value {
			rowSize, rowItems := sizeOfLeaf(row)
			size, items = size+rowSize, items+rowItems
		}
	}
	return size, items
}
