// Package reputation tells whether a host is on a block list.
//
// The lists are files of hosts, held in memory. A lookup never waits, even during a reload, and a
// file that can no longer be read keeps blocking what it last listed.
package reputation

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"iter"
	"log/slog"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Listing is the reason that a host is blocked.
type Listing struct {
	// Host is the list's entry: the host itself or a domain above it.
	Host string
	// Source is the base name of the first file that has the entry.
	Source string
}

// Lists is a set of block lists. It is safe for concurrent use.
type Lists struct {
	logger  *slog.Logger
	current atomic.Pointer[snapshot]

	reloading sync.Mutex
	files     []*listFile
}

// snapshot is the entries of all files at one moment. It is never changed.
type snapshot struct {
	sources map[string]string // by host
	version string
}

// NewLists loads the files at paths. With none, nothing is listed.
func NewLists(paths []string, logger *slog.Logger) (*Lists, error) {
	l := &Lists{logger: logger}
	for _, path := range paths {
		if path = strings.TrimSpace(path); path == "" {
			continue
		}
		file, err := newListFile(path)
		if err != nil {
			return nil, err
		}
		l.files = append(l.files, file)
	}
	l.current.Store(merge(nil))
	if _, err := l.Reload(); err != nil {
		return nil, err
	}
	return l, nil
}

// Reload reads the files that have been written since it last did, and reports whether the entries
// changed. A file that cannot be read keeps its entries and does not hold up the others, so changed
// can be true beside an error.
func (l *Lists) Reload() (changed bool, err error) {
	l.reloading.Lock()
	defer l.reloading.Unlock()

	stale := false
	for _, file := range l.files {
		edited, fileErr := file.refresh(l.logger)
		stale = stale || edited
		err = errors.Join(err, fileErr)
	}
	if !stale {
		return false, err
	}
	next := merge(l.files)
	return l.current.Swap(next).version != next.version, err
}

// Match finds the closest entry that covers host, which must be in the canonical form that the
// destination package gives. An entry covers its subdomains.
func (l *Lists) Match(host string) (Listing, bool) {
	sources := l.current.Load().sources
	for name, more := unmap(host), true; more; _, name, more = strings.Cut(name, ".") {
		if source, ok := sources[name]; ok {
			return Listing{Host: name, Source: source}, true
		}
	}
	return Listing{}, false
}

// Version is a digest of the entries. It does not depend on their order, spelling or files,
// so it is equal on every process that blocks the same hosts.
func (l *Lists) Version() string { return l.current.Load().version }

// Hosts yields each entry once, in no particular order, as they were when it was called.
func (l *Lists) Hosts() iter.Seq[string] { return maps.Keys(l.current.Load().sources) }

func merge(files []*listFile) *snapshot {
	sources := map[string]string{}
	for _, file := range slices.Backward(files) {
		source := filepath.Base(file.path)
		for _, host := range file.hosts {
			sources[host] = source
		}
	}
	digest := sha256.New()
	for _, host := range slices.Sorted(maps.Keys(sources)) {
		digest.Write([]byte(host + "\n"))
	}
	return &snapshot{sources: sources, version: hex.EncodeToString(digest.Sum(nil)[:16])}
}

// unmap turns an IPv4 address written as IPv6 back, since both reach the same machine.
func unmap(host string) string {
	if strings.HasPrefix(host, "::ffff:") {
		if addr, err := netip.ParseAddr(host); err == nil {
			return addr.Unmap().String()
		}
	}
	return host
}
