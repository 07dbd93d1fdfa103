package domain

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link/destination"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

const (
	// watchEvery is how long a server takes to notice a change.
	watchEvery = 250 * time.Millisecond
	// loadTimeout is long enough to read every domain at the start.
	loadTimeout = 30 * time.Second
)

// Site is what a host serves. It is shared, and must not be changed.
type Site struct {
	// Settings leaves out a redirect that has been blocked, or has begun to loop, since it was set.
	Settings

	// Host is the host in the keys of the site's links. It is empty for the default domain.
	Host string
	// Workspace owns a custom domain. A link of another workspace on the host belongs to a former
	// owner, and answers 410.
	Workspace auth.WorkspaceID
	// Removed says that everything on the host is gone.
	Removed bool
}

// bareDefault is the default domain while it has no settings.
var bareDefault = &Site{}

// sites is replaced whole and never changed, so the redirect path takes no lock.
type sites struct {
	custom   map[string]*Site
	fallback *Site
}

// table is this server's copy of the hosts.
type table struct {
	current atomic.Pointer[sites]

	// replacing guards the rest. It is never held during a query.
	replacing sync.Mutex
	// byHost has the domain that decides what each host serves, with "" for the default one.
	byHost  map[string]*Domain
	version int64
	// lists is the version of the blocklists that the redirects have passed.
	lists string
}

// Site returns what a request's Host header leads to: a custom domain, or else the default one.
// It reads memory only. It returns nil while it cannot tell, because this server has never reached
// MongoDB: the answer is then 503, as the default domain's link could be the wrong one.
func (s *Store) Site(hostHeader string) *Site {
	current := s.table.current.Load()
	if current == nil {
		if requestHost(hostHeader) == requestHost(s.base.Host) {
			return bareDefault
		}
		return nil
	}
	if len(current.custom) > 0 {
		if site := current.custom[requestHost(hostHeader)]; site != nil {
			return site
		}
	}
	return current.fallback
}

// Serves reports whether a canonical host is, or was, a verified domain. It reads memory only.
func (s *Store) Serves(host string) bool { return s.custom(host) != nil }

func (s *Store) custom(host string) *Site {
	if current := s.table.current.Load(); current != nil {
		return current.custom[host]
	}
	return nil
}

// Watch follows the domains until ctx ends. The domains' redirects are checked against the block
// lists, and lists selects the writes that change those.
func (s *Store) Watch(ctx context.Context, changes *wake.Stream, lists ...wake.Topic) {
	changed := changes.Subscribe(append(lists, wake.Topic{Collection: versionsName})...)
	for {
		if err := s.Refresh(ctx); err != nil && ctx.Err() == nil {
			s.logger.DebugContext(ctx, "domains not refreshed", "error", err)
		}
		if changed.Wait(ctx, watchEvery, wake.SlowPoll) != nil {
			return
		}
	}
}

// Refresh reads what has changed, at the cost of one query while nothing has.
// A server calls it before it reports ready.
func (s *Store) Refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	for {
		if done, err := s.catchUp(ctx); done || err != nil {
			return err
		}
	}
}

// catchUp reports false if another call replaced the table meanwhile, perhaps with an older read.
func (s *Store) catchUp(ctx context.Context) (bool, error) {
	t := &s.table
	t.replacing.Lock()
	before, since, byHost, screened := t.current.Load(), t.version, t.byHost, t.lists
	t.replacing.Unlock()

	latest, err := s.latestVersion(ctx)
	if err != nil {
		return false, err
	}
	var lists string
	if s.lists != nil {
		lists = s.lists.Version()
	}
	if before != nil && latest == since && lists == screened {
		return true, nil
	}
	// A counter that went back means a restored database.
	if byHost = maps.Clone(byHost); before == nil || latest < since {
		byHost, since = map[string]*Domain{}, 0
	}
	// The counter was read first, so a change that this read misses has a later version.
	err = mongodb.Each(ctx, s.domains, bson.M{"version": bson.M{"$gt": since}}, func(d *document) error {
		if d.State != Verified {
			d.Settings = Settings{} // They are not served, and can be large.
		}
		// A former owner's tombstone must not displace the present owner.
		if held := byHost[d.Host]; held == nil || held.ID == d.ID || d.State == Verified {
			byHost[d.Host] = &d.Domain
		}
		return nil
	}, options.Find().SetSort(mongodb.Keys("version")))
	if err != nil {
		return false, err
	}
	after := s.sitesOf(byHost)

	t.replacing.Lock()
	defer t.replacing.Unlock()
	if !t.current.CompareAndSwap(before, after) {
		return false, nil
	}
	t.version, t.byHost, t.lists = latest, byHost, lists
	return true, nil
}

func (s *Store) latestVersion(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	latest, err := mongodb.FindOne[counter](ctx, s.versions, bson.M{"_id": counterID}, nil)
	return latest.Version, err
}

func (s *Store) sitesOf(byHost map[string]*Domain) *sites {
	screened := func(url string, from redirectKind) string {
		if url == "" {
			return ""
		}
		if to, refusal := destination.Parse(url); refusal != nil || s.screen(to, from, byHost[to.Host] != nil) != nil {
			return ""
		}
		return url
	}
	built := &sites{custom: make(map[string]*Site, len(byHost)), fallback: bareDefault}
	for host, d := range byHost {
		site := &Site{Host: host, Workspace: d.Workspace, Removed: d.State != Verified}
		if !site.Removed {
			site.Settings = d.Settings
			site.RootURL, site.NotFoundURL = screened(d.RootURL, fromRoot), screened(d.NotFoundURL, fromUnknownCode)
		}
		switch {
		case d.ID == DefaultID:
			built.fallback = site
		case site.Removed && host == s.base.Host:
			// The operator has made a former custom domain the default one.
		default:
			built.custom[host] = site
		}
	}
	return built
}
