package cli

import (
	"context"
	"fmt"
	"net"
	"os"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/auth/sso"
	"hopline/internal/ops/doctor"
	"hopline/internal/visitor"
	"hopline/internal/web/signon"
)

// runDoctor examines an installation. It never sees an invalid setting, which stops every command before it runs.
func runDoctor(ctx context.Context, opts app.Options, _ []string) error {
	cfg := opts.Config
	var report doctor.Report
	examineSettings(&report, cfg)
	examineGeo(&report, opts)
	examineSignOn(ctx, &report, cfg)
	report.Disk(cfg.DataDir, cfg.SpoolSize, cfg.DiskReserve)

	urls, err := app.FindStores(cfg)
	if err != nil {
		report.Fail("Stores", err.Error(), "Run this as the user that runs Hopline.")
	}
	const absent, start = "none is set, or running in ", "Start hopline, or set the HOPLINE_DATA_DIR or %s that it uses."
	if urls.MongoURL == "" {
		report.Fail("MongoDB", absent+cfg.DataDir, fmt.Sprintf(start, "HOPLINE_MONGO_URL"))
	} else {
		report.Mongo(ctx, urls.MongoURL, app.Schemas(), cfg.DiskReserve, opts.Now)
	}
	if urls.RedisURL == "" {
		report.Fail("Redis", absent+cfg.DataDir, fmt.Sprintf(start, "HOPLINE_REDIS_URL"))
	} else {
		report.Redis(ctx, urls.RedisURL)
	}
	return report.Print(opts.Out)
}

// examineSettings looks for settings that are valid, but seldom meant together.
func examineSettings(report *doctor.Report, cfg *config.Config) {
	before := len(*report)
	warn := func(risky bool, found, fix string) {
		if risky {
			report.Warn("Settings", found, fix)
		}
	}
	for _, misspelt := range cfg.Warnings {
		warn(true, misspelt, "Correct the name, or unset it.")
	}
	base := cfg.PublicURL(cfg.Addr)
	warn(cfg.BaseURL == nil && !onLoopback(cfg.Addr), "the server takes outside requests, but short URLs begin with "+base.String(),
		"Set HOPLINE_BASE_URL to the address that visitors use.")
	warn(base.Scheme == "http" && !onLoopback(net.JoinHostPort(base.Hostname(), "80")), "passwords and keys travel to "+base.String()+" unencrypted",
		"Set HOPLINE_HTTPS_ADDR, or put an HTTPS proxy in front, and make HOPLINE_BASE_URL https.")
	warn(base.Scheme == "https" && cfg.HTTPSAddr == "" && len(cfg.TrustedProxies) == 0, "a proxy ends HTTPS but is not trusted, so all visitors count as one",
		"Put its address in HOPLINE_TRUSTED_PROXIES.")
	warn(!onLoopback(cfg.OpsAddr), "metrics and profiles are served on "+cfg.OpsAddr+" with no key",
		"Keep that port behind a firewall, or set HOPLINE_OPS_ADDR to a loopback address.")
	warn(cfg.AllowPrivateEgress && cfg.OpenSignUp, "anyone can sign up, and then aim a webhook at the private network",
		"Turn off HOPLINE_ALLOW_PRIVATE_EGRESS or HOPLINE_OPEN_SIGNUP.")
	warn(cfg.OIDC.Issuer != "" && cfg.OpenSignUp && cfg.Passwords, "single sign-on is set up, but anyone can still sign up with a password",
		"Turn off HOPLINE_OPEN_SIGNUP.")
	if len(*report) == before {
		report.Pass("Settings", "short URLs begin with "+base.String())
	}
}

func onLoopback(addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

func examineSignOn(ctx context.Context, report *doctor.Report, cfg *config.Config) {
	if cfg.OIDC.Issuer == "" {
		return
	}
	if err := sso.Check(ctx, cfg.OIDC.Issuer); err != nil {
		report.Fail("Sign-on", fmt.Sprintf("%.300q", err.Error()), "Make HOPLINE_OIDC_ISSUER the provider's issuer exactly, and check that this machine can reach it.")
		return
	}
	report.Pass("Sign-on", "the provider answers, and needs the redirect URI "+cfg.PublicURL(cfg.Addr).String()+signon.CallbackPath)
}

func examineGeo(report *doctor.Report, opts app.Options) {
	cfg := opts.Config
	geo, err := app.OpenGeo(opts)
	if err != nil {
		report.Fail("Places", err.Error(), "Replace the file, or unset HOPLINE_GEOIP_DB.")
		return
	}
	defer geo.Close()
	if cfg.GeoIPURL == "" {
		return
	}
	info, err := os.Stat(visitor.DownloadPath(cfg.DataDir, cfg.GeoIPURL))
	if err != nil || opts.Now().Sub(info.ModTime()) > 2*cfg.GeoIPInterval {
		report.Warn("Places", "the city database has not been downloaded, or not lately", "Look for the cause in the log, and check HOPLINE_GEOIP_URL.")
	} else {
		report.Pass("Places", "the city database was downloaded on "+info.ModTime().UTC().Format("2006-01-02"))
	}
}
