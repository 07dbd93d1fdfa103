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
	// preset is the default, as a user would write it. workerPreset replaces it in a worker.
	preset, workerPreset string
	// unset says what happens when there is no value and no preset.
	unset string
	// A secret is never printed, and can be read from a file.
	secret bool
	// A toggle's flag needs no value.
	toggle bool
	// serverOnly settings are left out of the worker's help. It accepts them, so that both
	// programs can share one environment.
	serverOnly bool
	meaning    string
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
				name: "ADDR", preset: "127.0.0.1:8080", serverOnly: true, read: into(&c.Addr, address),
				meaning: "The public listener. `:8080` listens on every interface, and port 0 takes a free port.",
			},
			{
				name: "OPS_ADDR", preset: "127.0.0.1:9464", workerPreset: "127.0.0.1:9465", read: into(&c.OpsAddr, address),
				meaning: "The listener for health checks, metrics and profiles. It asks for no key, so keep it private.",
			},
			{
				name: "BASE_URL", unset: "from `HOPLINE_ADDR`", read: into(&c.BaseURL, baseURL),
				meaning: "What short URLs begin with. It may have a path, under which everything is then served. Changing it alters no stored link, but a short URL that was given out works only while its host leads here and its path is the same. A worker needs it too, for the short URLs in webhooks.",
			},
			{
				name: "TRUSTED_PROXIES", preset: "loopback", serverOnly: true, read: into(&c.TrustedProxies, proxies),
				meaning: "Comma-separated CIDRs, addresses and the names `loopback`, `private` and `cloudflare`, or `none`. The client is the rightmost `X-Forwarded-For` entry outside them.",
			},
			{
				name: "CORS_ORIGINS", unset: "none", serverOnly: true, read: into(&c.CORSOrigins, origins),
				meaning: "Comma-separated origins whose pages may call the APIs, such as `https://app.example.com` or `https://*.example.com`. `*` admits all.",
			},
			{
				name: "HSTS", preset: "0", serverOnly: true, read: into(&c.HSTS, duration),
				meaning: "How long browsers should insist on HTTPS for this host, such as `365d`. 0 sends no `Strict-Transport-Security` header.",
			},
		}},
		{"Domains and HTTPS", domainSettings(c)},
		{"Accounts", []setting{
			{
				name: "ADMIN_EMAIL", preset: "admin@localhost", serverOnly: true, read: into(&c.AdminEmail, user.NormalizeEmail),
				meaning: "The address of the admin whom the first start creates. Changing it later changes nothing.",
			},
			{
				name: "ADMIN_API_KEY", unset: "generated once", secret: true, serverOnly: true, read: into(&c.AdminAPIKey, apiKey),
				meaning: "The installation admin's key, 32 characters or more. While it is set, a generated key does not work.",
			},
			{
				name: "OPEN_SIGNUP", preset: "false", toggle: true, serverOnly: true, read: into(&c.OpenSignUp, boolean),
				meaning: "Whether anyone may sign up. Otherwise it takes an invitation.",
			},
			{
				name: "OPEN_WORKSPACES", preset: "false", toggle: true, serverOnly: true, read: into(&c.OpenWorkspaces, boolean),
				meaning: "Whether any user may create workspaces while sign-up is closed. Otherwise only installation admins may.",
			},
			{
				name: "ANONYMOUS_LINKS", preset: "false", toggle: true, serverOnly: true, read: into(&c.AnonymousLinks, boolean),
				meaning: "Whether someone with no account may shorten a link, after solving an ALTCHA challenge.",
			},
			{
				name: "SMTP_URL", unset: "none", secret: true, serverOnly: true, read: into(&c.SMTPURL, checked(mail.CheckURL)),
				meaning: "The mail server for password resets, such as `smtp://user:password@mail.example.com:587`. Without one, use `hopline reset-password`.",
			},
			{
				name: "MAIL_FROM", unset: "none", serverOnly: true, read: into(&c.MailFrom, checked(mail.CheckSender)),
				meaning: "The sender of that mail, such as `Hopline <links@example.com>`. `HOPLINE_SMTP_URL` needs it.",
			},
		}},
		{"Limits", []setting{
			{
				name: "QUOTA_ANONYMOUS", preset: "10", serverOnly: true, read: into(&c.QuotaAnonymous, count),
				meaning: "Links an hour from one address with no account. 0 is no limit.",
			},
			{
				name: "QUOTA_REGISTERED", preset: "100", serverOnly: true, read: into(&c.QuotaRegistered, count),
				meaning: "Links an hour for an account on the registered plan, which new accounts have. 0 is no limit.",
			},
			{
				name: "QUOTA_PREMIUM", preset: "1000", serverOnly: true, read: into(&c.QuotaPremium, count),
				meaning: "Links an hour for an account on the premium plan. 0 is no limit.",
			},
			{
				name: "REQUEST_RATE", preset: "1200", serverOnly: true, read: into(&c.RequestRate, count),
				meaning: "API requests a minute for each key or user, and for each address that sends neither. 0 is no limit. Redirects do not count.",
			},
			{
				name: "NOT_FOUND_RATE", preset: "600", serverOnly: true, read: into(&c.NotFoundRate, count),
				meaning: "404s a minute from one address, on each server, past which it is taken to be guessing codes. 0 is no limit.",
			},
			{
				name: "REPORT_RATE", preset: "10", serverOnly: true, read: into(&c.ReportRate, count),
				meaning: "Abuse reports an hour from one address. 0 is no limit.",
			},
			{
				name: "API_MEMORY", preset: "128MB", serverOnly: true, read: into(&c.APIMemory, atLeast(size, 128<<20, "128MB")),
				meaning: "The memory that a server's API requests may hold together. One caller gets three quarters of it at most.",
			},
			{
				name: "MAX_CONNECTIONS", preset: "5000", serverOnly: true, read: into(&c.MaxConnections, atLeast(count, 2500, "2500")),
				meaning: "The connections that a server keeps open. Past it, those that have waited longest for their client are closed.",
			},
		}},
		{"Storage", []setting{
			{
				name: "DATA_DIR", unset: "the user's data folder", read: into(&c.DataDir, folder),
				meaning: "Holds the click spool and the local databases.",
			},
			{
				name: "MONGO_URL", unset: "a local one", secret: true, read: into(&c.MongoURL, mongoURL),
				meaning: "MongoDB, as a replica set or sharded cluster. The database is the one in the URL, else `hopline`.",
			},
			{
				name: "REDIS_URL", unset: "a local one", secret: true, read: into(&c.RedisURL, redisURL),
				meaning: "Redis, which holds nothing that cannot be rebuilt. With a `master_name` option it names sentinels.",
			},
			{
				name: "DISK_RESERVE", unset: "a fifth of the disk, at most 2GB", read: into(&c.DiskReserve, size),
				meaning: "The free space that is kept for clicks, sign-in and deleting. Below it uploads, imports and bulk writes are refused, and below half of it single creates and edits.",
			},
			{
				name: "CACHE_SIZE", preset: "48MB", serverOnly: true, read: into(&c.CacheSize, size),
				meaning: "The memory in which each server keeps links. The default holds about 120,000.",
			},
		}},
		{"Scaling", scaleSettings(c)},
		{"Links", []setting{
			{
				name: "CODE_STYLE", preset: "RANDOM", choices: []string{"RANDOM", "COMPACT", "READABLE", "SECRET"}, read: into(&c.CodeStyle, verbatim),
				meaning: "The style of a generated code when the caller names none, and for an imported row without one: `RANDOM`, `COMPACT`, `READABLE` or `SECRET`.",
			},
			{
				name: "KEY_POOL_SIZE", preset: strconv.Itoa(shortcode.DefaultPoolSize), read: into(&c.KeyPoolSize, count),
				meaning: "How many `RANDOM` codes are kept ready in Redis, or fewer in a small one. The pool is refilled when a tenth is left. 0 turns it off.",
			},
			{
				name: "LINK_LIFETIME", preset: "0", read: into(&c.LinkLifetime, duration),
				meaning: "How long a new link lives when the caller gives no `expiresAt`. 0 is for ever.",
			},
			{
				name: "TRASH_RETENTION", preset: "30d", read: into(&c.TrashRetention, interval),
				meaning: "How long a deleted link can be recovered before it is erased. A change applies to links that are deleted afterwards.",
			},
			{
				name: "EXPIRY_GRACE", preset: "0", read: into(&c.ExpiryGrace, duration),
				meaning: "How long an expired link that nobody edits is kept before it goes to the trash. 0 keeps it for ever.",
			},
			{
				name: "EXPIRY_SWEEP_INTERVAL", preset: "5s", read: into(&c.ExpirySweepInterval, interval),
				meaning: "How often expired links are swept. A link stops redirecting on time whatever this is.",
			},
			{
				name: "HTTPS_ONLY", preset: "false", toggle: true, read: into(&c.HTTPSOnly, boolean),
				meaning: "Whether a new or changed destination must be `https`. Existing links keep working.",
			},
			{
				name: "QR_LOGO", unset: "none", serverOnly: true, read: into(&c.QRLogo, file),
				meaning: "The path of a PNG or JPEG file, which a QR code has in its middle when it is asked for with `logo=true`.",
			},
		}},
		{"CDN", cdnSettings(c)},
		{"Reputation", reputationSettings(c)},
		{"Moderation", moderationSettings(c)},
		{"Clicks", []setting{
			{
				name: "GEOIP_DB", unset: "embedded country data", read: into(&c.GeoIPDB, file),
				meaning: "The path of an `.mmdb` file. A city database adds cities to the statistics. A new file that is renamed over it is in use within 10 seconds.",
			},
			{
				name: "GEOIP_URL", unset: "none", secret: true, read: into(&c.GeoIPURL, downloadURL),
				meaning: "Where each process downloads such a file from instead, as `.mmdb`, `.mmdb.gz` or `.tar.gz`. `{year}` and `{month}` stand for today's.",
			},
			{
				name: "GEOIP_INTERVAL", preset: "7d", read: into(&c.GeoIPInterval, interval),
				meaning: "How often it is downloaded.",
			},
			{
				name: "SPOOL_SIZE", preset: "1GB", serverOnly: true, read: into(&c.SpoolSize, size),
				meaning: "The most disk that a server's clicks may take while they wait to be stored. Past it they go from memory straight to MongoDB.",
			},
			{
				name: "CLICK_RETENTION", preset: "400d", read: into(&c.ClickRetention, duration),
				meaning: "How long single clicks are kept. 0 is for ever.",
			},
		}},
		{"Backups", backupSettings(c)},
		{"Process", []setting{
			{
				name: "EMBEDDED_WORKER", preset: "true", toggle: true, serverOnly: true, read: into(&c.EmbeddedWorker, boolean),
				meaning: "Whether the server also runs the background jobs. `false` when `hopline-worker` runs apart.",
			},
			{
				name: "LOG_LEVEL", preset: "info", choices: []string{"debug", "info", "warn", "error"}, read: into(&c.LogLevel, level),
				meaning: "The least that is logged: `debug`, `info`, `warn` or `error`.",
			},
			{
				name: "LOG_FORMAT", preset: "text", choices: []string{"text", "json"}, read: into(&c.LogFormat, verbatim),
				meaning: "How the log is written to standard error: `text`, or `json` for one object a line.",
			},
			{
				name: "TRACE_REDIRECTS", preset: "1000", serverOnly: true, read: into(&c.TraceRedirects, count),
				meaning: "One redirect in so many is traced, while `OTEL_EXPORTER_OTLP_ENDPOINT` names a collector. 0 traces none.",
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

func (s setting) presetFor(program Program) string {
	if program == Worker {
		return cmp.Or(s.workerPreset, s.preset)
	}
	return s.preset
}
