package link

import (
	"encoding/json"
	"time"

	"hopline/internal/link/routing"
	"hopline/internal/link/shortcode"
)

// Optional is a field that may be absent, null or given. The zero value is absent.
type Optional[T any] struct {
	Present bool
	// Value is nil for null.
	Value *T
}

// Set returns a field with a value.
func Set[T any](value T) Optional[T] { return Optional[T]{Present: true, Value: &value} }

// Null returns a field that is present and null.
func Null[T any]() Optional[T] { return Optional[T]{Present: true} }

// assign stores a present field's value, or the zero value for null.
func (o Optional[T]) assign(to *T) {
	if o.Value != nil {
		*to = *o.Value
	} else if o.Present {
		*to = *new(T)
	}
}

// unlessNil returns a field that is absent for nil.
func unlessNil[T any](value *T) Optional[T] { return Optional[T]{Present: value != nil, Value: value} }

// given returns a field that for the zero value is absent, or null if the whole link is known.
func given[T comparable](value T, whole bool) Optional[T] {
	if value == *new(T) {
		return Optional[T]{Present: whole}
	}
	return Set(value)
}

// Input describes a new link. Every field but URL may be left at its zero value.
type Input struct {
	URL    string
	Alias  *string
	Domain *string
	// CodeStyle is the installation's when empty.
	CodeStyle shortcode.Style
	Prefix    *string
	// ReuseExisting asks for the workspace's active link that was made from the same input.
	ReuseExisting bool
	Title         string
	Tags          []string
	ExternalID    string
	Metadata      json.RawMessage
	// Redirect is the HTTP status, 302 when zero.
	Redirect int
	StartsAt *time.Time
	// ExpiresAt is the installation's default lifetime when absent, and never when null.
	ExpiresAt Optional[time.Time]
	// ExpiresInDays counts from the link's creation, in place of ExpiresAt.
	ExpiresInDays *int
	MaxClicks     *int
	// FallbackURL takes the visitors of a link that is expired, used up or disabled,
	// and with FallbackWhenBroken those of one whose destination is dead.
	FallbackURL        *string
	FallbackWhenBroken bool

	Rules     []routing.Rule
	Variants  []routing.Variant
	DeepLinks routing.DeepLinks
	UTM       routing.UTM
	// UTMTemplate names a template of the workspace, which fills the fields that UTM leaves empty.
	UTMTemplate  *string
	ForwardQuery bool
	Password     *string
	Card         Card
	// FetchTitle asks the worker for the page's title, unless Title is given.
	FetchTitle bool
}

// Edit describes a change to a link. An absent field is kept and a null one is cleared.
// The destinations of a blocked link cannot be changed.
type Edit struct {
	URL Optional[string]
	// Alias becomes the link's code. Its earlier codes keep working.
	Alias      Optional[string]
	Title      Optional[string]
	Tags       Optional[[]string]
	ExternalID Optional[string]
	Metadata   Optional[json.RawMessage]
	Redirect   Optional[int]
	StartsAt   Optional[time.Time]
	ExpiresAt  Optional[time.Time]
	MaxClicks  Optional[int]
	Disabled   Optional[bool]
	// ResetSpent starts the count against MaxClicks from zero. No other edit changes that count.
	ResetSpent bool

	FallbackURL        Optional[string]
	FallbackWhenBroken Optional[bool]

	// Each of these is replaced whole.
	Rules     Optional[[]routing.Rule]
	Variants  Optional[[]routing.Variant]
	DeepLinks Optional[routing.DeepLinks]
	UTM       Optional[routing.UTM]
	Card      Optional[Card]
	// UTMTemplate replaces the UTM fields with a template's, but for those that UTM gives.
	UTMTemplate  Optional[string]
	ForwardQuery Optional[bool]
	Password     Optional[string]
	// FetchTitle asks the worker to replace the title with the page's.
	FetchTitle Optional[bool]

	// ExpectedRevision makes [Store.Update] refuse a link that is at any other, unless it is nil.
	ExpectedRevision *int64

	// passwordHash takes the place of Password once the edit is sealed.
	passwordHash Optional[string]
	// mayHaveExpired lets an import or a restore give an expiry that has passed.
	mayHaveExpired bool
}

// Result is what became of one [Input]: a link, or the faults that refused it.
type Result struct {
	// Link is also nil after a change by a caller who may not read links.
	Link *Link
	// Reused means that ReuseExisting found the link.
	Reused bool
	Err    error
}
