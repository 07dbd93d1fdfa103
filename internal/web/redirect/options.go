package redirect

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"hopline/internal/abuse/moderation"
	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/bundle"
	"hopline/internal/link/cache"
	"hopline/internal/link/destination"
	"hopline/internal/link/domain"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/platform/telemetry"
	"hopline/internal/visitor"
	"hopline/internal/web/qr"
)

// Options are what a [Handler] depends on. All but BasePath, Suspended, Deleted, Missed, Wait, Logo,
// SharedMaxAge, NotFoundRate and Contact are required.
type Options struct {
	// BasePath is the percent-decoded path under which the default domain is served, such as "/shorts".
	BasePath string
	// Site is [domain.Store.Site].
	Site func(hostHeader string) *domain.Site
	// ShortURL is [link.Store.ShortURL].
	ShortURL func(host, code string) string
	Links    *cache.Cache
	// Spend is [link.Store.Spend].
	Spend func(ctx context.Context, id link.ID, revision int64) (target link.Target, admitted bool, err error)
	// Suspended reports whether all of a workspace's links are blocked. It is called for every
	// visit, so it must neither wait nor allocate.
	Suspended func(auth.WorkspaceID) bool
	// Deleted reports, in the same way, whether all of a workspace's links and domains are gone.
	Deleted func(auth.WorkspaceID) bool
	// Lists judge the address that a forwarded path leads to.
	Lists destination.Blocklists
	// Record counts a click. It must not block.
	Record func(click.Visit)
	// Missed notes a visit to a code that no link has. It must not block.
	Missed   func(site *domain.Site, code string)
	ClickIDs *click.IDs
	// Client returns the visitor's address.
	Client func(*http.Request) netip.Addr
	// Agents and Locate, which is [visitor.Geo.Locate], are not called for a plain link.
	Agents *visitor.Agents
	Locate func(netip.Addr) visitor.Place
	// Passwords checks the passwords of links, and Limiter counts the wrong ones.
	Passwords *password.Hasher
	Limiter   *ratelimit.Limiter
	// Wait is how long a visitor waits for a turn at a password or a page. Zero means the default.
	Wait time.Duration
	// Bundle is [bundle.Store.Page].
	Bundle func(ctx context.Context, id string) (*bundle.Page, error)
	// Logo is what a QR code may have in its middle.
	Logo *qr.Logo
	// SharedMaxAge is how long a CDN may keep the redirect of a plain link. Zero lets none keep it.
	SharedMaxAge time.Duration
	// NotFoundRate is how many 404s a client may cause in a minute before it is throttled. Zero turns
	// throttling off.
	NotFoundRate int
	// Contact is the mail address or web page where a block can be appealed.
	Contact string
	// Report is [moderation.Service.Report].
	Report  func(context.Context, auth.Caller, moderation.ReportInput) error
	Metrics *telemetry.Metrics
	Now     func() time.Time
	Log     *slog.Logger
}
