// Package scalar reads and writes the API's own scalar types.
package scalar

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

// MarshalDateTime writes RFC 3339 in UTC.
func MarshalDateTime(t time.Time) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) {
		_, _ = io.WriteString(w, `"`+t.UTC().Format(time.RFC3339Nano)+`"`)
	})
}

// UnmarshalDateTime reads RFC 3339 with any offset.
func UnmarshalDateTime(value any) (time.Time, error) {
	text, _ := value.(string)
	t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(text)))
	if err != nil {
		return time.Time{}, errors.New("write a real date and time with its offset (RFC 3339), such as 2030-01-31T09:00:00Z")
	}
	// Services read the zero time as "not given", and a five-digit year could not be written back.
	if t = t.UTC(); !t.After(time.Time{}) || t.Year() > 9999 {
		return time.Time{}, errors.New("give a time after 0001-01-01T00:00:00Z and before the year 10000")
	}
	return t, nil
}
