package app

import (
	"fmt"
	"os"

	"hopline/internal/bundle"
	"hopline/internal/egress"
	"hopline/internal/link"
	"hopline/internal/preview"
	"hopline/internal/purge"
	"hopline/internal/qr"
	"hopline/internal/queue"
)

// openLogo returns nil if there is none.
func openLogo(path string) (logo *qr.Logo, err error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.ReadFile(path)
	if err == nil {
		logo, err = qr.NewLogo(file)
	}
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_QR_LOGO: %w", err)
	}
	return logo, nil
}

func (c *core) newBundles(p *people, baseURL string) *bundle.Store {
	return bundle.New(bundle.Options{
		DB: c.db, Links: c.links, Analytics: c.analytics, Suspended: p.accounts.Suspended, BaseURL: baseURL, Now: c.Now,
	})
}

// newPurger returns nil if there is no CDN to tell.
func (c *core) newPurger() (*purge.Purger, error) {
	cfg := c.Config
	if cfg.Purge.URL == "" {
		return nil, nil
	}
	purger, err := purge.New(purge.Options{
		DB: c.db, Request: cfg.Purge, MaxAge: cfg.CDNMaxAge, Logger: c.Logger, Now: c.Now,
		// A redirect would carry the CDN's key to another host.
		Client: egress.New(egress.Options{AllowPrivate: cfg.AllowPrivateEgress, NoRedirects: true}),
	})
	if err != nil {
		return nil, fmt.Errorf("HOPLINE_CDN_PURGE_URL: %w", err)
	}
	return purger, nil
}

// campaignJobs are those that follow from edits to links. Each edit is also handed to notify.
func (c *core) campaignJobs(notify link.Consumer) []queue.Job {
	pages := egress.New(egress.Options{AllowPrivate: c.Config.AllowPrivateEgress})
	jobs := []queue.Job{c.links.TagJob(), preview.New(c.links, pages, c.Logger).Job()}
	if c.purger == nil {
		return append(jobs, c.links.RelayJob(notify))
	}
	return append(jobs, c.links.RelayJob(notify, c.purger.Consume), c.purger.Job())
}
