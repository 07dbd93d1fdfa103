package shlinkpull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"hopline/internal/link/routing"
	"hopline/internal/platform/fault"
	"hopline/internal/visitor"
)

// A rule sends the visitors who meet all of its conditions elsewhere.
type rule struct {
	LongURL    string
	Priority   float64
	Conditions []condition
}

type condition struct{ Type, MatchKey, MatchValue string }

func (c condition) String() string {
	return strings.Join(strings.Fields(c.Type+" "+c.MatchKey+" "+c.MatchValue), " ")
}

type rulesAnswer struct{ RedirectRules []rule }

func (a *rulesAnswer) complete() bool { return a.RedirectRules != nil }

// mayHaveRules is true of every link in the versions of Shlink 4 that do not say.
func (l *shortURL) mayHaveRules() bool {
	return *cmp.Or(l.HasRedirectRules, new(l.VisitsCount == nil))
}

func (p *Pull) readRules(ctx context.Context) error {
	var asked []*shortURL
	for _, l := range p.links {
		if l.mayHaveRules() {
			asked = append(asked, l)
		} else {
			l.takeRules(l.deviceRules())
		}
	}
	count := p.counter("links' rules", int64(len(asked)))
	return each(ctx, asked, func(ctx context.Context, l *shortURL) error {
		var answer rulesAnswer
		switch err := p.opts.Server.fetch(ctx, p.listing, p.opts.Server.addressOf(l, "redirect-rules", url.Values{}), &answer); {
		case errors.Is(err, errNotFound):
			l.remarks = append(l.remarks, "Shlink lists the link, but answers 404 for its redirect rules, so it comes with none.")
		case err != nil:
			return err
		}
		l.takeRules(answer.RedirectRules)
		count(1)
		return nil
	})
}

// deviceRules returns Shlink 3's destinations for devices as rules.
func (l *shortURL) deviceRules() (rules []rule) {
	for _, device := range []string{"android", "ios", "desktop"} {
		if to := l.DeviceLongURLs[device]; to != "" {
			rules = append(rules, rule{LongURL: to, Conditions: []condition{{Type: "device", MatchValue: device}}})
		}
	}
	return rules
}

// takeRules gives the link each rule that Hopline can follow, and a remark for each that it cannot, or follows differently.
// A rule is left out whole, since without one of its conditions it would take more visitors.
func (l *shortURL) takeRules(rules []rule) {
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.Priority, b.Priority) })
	for i, given := range rules {
		converted, err := given.convert()
		if err == nil {
			// One rule that the import refuses would cost the link.
			_, _, err = routing.Routes{Rules: append(slices.Clip(l.rules), converted)}.Clean()
		}
		if err != nil {
			l.remarks = append(l.remarks, fmt.Sprintf("Rule %d, from %v to %s, is left out, so its visitors go where others do. %s",
				i+1, given.Conditions, given.LongURL, strings.ReplaceAll(err.Error(), "\n", " ")))
			continue
		}
		if l.rules = append(l.rules, converted); converted.Languages != nil {
			l.changes = append(l.changes, fmt.Sprintf("Rule %d now takes only the visitors whose first language is %s.", i+1, converted.Languages[0]))
		}
	}
}

// systems has the operating systems by which Shlink knows each device.
var systems = map[string][]string{
	"android": {visitor.Android}, "ios": {visitor.IOS}, "mobile": {visitor.Android, visitor.IOS},
	"windows": {"Windows"}, "macos": {"macOS"}, "linux": {"Linux"}, "chromeos": {"ChromeOS"},
}

func (r rule) convert() (routing.Rule, error) {
	out := routing.Rule{URL: r.LongURL}
	for _, c := range r.Conditions {
		if !c.addTo(&out) {
			return out, fault.New(fault.Invalid, "Hopline's rules cannot express %q here.", c)
		}
	}
	return out, nil
}

// addTo adds the condition to a rule, and reports whether the rule then means just that.
func (c condition) addTo(r *routing.Rule) bool {
	value := strings.ToLower(c.MatchValue)
	at, notTime := time.Parse(time.RFC3339, c.MatchValue)
	switch {
	case c.Type == "device" && value == "desktop":
		return narrow(&r.Devices, value)
	case c.Type == "device":
		return narrow(&r.OperatingSystems, systems[value]...)
	case c.Type == "language":
		return narrow(&r.Languages, value)
	case c.Type == "geolocation-country-code":
		return narrow(&r.Countries, value)
	case c.Type == "any-value-query-param":
		r.Parameters = append(r.Parameters, routing.Parameter{Name: c.MatchKey})
	case c.Type == "query-param" && value != "": // To Hopline, an empty value stands for any.
		r.Parameters = append(r.Parameters, routing.Parameter{Name: c.MatchKey, Value: c.MatchValue})
	case c.Type == "before-date" && notTime == nil && r.Until.IsZero():
		r.Until = at
	case c.Type == "after-date" && notTime == nil && r.From.IsZero():
		r.From = at
	default:
		return false
	}
	return true
}

// narrow keeps those of the values that the list already allows, and reports whether any are left.
// Shlink wants all of a rule's conditions met, while any entry meets one of Hopline's lists.
func narrow(list *[]string, values ...string) bool {
	*list = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return *list != nil && !slices.Contains(*list, value) })
	return len(*list) > 0
}
