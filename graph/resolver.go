package graph

import (
	"context"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"hopline/graph/generated"
	"hopline/internal/account"
	"hopline/internal/analytics"
	"hopline/internal/audit"
	"hopline/internal/bundle"
	"hopline/internal/captcha"
	"hopline/internal/doctor"
	"hopline/internal/domain"
	"hopline/internal/link"
	"hopline/internal/live"
	"hopline/internal/moderation"
	"hopline/internal/patrol"
	"hopline/internal/queue"
	"hopline/internal/reputation"
	"hopline/internal/transfer"
	"hopline/internal/user"
	"hopline/internal/visitor"
	"hopline/internal/webhook"
)

type resolver struct {
	users      *user.Users
	accounts   *account.Accounts
	audit      *audit.Log
	captcha    *captcha.Captcha
	links      *link.Store
	bundles    *bundle.Store
	domains    *domain.Store
	analytics  *analytics.Analytics
	moderation *moderation.Desk
	lists      *reputation.Admin
	patrol     *patrol.Patrol
	queues     *queue.Admin
	imports    *transfer.Transfers
	webhooks   *webhook.Store
	live       *live.Hub
	proxies    *doctor.Proxies
	agents     *visitor.Agents
	locate     func(netip.Addr) visitor.Place
	cookie     *sessionCookie
	qrLogo     bool
	now        func() time.Time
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
)

func (r *resolver) Query() generated.QueryResolver       { return queryResolver{r} }
func (r *resolver) Mutation() generated.MutationResolver { return mutationResolver{r} }
func (r *resolver) Viewer() generated.ViewerResolver     { return viewerResolver{r} }
func (r *resolver) Bundle() generated.BundleResolver     { return bundleResolver{r} }
func (r *resolver) Link() generated.LinkResolver         { return linkResolver{} }
func (r *resolver) Stats() generated.StatsResolver       { return statsResolver{} }

func (r *resolver) Subscription() generated.SubscriptionResolver { return subscriptionResolver{r} }

func (r *resolver) LinkConnection() generated.LinkConnectionResolver {
	return linkConnectionResolver{r}
}

// A request holds what the fields of one operation share.
type request struct {
	http *http.Request
	// response takes headers from mutations alone, since only they run one at a time. A WebSocket has none.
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
