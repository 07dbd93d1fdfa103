package visitor

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"hopline/internal/platform/egress"
)

const (
	// lookEvery is how often the file is looked at, and retryAfter how long a failed download
	// waits, since providers allow few a day.
	lookEvery  = 10 * time.Second
	retryAfter = time.Hour
)

// GeoUpdater keeps a [Geo] in step with a file, and that file with a URL if there is one.
// Whatever fails, the database in use stays in use.
type GeoUpdater struct {
	Geo  *Geo
	Path string
	// URL is empty if something else replaces the file. Otherwise Path is [DownloadPath]'s, and
	// is downloaded whenever it is older than Every.
	URL    string
	Every  time.Duration
	Client *egress.Client
	Now    func() time.Time
	Logger *slog.Logger

	seen   fs.FileInfo
	failed time.Time
}

// DownloadPath names the file after its URL, so that changing the URL causes a new download at once.
func DownloadPath(dataDir, url string) string {
	sum := sha256.Sum256([]byte(url))
	return filepath.Join(dataDir, "geoip", fmt.Sprintf("%x.mmdb", sum[:8]))
}

// Run updates until ctx ends.
func (u *GeoUpdater) Run(ctx context.Context) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		if err := u.update(ctx); err != nil && ctx.Err() == nil {
			u.Logger.Error("the geolocation database was not updated, so the one in use stays", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (u *GeoUpdater) update(ctx context.Context) error {
	// Another process that shares the folder may have done the download.
	unusable := u.reload()
	if u.URL == "" || u.Now().Sub(u.failed) < min(retryAfter, u.Every) {
		return unusable
	}
	if unusable == nil && u.seen != nil && u.Now().Sub(u.seen.ModTime()) < u.Every {
		return nil
	}
	if err := u.download(ctx); err != nil {
		u.failed, u.seen = u.Now(), nil
		return fmt.Errorf("download it: %w", err)
	}
	return u.reload()
}

// reload tries each version of the file once.
func (u *GeoUpdater) reload() error {
	info, err := os.Stat(u.Path)
	if errors.Is(err, fs.ErrNotExist) {
		u.seen = nil
		return nil
	}
	if err != nil {
		return fmt.Errorf("look at it: %w", err)
	}
	if u.seen != nil && os.SameFile(info, u.seen) && info.ModTime().Equal(u.seen.ModTime()) {
		return nil
	}
	u.seen = info
	next, err := OpenGeo(u.Path)
	if err != nil {
		return err
	}
	if !next.hasCountries() {
		return errors.Join(errNoPlaces, next.Close())
	}
	u.Logger.Info("the geolocation database is loaded", "built", next.reader.Metadata.BuildTime().UTC().Format(time.DateOnly))
	u.Geo.mu.Lock()
	u.Geo.reader, next.reader = next.reader, u.Geo.reader
	u.Geo.mu.Unlock()
	return next.Close()
}

var errNoPlaces = errors.New("it gives no address a country: use a city or country database")

func (g *Geo) hasCountries() bool {
	for network := range g.reader.Networks() {
		if field(network, countryPaths) != "" {
			return true
		}
	}
	return false
}
