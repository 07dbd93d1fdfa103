package graph

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"hopline/graph/generated"
	"hopline/graph/model"
	"hopline/internal/click"
	"hopline/internal/click/stats"
)

var intervals = map[generated.Interval]stats.Interval{
	generated.IntervalMinute: stats.Minute,
	generated.IntervalHour:   stats.Hour,
	generated.IntervalDay:    stats.Day,
	generated.IntervalWeek:   stats.Week,
	generated.IntervalMonth:  stats.Month,
}

// wanted reads what is selected under the current field of statistics or top links. A report is computed in one
// pass so that its figures agree, which means knowing beforehand which of them are needed.
func wanted(ctx context.Context) (want stats.Want) {
	operation := graphql.GetOperationContext(ctx)
	for _, field := range graphql.CollectFieldsCtx(ctx, nil) {
		arguments, inner := field.ArgumentMap(operation.Variables), graphql.CollectFields(operation, field.Selections, nil)
		if d, isBreakdown := model.Breakdowns[field.Name]; isBreakdown {
			want.Breakdowns |= d.Set()
		}
		want.Conversions = want.Conversions || isEarnings(field) || slices.ContainsFunc(inner, isEarnings)
		switch field.Name {
		case "breakdown":
			name, _ := arguments["dimension"].(string)
			want.Breakdowns |= dimensionOf(generated.Dimension(name)).Set()
		case "scans":
			want.Breakdowns |= click.Source.Set()
		case "uniqueVisitors":
			want.Visitors = true
		case "clickedLinks":
			want.ClickedLinks = true
		case "abTest":
			want.ABTest = true
		case "timeline":
			name, _ := arguments["interval"].(string)
			interval := intervals[generated.Interval(name)]
			want.Timelines |= interval
			if slices.ContainsFunc(inner, func(f graphql.CollectedField) bool { return f.Name == "uniqueVisitors" }) {
				want.TimelineVisitors |= interval
			}
		}
	}
	return want
}

// isEarnings reports whether a field needs the conversions.
func isEarnings(field graphql.CollectedField) bool {
	return slices.Contains([]string{"conversions", "conversionRate", "revenue", "goals"}, field.Name)
}

func dimensionOf(name generated.Dimension) click.Dimension {
	d, _ := click.DimensionNamed(string(name))
	return max(d, 0) // A name that is no Dimension is refused with its field.
}
