// Package config reads the settings of a Hopline process.
//
// Each setting is one row of a table, from which its variable, flag, help text and documentation
// all come. A bad value is refused with a message that names the setting and never shows a secret.
package config

//go:generate go run ./document ../../../docs/configuration.md

import (
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"time"

	"hopline/internal/auth/sso"
	"hopline/internal/auth/workspace"
	"hopline/internal/integration/cdn"
)

// Program is one of Hopline's binaries, by its name.
type Program string

// The programs.
const (
	Server Program = "hopline"
	Worker Program = "hopline-worker"
)

// Config holds a checked value for every setting. The table in settings.go says what each means.
type Config struct {
	Addr    string
	OpsAddr string
	// BaseURL is nil unless it was set. See [Config.PublicURL].
	BaseURL        *url.URL
	TrustedProxies []netip.Prefix
	CORSOrigins    []string
	// HSTS is the header's max-age. Zero sends none.
	HSTS time.Duration

	// HTTPSAddr is empty unless Hopline ends TLS itself. BaseURL is then an https URL.
	HTTPSAddr string
	ACME      ACME
	// DNSResolver is a host and a port, or empty for the system's resolver.
	DNSResolver string

	AdminEmail     string
	AdminAPIKey    string
	OpenSignUp     bool
	OpenWorkspaces bool
	AnonymousLinks bool
	// SMTPURL is empty when no mail is sent. Otherwise MailFrom is set too.
	SMTPURL  string
	MailFrom string

	OIDC      sso.Settings
	Admission workspace.Admission
	Passwords bool

	// The quotas are links an hour, and RequestRate is requests a minute. Zero is no limit.
	QuotaAnonymous  int
	QuotaRegistered int
	QuotaPremium    int
	RequestRate     int
	// NotFoundRate is 404s a minute and ReportRate is reports an hour, for one client. Zero is no limit.
	NotFoundRate int
	ReportRate   int
	// APIMemory is in bytes.
	APIMemory      int64
	MaxConnections int

	DataDir string
	// MongoURL and RedisURL are empty for a store that Hopline runs itself.
	MongoURL  string
	RedisURL  string
	CacheSize int64
	// DiskReserve is zero for a default that depends on the disk.
	DiskReserve int64

	DrainDelay  time.Duration
	WarmLinks   int
	NearbyReads bool

	CodeStyle           string
	KeyPoolSize         int
	LinkLifetime        time.Duration
	TrashRetention      time.Duration
	ExpiryGrace         time.Duration
	ExpirySweepInterval time.Duration
	HTTPSOnly           bool
	// Schemes are those that a destination may have beside the usual ones.
	Schemes []string
	// QRLogo is the path of an image, or empty.
	QRLogo string

	// CDNMaxAge is zero while no CDN may keep a redirect, and Purge has no URL while none is told of changes.
	CDNMaxAge time.Duration
	Purge     cdn.Request

	// Blocklists holds paths and URLs. A URL may have a key in it.
	Blocklists       []string
	RecheckInterval  time.Duration
	SafeBrowsing     Provider
	WebRisk          Provider
	ProviderInterval time.Duration

	AbuseContact string
	CautionPage  bool
	// DeadLinkInterval is zero while destinations are not checked.
	DeadLinkInterval   time.Duration
	AllowPrivateEgress bool

	GeoIPDB        string
	GeoIPURL       string
	GeoIPInterval  time.Duration
	SpoolSize      int64
	ClickRetention time.Duration

	// BackupDir is empty while no backups are scheduled.
	BackupDir      string
	BackupInterval time.Duration
	BackupKeep     int

	EmbeddedWorker bool
	LogLevel       slog.Level
	LogFormat      string

	// One redirect in TraceRedirects is traced, while tracing is on.
	TraceRedirects int

	// Warnings are about variables that look like misspelt settings.
	Warnings []string
}

// ACME says where certificates come from.
type ACME struct {
	Directory, Email string
	// Roots is the path of a PEM file, or empty for the system's roots.
	Roots string
}

// Provider is a remote service that judges URLs. It is asked only if it has a Key.
type Provider struct {
	Key string
	// URL is empty for the provider's own endpoint.
	URL string
	// Budget is requests a day.
	Budget int
}

// PublicURL returns the base of every short URL, with no trailing slash. Unless one was set, it
// follows the address that the public listener was given, which is known only once it is bound.
func (c *Config) PublicURL(bound string) *url.URL {
	if c.BaseURL != nil {
		return c.BaseURL
	}
	host, _, _ := net.SplitHostPort(c.Addr)
	_, port, _ := net.SplitHostPort(bound)
	return &url.URL{Scheme: "http", Host: Reachable(net.JoinHostPort(host, port))}
}

// Reachable turns a listening address into one that a client on the same machine can call.
func Reachable(addr string) string {
	host, port, _ := net.SplitHostPort(addr)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return net.JoinHostPort(host, port)
}
