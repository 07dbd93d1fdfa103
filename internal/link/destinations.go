package link

import (
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

// Destinations returns every web address that a visit can be sent to, the main one first. The block
// lists, the index of hosts and the remote checks all go by it, so a new kind need only be added to urls.
func (t Target) Destinations() []destination.Destination {
	var all []destination.Destination
	for _, url := range t.urls() {
		if to, problem := destination.Parse(url); problem == nil && !slices.Contains(all, to) {
			all = append(all, to)
		}
	}
	return all
}

func (t Target) urls() []string {
	urls := append([]string{t.URL, t.FallbackURL}, t.Campaign.urls()...)
	return slices.DeleteFunc(urls, func(url string) bool { return !destination.IsWeb(url) })
}

// destinationOf returns the check for a field that holds a destination. It asks local data only.
func (s *Store) destinationOf(field, current string, blocked bool) func(string) (string, error) {
	return func(raw string) (string, error) {
		to, problem := destination.Parse(raw)
		switch {
		case problem != nil:
			return "", problem.On(field)
		case to.URL == current:
			return current, nil // A form may send back what the link already has.
		case blocked:
			return "", frozen(field)
		default:
			return to.URL, s.screen(field, to)
		}
	}
}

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

// frozen refuses to change where a blocked link leads. Every later check looks at the destinations,
// so swapping them would be a way to have the block lifted.
func frozen(field string) error {
	return fault.New(fault.URLBlocked, "The link is blocked, so its destinations cannot be changed. Ask this installation's operator to lift the block.").On(field)
}

// hostKeys returns the link's keys in the index of hosts.
func (t Target) hostKeys() []string {
	var keys []string
	for _, to := range t.Destinations() {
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
