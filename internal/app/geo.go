package app

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/platform/egress"
	"hopline/internal/visitor"
)

// OpenGeo comes first in a start, so that a bad file stops it before any database has been
// started or waited for.
func OpenGeo(opts Options) (*visitor.Geo, error) {
	cfg := opts.Config
	if cfg.GeoIPURL != "" {
		// Until there is a download, the embedded data serves.
		if geo, err := visitor.OpenGeo(visitor.DownloadPath(cfg.DataDir, cfg.GeoIPURL)); err == nil {
			return geo, nil
		}
	}
	geo, err := visitor.OpenGeo(cfg.GeoIPDB)
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_GEOIP_DB: %w", err)
	}
	return geo, nil
}

// updateGeo is not a job, which one worker would run: every process needs the file on its own machine.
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
