package graph

import (
	"cmp"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"hopline/graph/generated"
	"hopline/graph/scalar"
	"hopline/internal/analytics"
	"hopline/internal/fault"
	"hopline/internal/paging"
)

const (
	maxCost = 100_000

	// assumedPoints prices a timeline with no `from`, whose length the query does not tell.
	assumedPoints = 30
	// maxPoints holds such timelines to account, over the whole request, once they are known.
	maxPoints = 100_000
)

var (
	errTooCostly     = fault.New(fault.TooComplex, "The query costs more than 100,000. Ask for a smaller page, fewer fields or a shorter timeline.")
	errTooManyPoints = fault.New(fault.TooComplex, "The timelines have more than 100,000 points in all. Ask for a smaller page, a later `from` or a longer interval.")
)

// prices lists the fields that [price] would get wrong.
var prices = map[string]int{
	"Query.stats":               2000,
	"Query.topLinks":            2000,
	"Query.clicks":              2000,
	"Query.tags":                2000,
	"Bundle.stats":              2000,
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
	"Mutation.signUp":              500,
	"Mutation.signIn":              500,
	"Mutation.changePassword":      500,
	"Mutation.resetPassword":       500,
}

// price takes every root field to call a store, so that a new one is never free.
func price(field *ast.Field, name string) int {
	owner := field.ObjectDefinition.Name
	switch {
	case prices[name] > 0:
		return prices[name]
	case owner != "Query" && owner != "Mutation" && owner != "Subscription", strings.HasPrefix(field.Name, "__"):
		return 1
	case strings.HasSuffix(field.Definition.Type.Name(), "Connection"):
		return 500
	default:
		return 100
	}
}

// pricePerInput is what each item of a bulk mutation costs.
const pricePerInput = 10

// usualLengths prices the long lists that no argument sizes.
var usualLengths = map[string]int{"__Schema.types": 40, "__Type.fields": 5, "Query.utmTemplates": 20}

var intervalLengths = map[generated.Interval]time.Duration{
	generated.IntervalMinute: time.Minute,
	generated.IntervalHour:   time.Hour,
	generated.IntervalDay:    24 * time.Hour,
	generated.IntervalWeek:   7 * 24 * time.Hour,
	generated.IntervalMonth:  30 * 24 * time.Hour,
}

// checkCost refuses an operation that is too costly, before any of it runs.
func checkCost(operation *graphql.OperationContext, now time.Time) *fault.Error {
	m := meter{variables: operation.Variables, now: now}
	return m.add(operation.Operation.SelectionSet, place{times: 1})
}

type meter struct {
	variables map[string]any
	now       time.Time
	spent     int
}

// A place is where in the answer a selection lies.
type place struct {
	// times is how often the lists above repeat it.
	times int
	// parent holds the arguments of the field above, which size a page or a timeline.
	parent map[string]any
}

func (m *meter) add(selections ast.SelectionSet, at place) *fault.Error {
	for _, selection := range selections {
		var refused *fault.Error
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

func (m *meter) addField(field *ast.Field, at place) *fault.Error {
	name := field.ObjectDefinition.Name + "." + field.Name
	args := field.ArgumentMap(m.variables)
	if m.spent += at.times * (price(field, name) + pricePerInput*inputCount(args)); m.spent > maxCost {
		return errTooCostly
	}
	return m.add(field.SelectionSet, place{at.times * m.length(name, args, at.parent), args})
}

// length returns how many items a field may hold. A size past its own limit is priced at that
// limit, so that the caller hears of the limit and not of the cost.
func (m *meter) length(field string, args, parent map[string]any) int {
	switch field {
	case "LinkConnection.edges", "LinkConnection.nodes":
		return first(parent, paging.MaxSize)
	case "ClickConnection.edges", "ClickConnection.nodes":
		return first(parent, analytics.MaxFeedPage)
	case "TopLinks.entries":
		return first(parent, analytics.MaxTop)
	case "CreateLinksPayload.results", "UpdateLinksPayload.results", "DeleteLinksPayload.results":
		return max(inputCount(parent), 1)
	case "Stats.referrers", "Stats.browsers", "Stats.operatingSystems", "Stats.countries", "Stats.cities", "Stats.variants":
		return first(args, analytics.MaxSlices)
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
		return min(max(int(to.Sub(from)/intervalLengths[interval]), 1), analytics.MaxPoints)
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
