package stats

import (
	"strings"
	"sync"
	"time"

	"hopline/internal/platform/fault"
)

// zones caches each loaded zone by name, so that its rules are not read again for each link of a page.
var zones sync.Map

// Zone returns the time zone with an IANA name. It refuses "" and "Local", since the machine's
// own zone may differ from one server or worker to the next.
func Zone(name string) (*time.Location, bool) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), true
	}
	// LoadLocation reads a name as a path, and takes "" and "Local", which are no IANA names.
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" || strings.Contains(name, "//") || strings.Contains(name, ".") {
		return nil, false
	}
	zones.Store(name, zone)
	return zone, true
}

// ParseZone is [Zone] for a name that a caller gave.
func ParseZone(name string) (*time.Location, *fault.Error) {
	zone, ok := Zone(name)
	if !ok {
		return nil, fault.New(fault.BadRequest, "%.64q is not a time zone. Use an IANA name, such as Europe/Paris or UTC.", name).On("timeZone")
	}
	return zone, nil
}

// StartOfDate returns the first moment of a date in the zone, as a timeline cuts it. The date is
// given as its midnight in UTC.
func StartOfDate(date time.Time, zone *time.Location) time.Time {
	return time.UnixMilli(startOfDate(date, zone)).In(zone)
}
