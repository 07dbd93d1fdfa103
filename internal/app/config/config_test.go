package config_test

import (
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"hopline/internal/app/config"
	"hopline/internal/auth/workspace"
	"hopline/internal/integration/cdn"
)

const (
	day = 24 * time.Hour
	key = "0123456789abcdef0123456789abcdef"
)

// load takes flags and variables in one list.
func load(given ...string) (*config.Config, error) {
	args, environ := []string{}, []string{"XDG_DATA_HOME=/data"}
	for _, item := range given {
		if strings.HasPrefix(item, "HOPLINE_") {
			environ = append(environ, item)
		} else {
			args = append(args, item)
		}
	}
	flags := flagsOf(config.Server)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	return config.Load(config.Server, flags, environ)
}

func flagsOf(program config.Program) *pflag.FlagSet {
	flags := pflag.NewFlagSet(string(program), pflag.ContinueOnError)
	config.AddFlags(flags, program)
	return flags
}

func mustLoad(t *testing.T, given ...string) *config.Config {
	t.Helper()
	c, err := load(given...)
	require.NoError(t, err)
	return c
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "value")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestDefaults(t *testing.T) {
	t.Parallel()
	assert.Equal(t, &config.Config{
		Addr: "127.0.0.1:8080", OpsAddr: "127.0.0.1:9464",
		Passwords: true, Admission: workspace.Admission{Role: workspace.Viewer},
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}, TrashRetention: 30 * day,
		DataDir: "/data/hopline", CacheSize: 48 << 20,
		CodeStyle: "RANDOM", KeyPoolSize: 1_000_000, ExpirySweepInterval: 5 * time.Second, RecheckInterval: time.Hour,
		SpoolSize: 1 << 30, ClickRetention: 400 * day, EmbeddedWorker: true, LogLevel: slog.LevelInfo, LogFormat: "text", TraceRedirects: 1000,
		AdminEmail: "admin@localhost", QuotaAnonymous: 10, QuotaRegistered: 100, QuotaPremium: 1000, RequestRate: 1200,
		APIMemory: 128 << 20, MaxConnections: 5000,
		WarmLinks: 10_000, GeoIPInterval: 7 * day, BackupInterval: day, BackupKeep: 7,
		ACME:         config.ACME{Directory: "https://acme-v02.api.letsencrypt.org/directory"},
		Purge:        cdn.Request{Method: "POST"},
		NotFoundRate: 600, ProviderInterval: day, ReportRate: 10, SafeBrowsing: config.Provider{Budget: 10_000}, WebRisk: config.Provider{Budget: 3000},
	}, mustLoad(t, "HOPLINE_ADDR=", "HOPLINE_MONGO_URL= "))

	worker, err := config.Load(config.Worker, flagsOf(config.Worker), []string{"HOME=/home/hopline"})
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:9465", worker.OpsAddr)
	assert.True(t, strings.HasPrefix(worker.DataDir, "/home/hopline/"), worker.DataDir)

	_, err = config.Load(config.Server, flagsOf(config.Server), nil)
	assert.ErrorContains(t, err, "HOPLINE_DATA_DIR")
}

func TestAFlagWinsOverAVariable(t *testing.T) {
	t.Parallel()
	c := mustLoad(t, "HOPLINE_ADDR=bad", "--addr", ":81", "HOPLINE_OPS_ADDR=:82", "HOPLINE_EMBEDDED_WORKER=false", "--embedded-worker")
	assert.Equal(t, ":81", c.Addr)
	assert.Equal(t, ":82", c.OpsAddr)
	assert.True(t, c.EmbeddedWorker)
}

func TestValuesReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	c := mustLoad(t,
		"HOPLINE_LINK_LIFETIME=30d", "HOPLINE_EXPIRY_GRACE=1D 12h", "HOPLINE_RECHECK_INTERVAL=0.5d", "HOPLINE_CLICK_RETENTION=0",
		"HOPLINE_SPOOL_SIZE=1.5 gb", "HOPLINE_CACHE_SIZE=64MiB", "HOPLINE_KEY_POOL_SIZE=10_000", "HOPLINE_CODE_STYLE=readable\r",
		"HOPLINE_TRUSTED_PROXIES=10.1.2.3/8, 192.0.2.1 ,::1,", "HOPLINE_BLOCKLISTS=a.txt, my lists/b.txt",
		"HOPLINE_EMBEDDED_WORKER=No", "HOPLINE_LOG_LEVEL=WARN", "HOPLINE_MONGO_URL=mongodb+srv://u:p@db.example/shorts?srvMaxHosts=3")

	assert.Equal(t, []time.Duration{30 * day, 36 * time.Hour, 12 * time.Hour, 0},
		[]time.Duration{c.LinkLifetime, c.ExpiryGrace, c.RecheckInterval, c.ClickRetention})
	assert.Equal(t, []int64{3 << 29, 64 << 20}, []int64{c.SpoolSize, c.CacheSize})
	assert.Equal(t, 10_000, c.KeyPoolSize)
	assert.Equal(t, "READABLE", c.CodeStyle)
	assert.Equal(t, []netip.Prefix{
		netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32"), netip.MustParsePrefix("::1/128"),
	}, c.TrustedProxies)
	assert.Equal(t, []string{"a.txt", "my lists/b.txt"}, c.Blocklists)
	assert.False(t, c.EmbeddedWorker)
	assert.Equal(t, slog.LevelWarn, c.LogLevel)
}

func TestOriginsAreKeptAsABrowserSendsThem(t *testing.T) {
	t.Parallel()
	c := mustLoad(t, "HOPLINE_CORS_ORIGINS=HTTPS://App.Example.com/, https://*.example.org:443,http://localhost:5173,http://bücher.example:80,*")
	assert.Equal(t, []string{
		"https://app.example.com", "https://*.example.org", "http://localhost:5173", "http://xn--bcher-kva.example", "*",
	}, c.CORSOrigins)
}

func TestListsArePathsAndURLsOnOneLineOrMany(t *testing.T) {
	t.Parallel()
	want := []string{"a.txt", "https://lists.example/recent.csv?key=k"}
	assert.Equal(t, want, mustLoad(t, "HOPLINE_BLOCKLISTS="+strings.Join(want, ", ")).Blocklists)
	assert.Equal(t, want, mustLoad(t, "HOPLINE_BLOCKLISTS_FILE="+write(t, strings.Join(want, "\r\n"))).Blocklists)
}

func TestTheAbuseContactIsAnAddressOrAPage(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"abuse@example.com": "abuse@example.com", "mailto:abuse@example.com": "abuse@example.com",
		"https://example.com/appeal?a=1": "https://example.com/appeal?a=1",
	} {
		assert.Equal(t, want, mustLoad(t, "--abuse-contact", given).AbuseContact)
	}
}

func TestAResolverGivenByItsAddressIsOnPort53(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"192.0.2.1": "192.0.2.1:53", "2001:db8::1": "[2001:db8::1]:53", "[::1]:5353": "[::1]:5353", "dns.internal:53": "dns.internal:53",
	} {
		assert.Equal(t, want, mustLoad(t, "--dns-resolver", given).DNSResolver)
	}
}

func TestAPurgeHasAHeaderOnEachLine(t *testing.T) {
	t.Parallel()
	const url = "HOPLINE_CDN_PURGE_URL=https://cdn.example/purge?u={url}"
	c := mustLoad(t, url, "HOPLINE_CDN_PURGE_HEADERS_FILE="+write(t, "Accept: a/b, c/d\r\n\r\nX-Key: k\r\n"))
	assert.Equal(t, []string{"Accept: a/b, c/d", "X-Key: k"}, c.Purge.Headers)

	_, err := load(url, "HOPLINE_CDN_PURGE_HEADERS=hunter2")
	require.ErrorContains(t, err, "header")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestAMailServerNeedsASender(t *testing.T) {
	t.Parallel()
	const server = "HOPLINE_SMTP_URL=smtp://mail.example.com:587"
	_, err := load(server)
	assert.ErrorContains(t, err, "HOPLINE_MAIL_FROM")
	assert.Equal(t, "Hopline <links@example.com>", mustLoad(t, server, "HOPLINE_MAIL_FROM=Hopline <links@example.com>").MailFrom)
}

func TestSingleSignOnNeedsItsSettingsTogether(t *testing.T) {
	t.Parallel()
	client := []string{"HOPLINE_OIDC_ISSUER=https://id.example.com/", "HOPLINE_OIDC_CLIENT_ID=id", "HOPLINE_OIDC_CLIENT_SECRET=secret"}
	for missing, given := range map[string][]string{
		"HOPLINE_OIDC_CLIENT_SECRET": client[:2],
		"HOPLINE_OIDC_ISSUER: set":   client[1:],
		"nobody could sign in":       {"HOPLINE_PASSWORDS=false"},
		"HOPLINE_OIDC_WORKSPACE":     append([]string{"HOPLINE_OIDC_GROUPS=staff"}, client...),
	} {
		_, err := load(given...)
		assert.ErrorContains(t, err, missing)
	}
	c := mustLoad(t, append(client, "HOPLINE_OIDC_DOMAINS=@Example.com, example.org", "HOPLINE_OIDC_WORKSPACE=default", "HOPLINE_OIDC_ROLE=EDITOR")...)
	assert.Equal(t, "https://id.example.com/", c.OIDC.Issuer)
	assert.Equal(t, workspace.Admission{Domains: []string{"example.com", "example.org"}, Workspace: workspace.DefaultWorkspace, Role: workspace.Editor}, c.Admission)
}

func TestABadValueNamesItsSettingAndWhatToDo(t *testing.T) {
	t.Parallel()
	for given, advice := range map[string]string{
		"HOPLINE_OIDC_ISSUER=http://id.example.com":    "use https",
		"HOPLINE_OIDC_ISSUER=https://a/.well-known/x":  "leave out /.well-known/",
		"HOPLINE_OIDC_DOMAINS=*.example.com":           "each domain in full",
		"HOPLINE_ADDR=8080":                            "a host and a port",
		"HOPLINE_OPS_ADDR=:99999":                      "a host and a port",
		"HOPLINE_BASE_URL=example.com":                 "http or https",
		"HOPLINE_BASE_URL=https://example.com/?a=1":    "leave out",
		"HOPLINE_BASE_URL=https://example.com/a/../b":  "keep the path",
		"HOPLINE_TRUSTED_PROXIES=none,private":         "cannot be combined",
		"HOPLINE_TRUSTED_PROXIES=10.0.0.0/8,lb":        `"lb" is neither`,
		"HOPLINE_EXTRA_SCHEMES=spotify,JavaScript":     "never allowed",
		"HOPLINE_CORS_ORIGINS=app.example.com":         "not an origin",
		"HOPLINE_CORS_ORIGINS=https://example.com/app": "not an origin",
		"HOPLINE_CORS_ORIGINS=https://*example.com":    "not an origin",
		"HOPLINE_ADMIN_EMAIL=admin":                    "address",
		"HOPLINE_SMTP_URL=mail.example.com":            "smtp://",
		"HOPLINE_MAIL_FROM=Hopline":                    "address",
		"HOPLINE_QUOTA_PREMIUM=-1":                     "whole number",
		"HOPLINE_LINK_LIFETIME=30":                     "with its unit",
		"HOPLINE_EXPIRY_GRACE=-1h":                     "with its unit",
		"HOPLINE_CLICK_RETENTION=999999d":              "with its unit",
		"HOPLINE_RECHECK_INTERVAL=0":                   "1s or more",
		"HOPLINE_SPOOL_SIZE=1000":                      "with its unit",
		"HOPLINE_API_MEMORY=64MB":                      "128MB or more",
		"HOPLINE_MAX_CONNECTIONS=0":                    "2500 or more",
		"HOPLINE_KEY_POOL_SIZE=many":                   "whole number",
		"HOPLINE_CODE_STYLE=short":                     "RANDOM, COMPACT",
		"HOPLINE_EMBEDDED_WORKER=maybe":                "true or false",
		"HOPLINE_LOG_LEVEL=loud":                       "debug, info",
		"HOPLINE_GEOIP_DB=https://example.com/db":      "download it",
		"HOPLINE_BLOCKLISTS=a.txt,ftp://example.com/b": "item 2",
		"HOPLINE_WEB_RISK_BUDGET=0":                    "remove its key",
		"HOPLINE_WEB_RISK_URL=relay.example":           "http or https",
		"HOPLINE_DEAD_LINK_INTERVAL=5ms":               "1s or more",
		"HOPLINE_ABUSE_CONTACT=javascript:alert(1)":    "e-mail address",
		"HOPLINE_HTTPS_ADDR=:443":                      "HOPLINE_BASE_URL: set it to an https URL",
		"HOPLINE_ACME_DIRECTORY=http://ca.example/dir": "https URL",
		"HOPLINE_DNS_RESOLVER=dns.internal":            "a host and a port",
		"HOPLINE_CDN_MAX_AGE=5ms":                      "1s or more",
		"HOPLINE_CDN_PURGE_URL=cdn.example/{path}":     "http",
		"HOPLINE_CDN_PURGE_BODY={url}":                 "HOPLINE_CDN_PURGE_URL: set it",
		"HOPLINE_HSTS=true":                            "with its unit",
		"HOPLINE_DATA_DIR=" + write(t, ""):             "is a file",
		"HOPLINE_REDIS_URL_FILE=" + write(t, "\n"):     "empty",
	} {
		_, err := load(given)
		name, _, _ := strings.Cut(given, "=")
		assert.ErrorContains(t, err, name, given)
		assert.ErrorContains(t, err, advice, given)
	}
}

func TestEveryBadValueIsReportedAtOnce(t *testing.T) {
	t.Parallel()
	_, err := load("--addr=x", "HOPLINE_LOG_LEVEL=y")
	assert.ErrorContains(t, err, `--addr (HOPLINE_ADDR) is "x"`)
	assert.ErrorContains(t, err, `HOPLINE_LOG_LEVEL is "y"`)
}

func TestAMistakeNeverPrintsASecret(t *testing.T) {
	t.Parallel()
	for _, given := range []string{
		"HOPLINE_ADMIN_API_KEY=hunter2", "--admin-api-key=hunter2", "--admin-key=hunter2",
		"HOPLINE_ADMIN_API_KEY_FILE=hunter2", "HOPLINE_ADMIN_API_KEY_FILE=" + write(t, "hunter2"),
		"HOPLINE_MONGO_URL=mongodb://u:hunter2%zz@db.example", "HOPLINE_MONGO_URL=postgres://u:hunter2@db.example",
		"HOPLINE_REDIS_URL=redis://u:hunter2@db.example:port", "HOPLINE_REDIS_URL=u:hunter2@db.example",
		"HOPLINE_SMTP_URL=smtp://u:hunter2@mail.example:port", "HOPLINE_SMTP_URL=u:hunter2@mail.example",
		"HOPLINE_BLOCKLISTS=htps://lists.example/hunter2/recent.csv", "HOPLINE_SAFE_BROWSING_KEY=key hunter2",
		"HOPLINE_CDN_PURGE_URL=htps://cdn.example/hunter2?u={url}", "HOPLINE_CDN_PURGE_HEADERS=hunter2",
	} {
		_, err := load(given)
		require.Error(t, err, given)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestASecretIsReadFromAFileHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key + "\r\n")
	require.NoError(t, err)
	for _, content := range []string{key, key + "\n", "\ufeff " + key + "\r\n\r\n", utf16} {
		assert.Equal(t, key, mustLoad(t, "HOPLINE_ADMIN_API_KEY_FILE="+write(t, content)).AdminAPIKey)
	}
	assert.Equal(t, key, mustLoad(t, "--admin-api-key-file", write(t, key), "HOPLINE_ADMIN_API_KEY=other").AdminAPIKey)

	for _, content := range []string{key + "\xe9", "\ufeff" + key + "\xe9", utf16[2:], utf16 + "\x00\xd8"} {
		_, err = load("HOPLINE_ADMIN_API_KEY_FILE=" + write(t, content))
		require.ErrorContains(t, err, "HOPLINE_ADMIN_API_KEY_FILE: that file is not UTF-8")
	}

	_, err = load("HOPLINE_ADMIN_API_KEY="+key, "HOPLINE_ADMIN_API_KEY_FILE="+write(t, key))
	assert.ErrorContains(t, err, "keep one")
}

func TestThePublicURLFollowsTheBoundPortUnlessItIsSet(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"--addr=127.0.0.1:0": "http://127.0.0.1:4000",
		"--addr=localhost:0": "http://localhost:4000",
		"--addr=[::1]:0":     "http://[::1]:4000",
		"--addr=:0":          "http://localhost:4000",
		"--addr=0.0.0.0:0":   "http://localhost:4000",
		"--addr=[::]:0":      "http://localhost:4000",

		"--base-url=HTTPS://Example.com/":          "https://example.com",
		"--base-url=https://example.com/Shorts/a/": "https://example.com/Shorts/a",
		"--base-url=http://bücher.example:81":      "http://xn--bcher-kva.example:81",
		"--base-url=http://shop.bücher:81":         "http://shop.xn--bcher-kva:81",
		"--base-url=http://[::1]:81":               "http://[::1]:81",
	} {
		assert.Equal(t, want, mustLoad(t, given).PublicURL("127.0.0.1:4000").String())
	}
}

func TestAMisspeltVariableIsWarnedOf(t *testing.T) {
	t.Parallel()
	c := mustLoad(t, "HOPLINE_MONGODB_URL=mongodb://db.example", "HOPLINE_SERVICE_HOST=10.0.0.1", "HOPLINE_PORT=tcp://10.0.0.1:80")
	assert.Equal(t, []string{"HOPLINE_MONGODB_URL is not a setting and is ignored: did you mean HOPLINE_MONGO_URL?"}, c.Warnings)
}
