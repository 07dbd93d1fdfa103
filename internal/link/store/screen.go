package store

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

// screen refuses an address that would loop, or that the installation does not link to.
func (s *Store) screen(field string, to destination.Destination) error {
	switch {
	case !destination.IsWeb(to.URL):
		return s.screenScheme(field, to.URL)
	case s.Home.serves(to):
		return fault.New(fault.InvalidURL, "This address belongs to this shortener, so the link could loop. Give the final destination.").On(field)
	case s.HTTPSOnly && !to.Secure():
		return fault.New(fault.InvalidURL, "This installation links to HTTPS addresses only. Begin the destination with https://.").On(field)
	}
	if blocks := s.listBlocks(to); len(blocks) > 0 {
		return fault.New(fault.URLBlocked, "%s Link to another site, or ask this installation's operator.", blocks[0].Reason).On(field)
	}
	return nil
}

func (s *Store) screenScheme(field, url string) error {
	scheme := destination.Scheme(url)
	if destination.IsContact(url) || slices.Contains(s.Schemes, scheme) {
		return nil
	}
	allowed := strings.Join(append([]string{"https://, http://, mailto:, tel:, sms"}, s.Schemes...), ":, ") + ":"
	return fault.New(fault.InvalidURL, "The destination begins with %q, which this installation does not allow. Begin it with one of %s", scheme+":", allowed).On(field)
}

// hostKeys returns the link's keys in the index of hosts.
func hostKeys(of *link.Settings) []string {
	var keys []string
	for _, to := range of.Destinations() {
		if key := HostKey(to.Host); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// HostKey turns www.example.com into "com.example.www.", so that a host and its subdomains lie in one range.
func HostKey(host string) string {
	labels := strings.Split(destination.Unmap(host), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// Relist gives d one block for each list that has a destination of it, and reports whether that
// changed anything. A link that leads only to allowed places also loses the providers' blocks.
func (s *Store) Relist(d *Document) bool {
	var listed []link.Block
	allowed := true
	for _, to := range d.Settings.Destinations() {
		allowed = allowed && s.Lists.Allows(to)
		for _, block := range s.listBlocks(to) {
			if !slices.ContainsFunc(listed, func(b link.Block) bool { return b.Key == block.Key }) {
				listed = append(listed, block)
			}
		}
	}
	before := len(d.Blocks)
	d.Blocks = slices.DeleteFunc(d.Blocks, func(b link.Block) bool {
		if b.Source == link.SourceList {
			return !slices.Contains(listed, b)
		}
		return allowed && b.Source != link.SourceAdmin
	})
	kept := len(d.Blocks)
	for _, block := range listed {
		if !slices.Contains(d.Blocks, block) {
			d.Blocks = append(d.Blocks, block)
		}
	}
	return kept != before || kept != len(d.Blocks)
}

func (s *Store) listBlocks(to destination.Destination) []link.Block {
	var blocks []link.Block
	for _, listing := range s.Lists.Check(to) {
		blocks = append(blocks, link.Block{Source: link.SourceList, Key: listing.Source, Reason: fmt.Sprintf("%.253s is on a block list.", listing.Entry)})
	}
	return blocks
}

// ListsDigest identifies the version of the block lists that this process has now.
func (s *Store) ListsDigest() int64 {
	digest := fnv.New64a()
	digest.Write([]byte(s.Lists.Version()))
	return int64(digest.Sum64() >> 1)
}

// ScreenAgain checks the link against the block lists, and queues it for the worker's checks as if it were new.
func (s *Store) ScreenAgain(d *Document, now time.Time) {
	d.ScreenedAt, d.ScreenedWith = s.Stamps.Reserve(now, 1), s.ListsDigest()
	s.Relist(d)
}
