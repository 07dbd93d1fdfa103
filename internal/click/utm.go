package click

import (
	"strings"
	"unicode"

	"hopline/internal/link/destination"
	"hopline/internal/link/routing"
)

// maxValueBytes is how much of a UTM value is kept. It is about the length of the longest referrer.
const maxValueBytes = 255

// utmOf returns a visit's five UTM values: those of the address that it was sent to, and else those of the short URL.
func utmOf(v *Visit) [5]string {
	values := routing.UTMOf(destination.Query(v.Destination)).Or(routing.UTMOf(v.Query)).Values()
	for i, value := range values {
		if value != "" {
			values[i] = cleanValue(value)
		}
	}
	return values
}

// cleanValue makes a line of text of whatever a visitor has sent, and keeps it from passing for a label.
func cleanValue(value string) string {
	value = cutValue(strings.Map(func(r rune) rune { // Map also replaces the bytes that are not UTF-8.
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, value))
	switch value = strings.TrimSpace(value); {
	case strings.EqualFold(value, None):
		return ""
	case strings.EqualFold(value, Other):
		return strings.Trim(value, "()")
	default:
		return value
	}
}

// cutValue ends a value that is too long between two characters.
func cutValue(value string) string {
	if len(value) <= maxValueBytes {
		return value
	}
	return strings.TrimSpace(strings.ToValidUTF8(value[:maxValueBytes], ""))
}
