package graph

import (
	"context"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"hopline/graph/generated"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/captcha"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/recheck"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/click/live"
	"hopline/internal/click/stats"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/link/service"
	"hopline/internal/ops/doctor"
	"hopline/internal/ops/queues"
	"hopline/internal/visitor"
)

type resolver struct {
	users      *user.Users
	workspaces *workspace.Service
	audit      *audit.Log
	captcha    *captcha.Captcha
	links      *service.Service
	bundles    *bundle.Store
	domains    *domain.Store
	analytics  *stats.Analytics
	moderation *moderation.Service
	lists      *blocklist.Admin
	checker    *recheck.Checker
	queues     *queues.Admin
	imports    *importer.Service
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
