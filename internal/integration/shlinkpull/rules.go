package shlinkpull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hopline/internal/integration/shlinkrule"
	"hopline/internal/link/routing"
)

// A rule sends the visitors who meet all of its conditions elsewhere.
type rule struct {
	LongURL    string
	Priority   float64
	Conditions []shlinkrule.Condition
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
			rules = append(rules, rule{LongURL: to, Conditions: []shlinkrule.Condition{shlinkrule.New("device", "", device)}})
		}
	}
	return rules
}

// takeRules gives the link each rule that Hopline can follow, and a remark for each that it cannot, or follows differently.
// A rule is left out whole, since without one of its conditions it would take more visitors.
func (l *shortURL) takeRules(rules []rule) {
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.Priority, b.Priority) })
	for i, given := range rules {
		converted, err := shlinkrule.Rule(given.LongURL, given.Conditions)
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
