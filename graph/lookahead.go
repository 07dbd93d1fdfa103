package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"hopline/graph/generated"
	"hopline/graph/model"
	"hopline/internal/click/stats"
)

var intervals = map[generated.Interval]stats.Interval{
	generated.IntervalMinute: stats.Minute,
	generated.IntervalHour:   stats.Hour,
	generated.IntervalDay:    stats.Day,
	generated.IntervalWeek:   stats.Week,
	generated.IntervalMonth:  stats.Month,
}

// wanted reads what is selected under the current `stats` field. A report is computed in one
// pass so that its figures agree, which means knowing beforehand which of them are needed.
func wanted(ctx context.Context) (want stats.Want) {
	operation := graphql.GetOperationContext(ctx)
	for _, field := range graphql.CollectFieldsCtx(ctx, nil) {
		if _, isBreakdown := model.Breakdowns[field.Name]; isBreakdown {
			want.Breakdowns = true
		}
		switch field.Name {
		case "scans":
			want.Breakdowns = true
		case "uniqueVisitors":
			want.Visitors = true
		case "clickedLinks":
			want.ClickedLinks = true
		case "timeline":
			name, _ := field.ArgumentMap(operation.Variables)["interval"].(string)
			interval := intervals[generated.Interval(name)]
			want.Timelines |= interval
			for _, inner := range graphql.CollectFields(operation, field.Selections, nil) {
				if inner.Name == "uniqueVisitors" {
					want.TimelineVisitors |= interval
				}
			}
		}
	}
	return want
}
