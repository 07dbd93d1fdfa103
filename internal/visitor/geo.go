package visitor

import (
	_ "embed"
	"fmt"
	"net/netip"
	"strings"
	"sync"

	"github.com/oschwald/maxminddb-golang/v2"

	"hopline/internal/platform/fault"
)

// embeddedCountries is read in place, so only the pages that lookups touch take memory.
//
//go:embed data/dbip-country.mmdb
var embeddedCountries []byte

// Place is where an address is.
type Place struct {
	// Country is an ISO 3166-1 code, like "GB".
	Country string
	// City is the English name with its country, like "London, GB", since names repeat.
	City string
}

// Geo locates addresses in a MaxMind-format database. It is safe for concurrent use.
type Geo struct {
	// mu keeps Close from unmapping the file under a lookup.
	mu     sync.RWMutex
	reader *maxminddb.Reader
}

// OpenGeo opens the .mmdb file at path, or the embedded country data if path is empty.
// The file is mapped into memory: replace it by renaming a new one over it, never by writing to it.
func OpenGeo(path string) (*Geo, error) {
	if path == "" {
		reader, err := maxminddb.OpenBytes(embeddedCountries)
		if err != nil {
			return nil, fmt.Errorf("open the embedded country data: %w", err)
		}
		return &Geo{reader: reader}, nil
	}
	reader, err := maxminddb.Open(path)
	if err != nil {
		return nil, fmt.Errorf("open the geolocation database %s, which must be an unpacked .mmdb file: %w", path, err)
	}
	return &Geo{reader: reader}, nil
}

// Locate returns what the database knows of addr. After Close it knows nothing.
func (g *Geo) Locate(addr netip.Addr) Place {
	if !addr.IsValid() {
		return Place{}
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	record := g.reader.Lookup(addr.Unmap())
	if !record.Found() {
		return Place{}
	}

	place := Place{Country: strings.ToUpper(field(record, countryPaths))}
	if len(place.Country) != 2 || place.Country == "ZZ" { // DB-IP's code for a reserved range.
		return Place{}
	}
	if city := field(record, cityPaths); city != "" {
		place.City = city + ", " + place.Country
	}
	return place
}

// Close releases the file.
func (g *Geo) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return fault.Wrap(g.reader.Close(), "close the geolocation database")
}

// The flat layout is ip-location-db's, and the nested one is MaxMind's and DB-IP's own.
var (
	countryPaths = [][]any{{"country_code"}, {"country", "iso_code"}}
	cityPaths    = [][]any{{"city", "names", "en"}, {"city"}}
)

// field returns the first of paths that leads to text.
func field(record maxminddb.Result, paths [][]any) string {
	for _, path := range paths {
		var text string
		if record.DecodePath(&text, path...) == nil && text != "" {
			return strings.ToValidUTF8(text, "")
		}
	}
	return ""
}
