package moderation

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func TestReportsQueueALinkAndNeverBlockIt(t *testing.T) {
	f, ctx := install(t), t.Context()
	l := f.create(f.owner("shop"), "https://example.com/$url")[0]
	f.report(l, l, l)
	f.clock.Advance(time.Second)
	require.NoError(t, f.Report(ctx, stranger, ReportInput{Link: " " + l.Code, Category: Phishing, Details: "$where <b>", Contact: "Reporter@example.com"}))

	queue := f.queue(Filter{})
	require.Len(t, queue, 1)
	assert.Equal(t, Case{
		Link: l.ID, Workspace: l.Workspace, ShortURL: l.ShortURL, URL: l.URL, Host: "example.com", Domains: []string{"example.com", "com"},
		Reports: 4, QueuedAt: f.now().Add(-time.Second),
	}, queue[0])
	assert.Equal(t, link.Active, f.current(l).Status(f.now()))
	assert.True(t, f.current(l).Caution)

	reports, err := f.Reports(ctx, admin, l.ID, all)
	require.NoError(t, err)
	require.Len(t, reports.Items, 4)
	assert.Equal(t, "$where <b>", reports.Items[0].Details)
	assert.Equal(t, "reporter@example.com", reports.Items[0].Contact)
	stored, err := f.reports.FindOne(ctx, bson.M{}).Raw()
	require.NoError(t, err)
	assert.NotContains(t, stored.String(), "192.0.2")

	require.NoError(t, f.Dismiss(ctx, admin, l.ID))
	assert.Empty(t, f.queue(Filter{}))
	assert.False(t, f.current(l).Caution)
	assert.Equal(t, []audit.Action{"review.dismissed"}, f.audited())
	requireFault(t, f.Dismiss(ctx, admin, l.ID), fault.NotFound, "linkId")

	f.report(l)
	assert.Len(t, f.queue(Filter{}), 1, "a new report reopens the case")
	for _, on := range []bool{false, true} {
		f.options.Caution = on
		require.NoError(t, f.reconcileCautions(ctx))
		assert.Equal(t, on, f.current(l).Caution, "waiting links follow the setting")
	}
}

func TestReportsAreCheckedAndLimited(t *testing.T) {
	f, ctx := install(t), t.Context()
	l := f.create(f.owner("shop"), "https://example.com")[0]
	requireFault(t, f.Report(ctx, stranger, ReportInput{Link: " "}), fault.Invalid, "link")
	requireFault(t, f.Report(ctx, stranger, ReportInput{Link: l.Code, Category: "RUDE"}), fault.Invalid, "category")
	requireFault(t, f.Report(ctx, stranger, ReportInput{Link: l.Code, Contact: "nobody"}), fault.Invalid, "contact")
	requireFault(t, f.Report(ctx, stranger, ReportInput{Link: l.Code, Details: "\xff"}), fault.Invalid, "details")
	requireFault(t, f.Report(ctx, stranger, ReportInput{Link: l.Code, Details: strings.Repeat("é", maxDetails+1)}), fault.LimitExceeded, "details")
	for range 10 {
		requireFault(t, f.Report(ctx, stranger, ReportInput{Link: "unknown"}), fault.NotFound, "link")
	}
	assert.Equal(t, fault.RateLimited, fault.CodeOf(f.Report(ctx, stranger, ReportInput{Link: l.Code})))
	assert.Empty(t, f.queue(Filter{}))
	assert.NoError(t, f.Report(ctx, auth.Caller{Address: netip.MustParseAddr("192.0.2.2")}, ReportInput{Link: l.Code}))
}

func TestTheQueueIsGroupedByWorkspaceAndHost(t *testing.T) {
	f, ctx := install(t), t.Context()
	shop, blog := f.owner("shop"), f.owner("blog")
	f.report(f.create(shop, "https://a.example/1", "https://a.example/2", "https://www.a.example")...)
	f.report(f.create(blog, "https://a.example/3")...)

	sizes := map[string]int{}
	for request, more := (paging.Request{First: 1}), true; more; {
		page, err := f.Groups(ctx, admin, request)
		require.NoError(t, err)
		require.Len(t, page.Items, 1)
		sizes[page.Items[0].WorkspaceName+" "+page.Items[0].Host] += page.Items[0].Links
		request.After, more = page.Cursors[0], page.More
	}
	assert.Equal(t, map[string]int{"shop a.example": 2, "shop www.a.example": 1, "blog a.example": 1}, sizes)
	assert.Len(t, f.queue(Filter{Host: "A.example."}), 4)
	assert.Len(t, f.queue(Filter{Workspace: shop.Workspace}), 3)
	assert.Len(t, f.queue(Filter{Workspace: shop.Workspace, Host: "a.example"}), 2)
	requireFault(t, errorOf(f.Groups(ctx, admin, paging.Request{First: 1, After: "x"})), fault.BadRequest, "after")
	requireFault(t, errorOf(f.Groups(ctx, admin, paging.Request{First: 101})), fault.BadRequest, "first")
	requireFault(t, errorOf(f.DismissGroup(ctx, admin, shop.Workspace, "")), fault.Invalid, "host")

	closed, err := f.DismissGroup(ctx, admin, shop.Workspace, "a.example")
	require.NoError(t, err)
	assert.Equal(t, 2, closed)
	assert.Len(t, f.queue(Filter{}), 2)
	assert.Equal(t, []audit.Action{"review.group_dismissed"}, f.audited())
}

func TestOnlyAdminsReview(t *testing.T) {
	t.Parallel()
	d, ctx, owner := &Service{}, t.Context(), auth.Caller{ID: "owner", Workspace: "w", Scopes: auth.AllScopes()}
	for _, err := range []error{
		errorOf(d.Groups(ctx, owner, all)), errorOf(d.Queue(ctx, owner, Filter{}, all)), errorOf(d.Reports(ctx, owner, " a", all)),
		d.Dismiss(ctx, owner, " a"), errorOf(d.DismissGroup(ctx, owner, "w", "a.example")), errorOf(d.Classifier(ctx, owner)),
		errorOf(d.TakeDown(ctx, owner, Subject{Link: " a"}, "why")), d.Restore(ctx, owner, Subject{Link: " a"}), errorOf(d.Takedowns(ctx, owner, all)),
	} {
		assert.Equal(t, fault.Forbidden, fault.CodeOf(err))
	}
}

func TestALinkWithNoWebAddressCanBeReportedAsItWasTyped(t *testing.T) {
	f, ctx := install(t), t.Context()
	owner := f.owner("shop")
	l := f.create(owner, "tel:+15550100")[0]
	_, err := f.links.Update(ctx, owner, l.ID, link.Edit{Alias: link.Set("call")})
	require.NoError(t, err)
	require.NoError(t, f.Report(ctx, stranger, ReportInput{Link: "CALL。", Category: Phishing}))

	queue := f.queue(Filter{Workspace: l.Workspace, Host: "tel"})
	require.Len(t, queue, 1)
	assert.Equal(t, l.URL, queue[0].URL)
	require.NoError(t, f.Dismiss(ctx, admin, l.ID))
}
