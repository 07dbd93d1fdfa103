package link_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
)

// restricted has every field, and with that every restriction.
func restricted() link.Settings {
	s := fullSettings()
	s.Disabled, s.PasswordHash, s.TrackConversions, s.ForwardPath = true, "h", true, true
	s.Variants = append(s.Variants, routing.Variant{ID: "b", URL: "https://b.example/", Weight: 1})
	return s
}

// apply edits a restricted link an hour before its start, and returns the fields that were changed, kept and refused.
func apply(edit link.Edit, blocked bool) (changed, kept, refused []string) {
	s := restricted()
	allow := func(string, destination.Destination) error { return nil }
	_, kept, err := s.Apply(edit, link.Circumstances{Now: now.Add(-time.Hour), Blocked: blocked, Screen: allow})
	if err == nil {
		return restricted().ChangesTo(s), kept, nil
	}
	for _, refusal := range fault.All(err) {
		refused = append(refused, refusal.Field)
	}
	return nil, kept, refused
}

func TestNullAndZeroClearOneFieldOrAreRefused(t *testing.T) {
	require.Len(t, restricted().ChangesTo(link.Settings{}), len(link.Fields), "the test's link lacks a field")
	for _, kind := range []struct {
		blanks    func(...string) link.Blanks
		refusedBy []string
	}{
		{link.Null, []string{"url", "redirectType", "disabled", "fallbackWhenBroken"}},
		{link.Zero, []string{"url", "redirectType", "expiresAt", "maxClicks", "fallbackUrl"}},
	} {
		for _, f := range link.Fields {
			changed, _, refused := apply(link.Edit{Blanks: kind.blanks(f.Name)}, false)
			if slices.Contains(kind.refusedBy, f.Name) {
				assert.Equal(t, []string{f.Name}, refused)
			} else {
				assert.Equal(t, []string{f.Name}, changed)
			}
		}
	}
	changed, _, refused := apply(link.Edit{}, false)
	assert.Empty(t, append(changed, refused...), "an edit that gives nothing")
}

func TestACopiedEditLiftsOnlyTheRestrictionsThatItNames(t *testing.T) {
	restrictions := []string{"startsAt", "expiresAt", "maxClicks", "disabled", "password"}
	edit := link.Settings{URL: page}.AsEdit()
	changed, kept, _ := apply(edit, false)
	assert.Equal(t, restrictions, kept)
	assert.Len(t, changed, len(link.Fields)-len(restrictions)-1)

	edit.Lifts = []string{"disabled"}
	changed, kept, _ = apply(edit, false)
	assert.Contains(t, changed, "disabled")
	assert.Len(t, kept, len(restrictions)-1)

	edit.LiftsAll = true
	changed, kept, _ = apply(edit, false)
	assert.Subset(t, changed, restrictions)
	assert.Empty(t, kept)

	stricter := restricted()
	stricter.StartsAt, stricter.ExpiresAt, stricter.MaxClicks = now.Add(time.Minute), now.Add(2*time.Minute), 1
	changed, _, _ = apply(stricter.AsEdit(), false)
	assert.Equal(t, restrictions[:3], changed)
}

func TestABlockedLinkKeepsEveryDestination(t *testing.T) {
	for _, name := range []string{"fallbackUrl", "rules", "variants", "deepLinks"} {
		_, _, refused := apply(link.Edit{Blanks: link.Null(name)}, true)
		assert.Equal(t, []string{name}, refused)
	}
	_, _, refused := apply(link.Edit{Settings: link.Settings{URL: page + "other"}}, true)
	assert.Equal(t, []string{"url"}, refused)
	_, _, refused = apply(restricted().AsEdit(), true)
	assert.Empty(t, refused, "an edit that repeats them")
}
