package app

import (
	"context"
	"time"

	"hopline/internal/platform/egress"
	"hopline/internal/platform/fault"
	"hopline/internal/visitor"
)

// OpenGeo opens the geolocation database. A process calls it first, so that a bad file stops the
// start before MongoDB or Redis is started or waited for.
func OpenGeo(opts Options) (*visitor.Geo, error) {
	cfg := opts.Config
	if cfg.GeoIPURL != "" {
		// Until a download has succeeded, the embedded country data is used.
		if geo, err := visitor.OpenGeo(visitor.DownloadPath(cfg.DataDir, cfg.GeoIPURL)); err == nil {
			return geo, nil
		}
	}
	geo, err := visitor.OpenGeo(cfg.GeoIPDB)
	return geo, fault.Wrap(err, "HOPLINE_GEOIP_DB")
}

// updateGeo keeps the geolocation file current. It is not a queued job, because every process needs its own copy.
func (c *core) updateGeo(ctx context.Context) {
	cfg := c.Config
	updater := visitor.GeoUpdater{
		Geo: c.geo, Path: cfg.GeoIPDB, URL: cfg.GeoIPURL, Every: cfg.GeoIPInterval, Now: c.Now, Logger: c.Logger,
		Client: egress.New(egress.Options{Timeout: 30 * time.Minute, MaxBytes: visitor.MaxGeoBytes, AllowPrivate: cfg.AllowPrivateEgress}),
	}
	if cfg.GeoIPURL != "" {
		updater.Path = visitor.DownloadPath(cfg.DataDir, cfg.GeoIPURL)
	}
	if updater.Path != "" {
		updater.Run(ctx)
	}
}
