package config

import (
	"cmp"
	"strconv"
	"strings"

	"hopline/internal/auth/user"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/mail"
)

const prefix = "HOPLINE_"

type setting struct {
	// name is the variable, without its prefix.
	name string
	// defaultValue is the default, as a user would write it. workerDefault replaces it in a worker.
	defaultValue, workerDefault string
	// ifUnset says what happens when there is no value and no default.
	ifUnset string
	// A secret is never printed, and can be read from a file.
	secret bool
	// A toggle's flag needs no value.
	toggle bool
	// serverOnly settings are left out of the worker's help. It accepts them, so that both
	// programs can share one environment.
	serverOnly bool
	help       string
	// choices lists the values that are allowed, if the setting has a closed set.
	choices []string
	// read checks a value and stores it.
	read func(string) error
}

type section struct {
	title    string
	settings []setting
}

// table lists every setting, each bound to its field of c.
func table(c *Config) []section {
	return []section{
		{"Serving", []setting{
			{
				name: "ADDR", defaultValue: "127.0.0.1:8080", serverOnly: true, read: into(&c.Addr, address),
				help: "The public listener. `:8080` listens on every interface, and port 0 takes a free port.",
			},
			{
				name: "OPS_ADDR", defaultValue: "127.0.0.1:9464", workerDefault: "127.0.0.1:9465", read: into(&c.OpsAddr, address),
				help: "The listener for health checks, metrics and profiles. It asks for no key, so keep it private.",
			},
			{
				name: "BASE_URL", ifUnset: "from `HOPLINE_ADDR`", read: into(&c.BaseURL, baseURL),
				help: "What short URLs begin with. It may have a path, under which everything is then served. Changing it alters no stored link, but a short URL that was given out works only while its host leads here and its path is the same. A worker needs it too, for the short URLs in webhooks.",
			},
			{
				name: "TRUSTED_PROXIES", defaultValue: "loopback", serverOnly: true, read: into(&c.TrustedProxies, proxies),
				help: "Comma-separated CIDRs, addresses and the names `loopback`, `private` and `cloudflare`, or `none`. The client is the rightmost `X-Forwarded-For` entry outside them.",
			},
			{
				name: "CORS_ORIGINS", ifUnset: "none", serverOnly: true, read: into(&c.CORSOrigins, origins),
				help: "Comma-separated origins whose pages may call the APIs, such as `https://app.example.com` or `https://*.example.com`. `*` admits all. While it is unset, any page may call [Shlink's API](adapters.md#shlink).",
			},
			{
				name: "HSTS", defaultValue: "0", serverOnly: true, read: into(&c.HSTS, duration),
				help: "How long browsers should insist on HTTPS for this host, such as `365d`. 0 sends no `Strict-Transport-Security` header.",
			},
		}},
		{"Domains and HTTPS", domainSettings(c)},
		{"Accounts", []setting{
			{
				name: "ADMIN_EMAIL", defaultValue: "admin@localhost", serverOnly: true, read: into(&c.AdminEmail, user.NormalizeEmail),
				help: "The address of the admin whom the first start creates. Later, the admin changes it on the page of their account.",
			},
			{
				name: "ADMIN_API_KEY", ifUnset: "generated once", secret: true, serverOnly: true, read: into(&c.AdminAPIKey, apiKey),
				help: "The installation admin's key, 32 characters or more. While it is set, a generated key does not work.",
			},
			{
				name: "OPEN_SIGNUP", defaultValue: "false", toggle: true, serverOnly: true, read: into(&c.OpenSignUp, boolean),
				help: "Whether anyone may sign up. Otherwise it takes an invitation.",
			},
			{
				name: "OPEN_WORKSPACES", defaultValue: "false", toggle: true, serverOnly: true, read: into(&c.OpenWorkspaces, boolean),
				help: "Whether any user may create workspaces while sign-up is closed. Otherwise only installation admins may.",
			},
			{
				name: "ANONYMOUS_LINKS", defaultValue: "false", toggle: true, serverOnly: true, read: into(&c.AnonymousLinks, boolean),
				help: "Whether someone with no account may shorten a link, after solving an ALTCHA challenge.",
			},
			{
				name: "SMTP_URL", ifUnset: "none", secret: true, serverOnly: true, read: into(&c.SMTPURL, checked(mail.CheckURL)),
				help: "The mail server for invitations, changes of address and password resets, such as `smtp://user:password@mail.example.com:587`. Without one, use `hopline reset-password`.",
			},
			{
				name: "MAIL_FROM", ifUnset: "none", serverOnly: true, read: into(&c.MailFrom, checked(mail.CheckSender)),
				help: "The sender of that mail, such as `Hopline <links@example.com>`. `HOPLINE_SMTP_URL` needs it.",
			},
		}},
		{"Single sign-on", signOnSettings(c)},
		{"Limits", []setting{
			{
				name: "QUOTA_ANONYMOUS", defaultValue: "10", serverOnly: true, read: into(&c.QuotaAnonymous, count),
				help: "Links an hour from one address with no account. 0 is no limit.",
			},
			{
				name: "QUOTA_REGISTERED", defaultValue: "100", serverOnly: true, read: into(&c.QuotaRegistered, count),
				help: "Links an hour for an account on the registered plan, which new accounts have. 0 is no limit.",
			},
			{
				name: "QUOTA_PREMIUM", defaultValue: "1000", serverOnly: true, read: into(&c.QuotaPremium, count),
				help: "Links an hour for an account on the premium plan. 0 is no limit.",
			},
			{
				name: "REQUEST_RATE", defaultValue: "1200", serverOnly: true, read: into(&c.RequestRate, count),
				help: "API requests a minute for each key or user, and for each address that sends neither. 0 is no limit. Redirects do not count.",
			},
			{
				name: "NOT_FOUND_RATE", defaultValue: "600", serverOnly: true, read: into(&c.NotFoundRate, count),
				help: "404s a minute from one address, on each server, past which it is taken to be guessing codes. 0 is no limit.",
			},
			{
				name: "REPORT_RATE", defaultValue: "10", serverOnly: true, read: into(&c.ReportRate, count),
				help: "Abuse reports an hour from one address. 0 is no limit.",
			},
			{
				name: "API_MEMORY", defaultValue: "128MB", serverOnly: true, read: into(&c.APIMemory, atLeast(size, 128<<20, "128MB")),
				help: "The memory that a server's API requests may hold together. One caller gets three quarters of it at most.",
			},
			{
				name: "MAX_CONNECTIONS", defaultValue: "5000", serverOnly: true, read: into(&c.MaxConnections, atLeast(count, 2500, "2500")),
				help: "The connections that a server keeps open. Past it, those that have waited longest for their client are closed.",
			},
		}},
		{"Storage", []setting{
			{
				name: "DATA_DIR", ifUnset: "the user's data folder", read: into(&c.DataDir, folder),
				help: "Holds the click spool and the local databases.",
			},
			{
				name: "MONGO_URL", ifUnset: "a local one", secret: true, read: into(&c.MongoURL, mongoURL),
				help: "MongoDB, as a replica set or sharded cluster. The database is the one in the URL, else `hopline`.",
			},
			{
				name: "REDIS_URL", ifUnset: "a local one", secret: true, read: into(&c.RedisURL, redisURL),
				help: "Redis, which holds nothing that cannot be rebuilt. With a `master_name` option it names sentinels.",
			},
			{
				name: "DISK_RESERVE", ifUnset: "a fifth of the disk, at most 2GB", read: into(&c.DiskReserve, size),
				help: "The free space that is kept for clicks, sign-in and deleting. Below it uploads, imports and bulk writes are refused, and below half of it single creates and edits.",
			},
			{
				name: "CACHE_SIZE", defaultValue: "48MB", serverOnly: true, read: into(&c.CacheSize, size),
				help: "The memory in which each server keeps links. The default holds about 120,000.",
			},
		}},
		{"Scaling", scaleSettings(c)},
		{"Links", []setting{
			{
				name: "CODE_STYLE", defaultValue: "RANDOM", choices: []string{"RANDOM", "COMPACT", "READABLE", "SECRET"}, read: into(&c.CodeStyle, verbatim),
				help: "The style of a generated code when the caller names none, and for an imported row without one: `RANDOM`, `COMPACT`, `READABLE` or `SECRET`.",
			},
			{
				name: "KEY_POOL_SIZE", defaultValue: strconv.Itoa(shortcode.DefaultPoolSize), read: into(&c.KeyPoolSize, count),
				help: "How many `RANDOM` codes are kept ready in Redis, or fewer in a small one. The pool is refilled when a tenth is left. 0 turns it off.",
			},
			{
				name: "LINK_LIFETIME", defaultValue: "0", read: into(&c.LinkLifetime, duration),
				help: "How long a new link lives when the caller gives no `expiresAt`. 0 is for ever.",
			},
			{
				name: "TRASH_RETENTION", defaultValue: "30d", read: into(&c.TrashRetention, interval),
				help: "How long a deleted link, workspace or user can be recovered before it is erased. A change applies to what is deleted afterwards.",
			},
			{
				name: "EXPIRY_GRACE", defaultValue: "0", read: into(&c.ExpiryGrace, duration),
				help: "How long an expired link that nobody edits is kept before it goes to the trash. 0 keeps it for ever.",
			},
			{
				name: "EXPIRY_SWEEP_INTERVAL", defaultValue: "5s", read: into(&c.ExpirySweepInterval, interval),
				help: "How often expired links are swept. A link stops redirecting on time whatever this is.",
			},
			{
				name: "HTTPS_ONLY", defaultValue: "false", toggle: true, read: into(&c.HTTPSOnly, boolean),
				help: "Whether a new or changed destination must be `https`. Existing links keep working.",
			},
			{
				name: "EXTRA_SCHEMES", ifUnset: "none", read: into(&c.Schemes, schemes),
				help: "Comma-separated [schemes](redirects.md#other-schemes) that a new destination may have beside `http`, `https`, `mailto`, `tel` and `sms`, such as `spotify,ftp`.",
			},
			{
				name: "QR_LOGO", ifUnset: "none", serverOnly: true, read: into(&c.QRLogo, file),
				help: "The path of a PNG or JPEG file, which a QR code has in its middle when it is asked for with `logo=true`.",
			},
		}},
		{"CDN", cdnSettings(c)},
		{"Reputation", reputationSettings(c)},
		{"Moderation", moderationSettings(c)},
		{"Clicks", []setting{
			{
				name: "GEOIP_DB", ifUnset: "embedded country data", read: into(&c.GeoIPDB, file),
				help: "The path of an `.mmdb` file. A city database adds cities to the statistics. A new file that is renamed over it is in use within 10 seconds.",
			},
			{
				name: "GEOIP_URL", ifUnset: "none", secret: true, read: into(&c.GeoIPURL, downloadURL),
				help: "Where each process downloads such a file from instead, as `.mmdb`, `.mmdb.gz` or `.tar.gz`. `{year}` and `{month}` stand for today's.",
			},
			{
				name: "GEOIP_INTERVAL", defaultValue: "7d", read: into(&c.GeoIPInterval, interval),
				help: "How often it is downloaded.",
			},
			{
				name: "SPOOL_SIZE", defaultValue: "1GB", serverOnly: true, read: into(&c.SpoolSize, size),
				help: "The most disk that a server's clicks may take while they wait to be stored. Past it they go from memory straight to MongoDB.",
			},
			{
				name: "CLICK_RETENTION", defaultValue: "400d", read: into(&c.ClickRetention, duration),
				help: "How long single clicks are kept. 0 is for ever.",
			},
		}},
		{"Backups", backupSettings(c)},
		{"Process", []setting{
			{
				name: "EMBEDDED_WORKER", defaultValue: "true", toggle: true, serverOnly: true, read: into(&c.EmbeddedWorker, boolean),
				help: "Whether the server also runs the background jobs. `false` when `hopline-worker` runs apart.",
			},
			{
				name: "LOG_LEVEL", defaultValue: "info", choices: []string{"debug", "info", "warn", "error"}, read: into(&c.LogLevel, level),
				help: "The least that is logged: `debug`, `info`, `warn` or `error`.",
			},
			{
				name: "LOG_FORMAT", defaultValue: "text", choices: []string{"text", "json"}, read: into(&c.LogFormat, verbatim),
				help: "How the log is written to standard error: `text`, or `json` for one object a line.",
			},
			{
				name: "TRACE_REDIRECTS", defaultValue: "1000", serverOnly: true, read: into(&c.TraceRedirects, count),
				help: "One redirect in so many is traced, while `OTEL_EXPORTER_OTLP_ENDPOINT` names a collector. 0 traces none.",
			},
		}},
	}
}

func allSettings(c *Config) (settings []setting) {
	for _, section := range table(c) {
		settings = append(settings, section.settings...)
	}
	return settings
}

func into[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*field, err = parse(text)
		return err
	}
}

func (s setting) variable() string { return prefix + s.name }

func (s setting) flag() string { return strings.ToLower(strings.ReplaceAll(s.name, "_", "-")) }

func (s setting) defaultFor(program Program) string {
	if program == Worker {
		return cmp.Or(s.workerDefault, s.defaultValue)
	}
	return s.defaultValue
}
