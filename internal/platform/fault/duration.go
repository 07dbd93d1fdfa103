package fault

import (
	"fmt"
	"time"
)

// Duration formats a length of time for a message, such as "45 seconds" or "1 hour 5 minutes".
// It rounds up, so that a caller who waits that long has waited enough.
func Duration(d time.Duration) string {
	seconds := int((d + time.Second - 1) / time.Second)
	minutes := (seconds + 59) / 60
	switch {
	case seconds < 60:
		return plural(seconds, "second")
	case minutes < 60:
		return plural(minutes, "minute")
	case minutes%60 == 0:
		return plural(minutes/60, "hour")
	default:
		return plural(minutes/60, "hour") + " " + plural(minutes%60, "minute")
	}
}

func plural(n int, unit string) string {
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprint(n, " ", unit)
}
