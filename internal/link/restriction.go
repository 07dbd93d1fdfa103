package link

import "time"

// keepStricter takes out of the edit whatever would loosen the link's cap, start or expiry, or enable it,
// and names those fields. It is for an edit that nobody wrote field by field: a restore or an import.
func (e *Edit) keepStricter(d *document, now time.Time) (kept []string) {
	has := d.Settings
	if to := e.MaxClicks; to.Present && has.MaxClicks > 0 && (to.Value == nil || *to.Value > has.MaxClicks) {
		e.MaxClicks, kept = Optional[int]{}, append(kept, "maxClicks")
	}
	if to := e.StartsAt; to.Present && has.StartsAt.After(now) && (to.Value == nil || to.Value.Before(has.StartsAt)) {
		e.StartsAt, kept = Optional[time.Time]{}, append(kept, "startsAt")
	}
	if to := e.ExpiresAt; to.Present && !has.ExpiresAt.IsZero() && (to.Value == nil || to.Value.After(has.ExpiresAt)) {
		e.ExpiresAt, kept = Optional[time.Time]{}, append(kept, "expiresAt")
	}
	if to := e.Disabled; to.Present && d.Disabled && (to.Value == nil || !*to.Value) {
		e.Disabled, kept = Optional[bool]{}, append(kept, "disabled")
	}
	return kept
}
