package link

import (
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

// screen refuses an address that would loop, or that the installation does not link to.
func (s *Store) screen(field string, to destination.Destination) error {
	switch {
	case s.home.serves(to):
		return fault.New(fault.InvalidURL, "This address belongs to this shortener, so the link could loop. Give the final destination.").On(field)
	case s.httpsOnly && !to.Secure():
		return fault.New(fault.InvalidURL, "This installation links to HTTPS addresses only. Begin the destination with https://.").On(field)
	}
	if blocks := s.listBlocks(to); len(blocks) > 0 {
		return fault.New(fault.URLBlocked, "%s Link to another site, or ask this installation's operator.", blocks[0].Reason).On(field)
	}
	return nil
}

// hostKeys returns the link's keys in the index of hosts.
func hostKeys(of *Settings) []string {
	var keys []string
	for _, to := range of.Destinations() {
		if key := hostKey(to.Host); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// hostKey turns www.example.com into "com.example.www.", so that a host and its subdomains lie in one range.
func hostKey(host string) string {
	labels := strings.Split(destination.Unmap(host), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// underHost matches the keys of a canonical host and of its subdomains.
func underHost(host string) bson.Regex { return beginning(hostKey(host)) }
