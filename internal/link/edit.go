package link

import (
	"cmp"
	"net/http"
	"reflect"
)

// Edit describes a change to a link. A field that it does not give is kept.
type Edit struct {
	// Settings gives each field that is not zero. A list or an object is replaced whole.
	Settings
	// Blanks gives the fields that are to have no value.
	Blanks Blanks

	// Alias becomes the link's code. Its earlier codes keep working.
	Alias Optional[string]
	// Password is in clear. It is hashed into Settings before the edit is applied.
	Password Optional[string]
	// UTMTemplate names a template of the workspace, which fills the UTM fields that the edit leaves empty.
	UTMTemplate Optional[string]
	// FetchTitle asks the worker to replace the title with the page's.
	FetchTitle Optional[bool]
	// ResetSpent starts the count against MaxClicks from zero. No other edit changes that count.
	ResetSpent bool
	// ExpectedRevision refuses a link that is at any other revision, unless it is nil.
	ExpectedRevision *int64

	// Copied marks an edit that nobody wrote field by field, as a restore or an import makes. It may give
	// an expiry that has passed. It lifts no restriction, but for those that Lifts names, or with LiftsAll.
	Copied, LiftsAll bool
	Lifts            []string
}

// Blanks names the fields that a caller gave without a value. In [Settings] they would look as if left out.
// Both masks have one bit for each row of [Fields].
type Blanks struct{ null, zero uint64 }

// Null gives the named fields as null, which clears them. A field that must have a value refuses it.
func Null(names ...string) Blanks { return Blanks{null: bitsOf(names...)} }

// Zero gives the named fields as false, 0 or "", which is checked like any other value.
func Zero(names ...string) Blanks { return Blanks{zero: bitsOf(names...)} }

func bitsOf(names ...string) (bits uint64) {
	for _, name := range names {
		bits |= 1 << fieldIndex(name)
	}
	return bits
}

// Optional is an input that may be absent, null or given. The zero value is absent.
type Optional[T any] struct {
	Present bool
	// Value is nil for null.
	Value *T
}

// Set returns an input with a value.
func Set[T any](value T) Optional[T] { return Optional[T]{Present: true, Value: &value} }

// UnlessNil returns an input that is absent for nil.
func UnlessNil[T any](value *T) Optional[T] { return Optional[T]{Present: value != nil, Value: value} }

// Give puts the named field of [Fields] in the edit. The value is of the field's type, or nil for null.
func (e *Edit) Give(name string, value any) {
	e.Omit(name)
	if value == nil {
		e.Blanks.null |= bitsOf(name)
		return
	}
	to := Fields[fieldIndex(name)].value(&e.Settings)
	if to.Set(reflect.ValueOf(value)); to.IsZero() {
		e.Blanks.zero |= bitsOf(name)
	}
}

// Omit takes the named field out of the edit.
func (e *Edit) Omit(name string) {
	Fields[fieldIndex(name)].value(&e.Settings).SetZero()
	e.Blanks = Blanks{e.Blanks.null &^ bitsOf(name), e.Blanks.zero &^ bitsOf(name)}
}

// Gives reports whether the edit has the named field, with or without a value.
func (e *Edit) Gives(name string) bool { return e.gives(fieldIndex(name)) }

func (e *Edit) gives(i int) bool {
	return (e.Blanks.null|e.Blanks.zero)&(1<<i) != 0 || !Fields[i].value(&e.Settings).IsZero()
}

// AsEdit returns the edit that gives a link all of these settings, and clears its others.
func (s Settings) AsEdit() Edit {
	s.Redirect = cmp.Or(s.Redirect, http.StatusFound)
	edit := Edit{Settings: s, Copied: true}
	for i, f := range Fields {
		switch {
		case edit.gives(i):
		case f.required:
			edit.Blanks.zero |= 1 << i
		default:
			edit.Blanks.null |= 1 << i
		}
	}
	return edit
}
