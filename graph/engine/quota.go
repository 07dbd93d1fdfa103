package engine

import (
	"regexp"

	"hopline/internal/auth"
)

// uncharged matches the mutations that must always work, and then those of links and conversions,
// which charge a quota themselves.
var uncharged = regexp.MustCompile(`^(delete|erase|remove|revoke|cancel|leave|sign|refresh)|Password` +
	`|^(create|update|upsert|recover|restore|report)Links?$|^(promoteVariant|renameTag|recordConversion)$`)

// countsAsEdit reports whether a mutation uses up one of the caller's edits, since it may store a
// document or an entry in the audit log. A caller who could change nothing cannot use up the edits of others.
func countsAsEdit(mutation string, caller auth.Caller) bool {
	return (caller.Has(auth.ChangeLinks) || caller.Has(auth.Manage)) && !uncharged.MatchString(mutation)
}
