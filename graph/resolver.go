package graph

import (
	"hopline/graph/generated"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/ops/queues"
)

type resolver struct {
	opts    Options
	lists   *blocklist.Admin
	queues  *queues.Admin
	cookies *sessionCookies
}

type (
	queryResolver          struct{ *resolver }
	mutationResolver       struct{ *resolver }
	subscriptionResolver   struct{ *resolver }
	viewerResolver         struct{ *resolver }
	linkConnectionResolver struct{ *resolver }
	bundleResolver         struct{ *resolver }
	tagResolver            struct{ *resolver }
	linkResolver           struct{}
	topLinkResolver        struct{}
	openReportResolver     struct{}
	statsResolver          struct{}
	importResolver         struct{}
)

func (r *resolver) Query() generated.QueryResolver       { return queryResolver{r} }
func (r *resolver) Mutation() generated.MutationResolver { return mutationResolver{r} }
func (r *resolver) Viewer() generated.ViewerResolver     { return viewerResolver{r} }
func (r *resolver) Bundle() generated.BundleResolver     { return bundleResolver{r} }
func (r *resolver) Link() generated.LinkResolver         { return linkResolver{} }
func (r *resolver) Stats() generated.StatsResolver       { return statsResolver{} }
func (r *resolver) Tag() generated.TagResolver           { return tagResolver{r} }
func (r *resolver) TopLink() generated.TopLinkResolver   { return topLinkResolver{} }
func (r *resolver) Import() generated.ImportResolver     { return importResolver{} }

func (r *resolver) Subscription() generated.SubscriptionResolver { return subscriptionResolver{r} }

func (r *resolver) LinkConnection() generated.LinkConnectionResolver {
	return linkConnectionResolver{r}
}

func (r *resolver) OpenReport() generated.OpenReportResolver { return openReportResolver{} }
