package link

import (
	"strings"

	"hopline/internal/link/destination"
	"hopline/internal/link/shortcode"
)

// anyCaseMark begins no code.
const anyCaseMark = "^"

// Folded returns the key of the code in small letters. What is stored there decides where its other spellings lead.
func (id ID) Folded() ID { return id.Sibling(shortcode.Fold(id.Code())) }

// AnyCase returns a key that asks for the link which has the code in any letter case. Nothing is stored under it.
func (id ID) AnyCase() ID { return id.Sibling(anyCaseMark + shortcode.Fold(id.Code())) }

// Stored returns the key to read for a key that is asked for, and whether that is an [ID.AnyCase] one.
func (id ID) Stored() (key ID, anyCase bool) {
	if code, marked := strings.CutPrefix(id.Code(), anyCaseMark); marked {
		return id.Sibling(code), true
	}
	return id, false
}

// A Candidate is a key that may answer a visit, and how the visited path is then read.
type Candidate struct {
	Key ID
	shortcode.Reading
}

// Candidates returns the keys that may answer a visit to a percent-encoded path, in the order in which they win:
// a longer code before a shorter one, and each as it was typed before its other spellings.
func Candidates(host, rawPath string) (all []Candidate) {
	for _, reading := range shortcode.Readings(rawPath) {
		if !reading.Beneath && !destination.CanForward(reading.Rest) {
			reading.Rest = ""
		}
		all = append(all, Spellings(host, reading)...)
	}
	return all
}

// Spellings returns the candidates of one reading of a path.
func Spellings(host string, reading shortcode.Reading) []Candidate {
	key := Key(host, reading.Code)
	return []Candidate{{key, reading}, {key.AnyCase(), reading}}
}

// Takes reports whether the link that has the candidate's key answers the visit.
// A long path is costly to judge, so that waits until there is a link which could forward it.
func (c Candidate) Takes(t *Target) bool {
	return !c.Beneath || t.ForwardsPath() && destination.CanForward(c.Rest)
}
