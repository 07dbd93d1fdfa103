// Package shlinkrule converts between the conditions of Shlink's redirect rules and Hopline's rules.
//
// Shlink's clients replace all of a link's rules with the list that they were shown. So every rule is written
// whole, and reads back as the same rule: a list as its entries with commas between them, and a device or a
// system that Shlink lacks under a name of its own.
package shlinkrule

import (
	"slices"
	"strings"
	"time"

	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/visitor"
)

// Condition is one of those that a visitor must all meet.
type Condition struct {
	Type       string  `json:"type"`
	MatchKey   *string `json:"matchKey"`
	MatchValue *string `json:"matchValue"`
}

// New returns a condition, in which an empty key or value is null.
func New(kind, key, value string) Condition { return Condition{kind, ptr.OrNil(key), ptr.OrNil(value)} }

func (c Condition) String() string {
	text := c.Type + " " + ptr.OrZero(c.MatchKey) + " " + ptr.OrZero(c.MatchValue)
	return strings.Join(strings.Fields(text), " ")
}

// To Shlink, "mobile" is any device with Android or iOS. Hopline's "mobile" is called "phone" here.
const mobile, phone = "mobile", "phone"

var mobileSystems = []string{visitor.Android, visitor.IOS}

// Conditions returns those of a rule.
func Conditions(rule routing.Rule) (conditions []Condition) {
	add := func(kind string, values ...string) {
		if len(values) > 0 {
			conditions = append(conditions, New(kind, "", strings.Join(values, ",")))
		}
	}
	add("device", replace(rule.Devices, mobile, phone)...)
	if slices.Equal(rule.OperatingSystems, mobileSystems) {
		add("device", mobile)
	} else {
		add("device", sliceutil.Map(rule.OperatingSystems, strings.ToLower)...)
	}
	add("geolocation-country-code", rule.Countries...)
	add("language", rule.Languages...)
	for _, p := range rule.Parameters {
		kind := "query-param"
		if p.Value == "" {
			kind = "any-value-query-param"
		}
		conditions = append(conditions, New(kind, p.Name, p.Value))
	}
	const exact = "2006-01-02T15:04:05.999-07:00"
	if !rule.From.IsZero() {
		add("after-date", rule.From.UTC().Format(exact))
	}
	if !rule.Until.IsZero() {
		add("before-date", rule.Until.UTC().Format(exact))
	}
	return conditions
}

// Rule returns the rule that sends the visitors who meet the conditions to the URL, or a fault that names
// a condition which no rule can express. The rule has still to pass [routing.Routes.Clean].
func Rule(url string, conditions []Condition) (routing.Rule, error) {
	rule := routing.Rule{URL: url}
	for _, c := range conditions {
		if cause := c.addTo(&rule); cause != "" {
			return rule, fault.New(fault.Invalid, "Hopline cannot express %.80q. %s", c, cause)
		}
	}
	return rule, nil
}

// addTo adds the condition to a rule, or says why it cannot.
func (c Condition) addTo(r *routing.Rule) (cause string) {
	const tooMany = 1000 // A rule's list is refused well before that.
	value := ptr.OrZero(c.MatchValue)
	entries := sliceutil.Map(strings.SplitN(strings.ToLower(value), ",", tooMany), strings.TrimSpace)
	switch c.Type {
	case "device":
		switch len(slices.DeleteFunc(slices.Clone(entries), isDevice)) {
		case 0:
			return narrow(&r.Devices, replace(entries, phone, mobile))
		case len(entries):
			return narrow(&r.OperatingSystems, systemsNamed(entries))
		}
		return "List either desktop, phone and tablet, or operating systems. mobile stands for Android and iOS."
	case "geolocation-country-code":
		return narrow(&r.Countries, entries)
	case "language":
		return narrow(&r.Languages, entries)
	case "query-param":
		if value == "" { // To Hopline, an empty value stands for any.
			return "It needs a value. Use any-value-query-param for any."
		}
		r.Parameters = append(r.Parameters, routing.Parameter{Name: ptr.OrZero(c.MatchKey), Value: value})
	case "any-value-query-param":
		r.Parameters = append(r.Parameters, routing.Parameter{Name: ptr.OrZero(c.MatchKey)})
	case "after-date":
		return setTime(&r.From, value)
	case "before-date":
		return setTime(&r.Until, value)
	default:
		return "It has no condition of that kind, only devices, languages, countries, query parameters and dates."
	}
	return ""
}

const onePerRule = "A rule takes one condition of that kind. Make a rule for each."

// narrow keeps those of the values that the list already allows. Shlink wants all of
// a rule's conditions met, while any entry meets one of Hopline's lists.
func narrow(list *[]string, values []string) (cause string) {
	*list = slices.DeleteFunc(values, func(value string) bool { return *list != nil && !slices.Contains(*list, value) })
	if len(*list) == 0 {
		return onePerRule
	}
	return ""
}

func setTime(at *time.Time, value string) (cause string) {
	if !at.IsZero() {
		return onePerRule
	}
	if *at, _ = time.Parse(time.RFC3339, value); !at.After(time.Time{}) {
		return "Its date is missing, or is not written like 2030-01-31T09:00:00+00:00."
	}
	return ""
}

func isDevice(name string) bool {
	return name == phone || name != mobile && slices.Contains(visitor.Devices(), name)
}

// systemsNamed spells the systems as Hopline does. It keeps a name that it does not know, for the rule's check to refuse.
func systemsNamed(names []string) (systems []string) {
	known := visitor.Systems()
	for _, name := range names {
		if i := slices.IndexFunc(known, func(system string) bool { return strings.EqualFold(system, name) }); i >= 0 {
			name = known[i]
		}
		systems = append(systems, name)
	}
	return replace(systems, mobile, mobileSystems...)
}

// replace returns a copy of the list with others in the place of an entry.
func replace(list []string, entry string, with ...string) []string {
	if i := slices.Index(list, entry); i >= 0 {
		return slices.Concat(list[:i], with, list[i+1:])
	}
	return slices.Clone(list)
}
