package routing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hopline/internal/link/destination"
)

// maxLanguageBytes is how much of an Accept-Language header is read.
const maxLanguageBytes = 512

func (r *Rule) matches(v *Visitor, language string) bool {
	return allows(r.Countries, v.Country, strings.EqualFold) &&
		allows(r.Devices, v.Device, strings.EqualFold) &&
		allows(r.OperatingSystems, v.OS, strings.EqualFold) &&
		allows(r.Languages, language, matchesLanguage) &&
		(r.From.IsZero() || !v.Time.Before(r.From)) &&
		(r.Until.IsZero() || v.Time.Before(r.Until)) &&
		!slices.ContainsFunc(r.Parameters, func(p Parameter) bool { return !p.isIn(v.Query) })
}

func allows(list []string, value string, accepts func(entry, value string) bool) bool {
	return len(list) == 0 || slices.ContainsFunc(list, func(entry string) bool { return accepts(entry, value) })
}

// matchesLanguage reports whether a language tag is the wanted one or a more specific form of it.
func matchesLanguage(wanted, tag string) bool {
	n := len(wanted)
	return len(tag) >= n && strings.EqualFold(tag[:n], wanted) && (len(tag) == n || tag[n] == '-')
}

// firstLanguage returns the tag with the highest weight. The others do not count: most browsers
// list English somewhere, so a rule for English would take every visitor.
func firstLanguage(header string) string {
	first, highest := "", 0.0
	for entry := range strings.SplitSeq(header[:min(len(header), maxLanguageBytes)], ",") {
		tag, parameter, weighted := strings.Cut(entry, ";")
		weight := 1.0
		if weighted {
			_, number, _ := strings.Cut(parameter, "=")
			weight, _ = strconv.ParseFloat(strings.TrimSpace(number), 64) // An unreadable weight is 0.
		}
		if tag = strings.TrimSpace(tag); weight > highest && tag != "" && tag != "*" {
			first, highest = tag, weight
		}
	}
	return strings.ReplaceAll(first, "_", "-")
}

func (p Parameter) isIn(query string) bool {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if destination.Unescape(name) == p.Name && (p.Value == "" || destination.Unescape(value) == p.Value) {
			return true
		}
	}
	return false
}

// describe lists the conditions. It is empty for a rule that has none.
func (r *Rule) describe() string {
	var conditions []string
	oneOf := func(what string, list []string) {
		if len(list) > 0 {
			conditions = append(conditions, "the "+what+" is "+strings.Join(list, " or "))
		}
	}
	oneOf("country", r.Countries)
	oneOf("device", r.Devices)
	oneOf("operating system", r.OperatingSystems)
	oneOf("language", r.Languages)
	for _, p := range r.Parameters {
		if p.Value == "" {
			conditions = append(conditions, fmt.Sprintf("the query has %q", p.Name))
		} else {
			conditions = append(conditions, fmt.Sprintf("the query's %q is %q", p.Name, p.Value))
		}
	}
	if !r.From.IsZero() {
		conditions = append(conditions, "the rule's period has begun")
	}
	if !r.Until.IsZero() {
		conditions = append(conditions, "the rule's period has not ended")
	}
	return strings.Join(conditions, ", and ")
}
