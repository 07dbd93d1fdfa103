package graph

import (
	"context"
	"net/http"
	"sync/atomic"

	"hopline/graph/generated"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/ops/queues"
)

type resolver struct {
	opts   Options
	lists  *blocklist.Admin
	queues *queues.Admin
	cookie *sessionCookie
}

type (
	queryResolver          struct{ *resolver }
	mutationResolver       struct{ *resolver }
	subscriptionResolver   struct{ *resolver }
	viewerResolver         struct{ *resolver }
	linkConnectionResolver struct{ *resolver }
	bundleResolver         struct{ *resolver }
	linkResolver           struct{}
	statsResolver          struct{}
	importResolver         struct{}
)

func (r *resolver) Query() generated.QueryResolver       { return queryResolver{r} }
func (r *resolver) Mutation() generated.MutationResolver { return mutationResolver{r} }
func (r *resolver) Viewer() generated.ViewerResolver     { return viewerResolver{r} }
func (r *resolver) Bundle() generated.BundleResolver     { return bundleResolver{r} }
func (r *resolver) Link() generated.LinkResolver         { return linkResolver{} }
func (r *resolver) Stats() generated.StatsResolver       { return statsResolver{} }
func (r *resolver) Import() generated.ImportResolver     { return importResolver{} }

func (r *resolver) Subscription() generated.SubscriptionResolver { return subscriptionResolver{r} }

func (r *resolver) LinkConnection() generated.LinkConnectionResolver {
	return linkConnectionResolver{r}
}

// A request holds what the fields of one operation share.
type request struct {
	http *http.Request
	// response is nil on a WebSocket. Only mutations may set its headers, since only they run one at a time.
	response http.ResponseWriter
	// end stops a subscription, whose last result then gives the cause.
	end context.CancelCauseFunc
	// execution is nil for a subscription.
	execution *execution
	// points counts the timeline points given so far.
	points atomic.Int64
}

type requestKey struct{}

func withRequest(ctx context.Context, w http.ResponseWriter, r *http.Request) context.Context {
	return context.WithValue(ctx, requestKey{}, &request{http: r, response: w})
}

func requestOf(ctx context.Context) *request { return ctx.Value(requestKey{}).(*request) }
