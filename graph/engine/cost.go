package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"hopline/graph/generated"
	"hopline/graph/scalar"
	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

const (
	maxCost = 100_000
	// maxStreamCost is for a subscription, which pays its cost again with each click.
	maxStreamCost = 400

	// assumedPoints prices a timeline with no `from`, whose length the query does not tell.
	assumedPoints = 30
	// MaxPoints limits the real length of all the timelines in a request, which is checked as they are
	// computed.
	MaxPoints = 100_000
)

var (
	errTooCostly    = fault.New(fault.TooComplex, "The query costs more than 100,000. Ask for a smaller page, fewer fields or a shorter timeline.")
	errStreamCostly = fault.New(fault.TooComplex, "The subscription costs more than 400. Ask for fewer fields.")
	// ErrTooManyPoints refuses a request that is over [MaxPoints].
	ErrTooManyPoints = fault.New(fault.TooComplex, "The timelines have more than 100,000 points in all. Ask for a smaller page, a later `from` or a longer interval.")
)

// fieldCosts lists the fields for which the defaults of [fieldCost] would be wrong.
var fieldCosts = map[string]int{
	"Query.stats":               2000,
	"Query.topLinks":            2000,
	"Query.clicks":              2000,
	"Query.importPreview":       2000,
	"Query.tags":                2000,
	"Bundle.stats":              2000,
	"Bundle.topLinks":           2000,
	"Tag.stats":                 2000,
	"OpenReport.stats":          2000,
	"OpenReport.links":          2000,
	"Bundle.links":              500,
	"LinkConnection.totalCount": 500,
	"Link.stats":                50,
	"Viewer.user":               100,

	// Each of these reads one document.
	"AuditEntry.targetName":       50,
	"AuditEntry.workspaceName":    50,
	"Domain.workspaceName":        50,
	"InspectedLink.workspaceName": 50,
	"ReviewCase.workspaceName":    50,
	"Takedown.workspaceName":      50,

	// A batch of clicks is large.
	"WebhookDelivery.payload": 200,

	// These write in several places, and most of them to many links.
	"Mutation.reportLink":          500,
	"Mutation.takeDown":            500,
	"Mutation.takeDownReviewGroup": 500,
	"Mutation.undoTakedown":        500,
	"Mutation.dismissReviewGroup":  500,
	"Mutation.deleteImport":        500,
	"Mutation.renameTag":           2000,
	"Mutation.removeTag":           2000,

	// These derive a key, which is slow on purpose.
	"Query.challenge":              2000,
	"Mutation.createAnonymousLink": 2000,
	"Query.openReport":             500,
	"Mutation.shareReport":         500,
	"Mutation.signUp":              500,
	"Mutation.signIn":              500,
	"Mutation.changePassword":      500,
	"Mutation.resetPassword":       500,
}

// fieldCost returns the cost of one field. It assumes that every root field calls a store, so that
// a new one is never free.
func fieldCost(field *ast.Field) int {
	owner := field.ObjectDefinition.Name
	switch listed := fieldCosts[owner+"."+field.Name]; {
	case listed > 0:
		return listed
	case owner != "Query" && owner != "Mutation" && owner != "Subscription", strings.HasPrefix(field.Name, "__"):
		return 1
	case strings.HasSuffix(field.Definition.Type.Name(), "Connection"):
		return 500
	default:
		return 100
	}
}

// workOf returns the kind of turn that a field must wait for. calls is false if the field calls no
// store and needs none.
func workOf(field *ast.Field, caller auth.Caller) (work admission.Work, calls bool) {
	cost := fieldCost(field)
	large := cost >= 500 || field.Arguments.ForName("inputs") != nil || field.Arguments.ForName("ids") != nil
	// An unauthenticated caller reads and writes nothing large, and must not hold a turn for large
	// calls while a password is hashed. A shared report takes its own turn, as its workspace.
	if large && caller.ID != "" && field.ObjectDefinition.Name != "OpenReport" {
		return admission.LargeCall, true
	}
	return admission.SmallCall, cost > 1
}

// costPerInput is what each item of a bulk mutation costs.
const costPerInput = 10

// usualLengths gives the assumed length of the long lists that have no size argument.
var usualLengths = map[string]int{"Query.utmTemplates": 20, "OpenReport.links": stats.MaxTop}

var intervalLengths = map[generated.Interval]time.Duration{
	generated.IntervalMinute: time.Minute,
	generated.IntervalHour:   time.Hour,
	generated.IntervalDay:    24 * time.Hour,
	generated.IntervalWeek:   7 * 24 * time.Hour,
	generated.IntervalMonth:  30 * 24 * time.Hour,
}

const (
	// A parsed query takes up to queryFactor times the size of its text in memory, and maxQueryBytes at
	// the limit of tokens.
	queryFactor, maxQueryBytes = 60, 4 << 20
	// argumentBytes is the memory of one value in an argument, beside its text.
	argumentBytes = 128
)

// checkCost refuses an operation that is too costly, or whose arguments are too large, before any of it runs.
func (h *handler) checkCost(ctx context.Context, operation *graphql.OperationContext) error {
	if err := admission.UseMemory(ctx, min(queryFactor*len(operation.RawQuery), maxQueryBytes)); err != nil {
		return err
	}
	m := costMeter{schema: h.schema, variables: operation.Variables, now: h.opts.Now(), keep: func(bytes int) error { return admission.UseMemory(ctx, bytes) }}
	err := m.add(operation.Operation.SelectionSet, position{times: 1})
	if err == nil && isSubscription(operation) && m.spent > maxStreamCost {
		return errStreamCostly
	}
	return err
}

type costMeter struct {
	schema    *ast.Schema
	variables map[string]any
	now       time.Time
	keep      func(bytes int) error
	spent     int
}

// A position describes where a selection lies in the response.
type position struct {
	// times is how often the lists above repeat it.
	times int
	// parent holds the arguments of the field above, which size a page or a timeline.
	parent map[string]any
	// schemaParts holds the types, fields and so on that an introspection query returns here.
	schemaParts []any
}

func (m *costMeter) add(selections ast.SelectionSet, at position) error {
	for _, selection := range selections {
		var refused error
		switch selection := selection.(type) {
		case *ast.Field:
			refused = m.addField(selection, at)
		case *ast.InlineFragment:
			refused = m.add(selection.SelectionSet, at)
		case *ast.FragmentSpread:
			refused = m.add(selection.Definition.SelectionSet, at)
		}
		if refused != nil {
			return refused
		}
	}
	return nil
}

func (m *costMeter) addField(field *ast.Field, at position) error {
	args := field.ArgumentMap(m.variables)
	if m.spent += at.times * (fieldCost(field) + costPerInput*inputCount(args)); m.spent > maxCost {
		return errTooCostly
	}
	if err := m.keep(at.times * argumentSize(args)); err != nil || len(field.SelectionSet) == 0 {
		return err
	}
	if !strings.HasPrefix(field.Definition.Type.Name(), "__") {
		return m.add(field.SelectionSet, position{times: at.times * m.length(field.ObjectDefinition.Name+"."+field.Name, args, at.parent), parent: args})
	}
	schemaParts := introspect(m.schema, field.Name, args, at.schemaParts)
	if len(schemaParts) == 0 {
		return nil
	}
	return m.add(field.SelectionSet, position{times: len(schemaParts), schemaParts: schemaParts})
}

// argumentSize returns the memory of a value once it is converted, which happens anew for each use of
// a variable. It stops counting at a size that no request may have.
func argumentSize(value any) (size int) {
	const enough = 1 << 30
	var inner iter.Seq[any]
	switch value := value.(type) {
	case string:
		return len(value)
	case json.Number:
		return len(value)
	case []any:
		inner = slices.Values(value)
	case map[string]any:
		inner = maps.Values(value)
	default:
		return 0
	}
	for item := range inner {
		if size += argumentBytes + argumentSize(item); size > enough {
			break
		}
	}
	return size
}

// length returns how many items a field may hold. A size past its own limit is priced at that
// limit, so that the caller hears of the limit and not of the cost.
func (m *costMeter) length(field string, args, parent map[string]any) int {
	switch field {
	case "LinkConnection.edges", "LinkConnection.nodes":
		return first(parent, paging.MaxSize)
	case "ClickConnection.edges", "ClickConnection.nodes":
		return first(parent, stats.MaxFeedPage)
	case "TopLinks.entries":
		return first(parent, stats.MaxTop)
	case "CreateLinksPayload.results", "UpdateLinksPayload.results", "DeleteLinksPayload.results":
		return max(inputCount(parent), 1)
	case "Stats.timeline":
		var interval generated.Interval
		from, err := scalar.UnmarshalDateTime(parent["from"])
		if err != nil || interval.UnmarshalGQL(args["interval"]) != nil {
			return assumedPoints
		}
		to, err := scalar.UnmarshalDateTime(parent["to"])
		if err != nil {
			to = m.now
		}
		return min(max(int(to.Sub(from)/intervalLengths[interval]), 1), stats.MaxPoints)
	}
	if strings.HasPrefix(field, "Stats.") { // Its other lists are breakdowns.
		return first(args, stats.MaxSlices)
	}
	if strings.HasSuffix(field, "Connection.edges") || strings.HasSuffix(field, "Connection.nodes") {
		return first(parent, paging.MaxSize)
	}
	return cmp.Or(usualLengths[field], 1)
}

func first(args map[string]any, most int) int {
	n, _ := graphql.UnmarshalInt(args["first"])
	return min(max(n, 1), most)
}

func inputCount(args map[string]any) int {
	const most = 1000
	inputs, _ := args["inputs"].([]any)
	ids, _ := args["ids"].([]any)
	return min(len(inputs)+len(ids), most)
}
