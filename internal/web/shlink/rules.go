package shlink

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/visitor"
)

// Shlink's clients replace all of a link's rules with the list that they were shown and have edited. So every
// rule is shown whole, and reads back as the same rule: a list as its entries with commas between them, and a
// device or a system that Shlink lacks under a name of its own.

type condition struct {
	Type       string  `json:"type"`
	MatchKey   *string `json:"matchKey"`
	MatchValue *string `json:"matchValue"`
}

// Shlink's "mobile" takes in tablets, so Hopline's "mobile" is called "phone" here.
const mobile, tablet, phone = "mobile", "tablet", "phone"

func showConditions(rule routing.Rule) (conditions []condition) {
	add := func(kind string, values ...string) {
		if len(values) > 0 {
			conditions = append(conditions, condition{Type: kind, MatchValue: new(strings.Join(values, ","))})
		}
	}
	devices := slices.Clone(rule.Devices)
	if i := slices.Index(devices, mobile); i >= 0 && slices.Contains(devices, tablet) {
		devices = slices.DeleteFunc(devices, func(device string) bool { return device == tablet })
	} else if i >= 0 {
		devices[i] = phone
	}
	add("device", devices...)
	add("device", sliceutil.Map(rule.OperatingSystems, strings.ToLower)...)
	add("geolocation-country-code", rule.Countries...)
	add("language", rule.Languages...)
	for _, p := range rule.Parameters {
		kind := "query-param"
		if p.Value == "" {
			kind = "any-value-query-param"
		}
		conditions = append(conditions, condition{kind, &p.Name, orNull(p.Value)})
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

func showRules(l *link.Link) object {
	rules := make([]object, len(l.Rules))
	for i, rule := range l.Rules {
		rules[i] = object{"longUrl": rule.URL, "priority": i + 1, "conditions": showConditions(rule)}
	}
	return object{"defaultLongUrl": l.URL, "redirectRules": rules}
}

func (a *api) getRules(r *request) (any, error) {
	l, err := a.readLink(r, auth.ReadLinks)
	if err != nil {
		return nil, err
	}
	return showRules(l), nil
}

func (a *api) setRules(r *request) (any, error) {
	l, err := a.readLink(r, auth.ChangeLinks)
	if err != nil {
		return nil, err
	}
	if r.body.values["redirectRules"] == nil {
		r.body.refuse("redirectRules", "redirectRules is missing. Send an empty list to remove every rule.")
	}
	var rules []routing.Rule
	for i, fields := range listOf[object](r.body, "redirectRules", "rules") {
		in := &input{values: fields}
		rule := readRule(in)
		if in.finish() != nil {
			r.body.refuse("redirectRules", "Rule %d: %s", i+1, in.mistakes[0])
		}
		// A rule that was not touched stays as it is stored, also in the order of its devices.
		same := func(was routing.Rule) bool {
			return was.URL == rule.URL && reflect.DeepEqual(showConditions(was), showConditions(rule))
		}
		if was := slices.IndexFunc(l.Rules, same); was >= 0 {
			rule = l.Rules[was]
		}
		rules = append(rules, rule)
	}
	r.body.take("defaultLongUrl") // It may come back with the rules.
	if err := r.body.finish(); err != nil {
		return nil, err
	}
	var edit link.Edit
	edit.Give("rules", rules)
	if l, err = a.Links.Update(r.ctx, r.caller, l.ID, edit); err != nil {
		return nil, r.asLinkProblem(err, "")
	}
	return showRules(l), nil
}

func readRule(in *input) routing.Rule {
	rule := routing.Rule{URL: in.required("longUrl")}
	in.take("priority") // As in Shlink, the order of the list decides.
	for _, fields := range listOf[object](in, "conditions", "conditions") {
		one := &input{values: fields}
		addCondition(&rule, one)
		in.mistakes = append(in.mistakes, one.mistakes...)
	}
	return rule
}

func addCondition(rule *routing.Rule, in *input) {
	kind := in.required("type")
	once := func(isSet bool) {
		if isSet {
			in.refuse("type", "Hopline takes one %s condition in a rule. Make a rule for each.", kind)
		}
	}
	setList := func(list *[]string, entries []string) {
		once(len(*list) > 0)
		*list = entries
	}
	setTime := func(at *time.Time) {
		once(!at.IsZero())
		if isEmpty(in.values["matchValue"]) {
			in.required("matchValue")
		}
		*at = in.time("matchValue")
	}
	switch kind {
	case "geolocation-country-code":
		setList(&rule.Countries, entriesOf(in))
	case "language":
		setList(&rule.Languages, entriesOf(in))
	case "device":
		names := entriesOf(in)
		if devices := devicesOf(names); devices != nil {
			setList(&rule.Devices, devices)
		} else {
			setList(&rule.OperatingSystems, names)
		}
	case "query-param":
		rule.Parameters = append(rule.Parameters, routing.Parameter{Name: in.required("matchKey"), Value: in.text("matchValue")})
		if rule.Parameters[len(rule.Parameters)-1].Value == "" {
			in.refuse("matchValue", "A query-param condition needs a value. Use any-value-query-param for any.")
		}
	case "any-value-query-param":
		rule.Parameters = append(rule.Parameters, routing.Parameter{Name: in.required("matchKey")})
	case "after-date":
		setTime(&rule.From)
	case "before-date":
		setTime(&rule.Until)
	default:
		in.refuse("type", "Hopline has no condition %.40q. Use a device, a language, a country, a query parameter or a date.", kind)
	}
}

// entriesOf takes a condition's value as a list.
func entriesOf(in *input) []string {
	const tooMany = 1000 // The core refuses a list well before that.
	return strings.SplitN(in.required("matchValue"), ",", tooMany)
}

// devicesOf returns Hopline's devices for the names, or nil if one of them is not a kind of device.
func devicesOf(names []string) (devices []string) {
	for _, name := range names {
		switch {
		case name == mobile:
			devices = append(devices, mobile, tablet)
		case name == phone:
			devices = append(devices, mobile)
		case slices.Contains(visitor.Devices(), name):
			devices = append(devices, name)
		default:
			return nil
		}
	}
	return devices
}
