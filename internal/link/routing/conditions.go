package routing

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"hopline/internal/visitor"
)

const (
	// maxEntries lets one rule list every country.
	maxEntries    = 250
	maxParameters = 10
)

func (c *checker) rules(given []Rule) []Rule {
	if !c.within("rules", "rules", len(given), maxRules) {
		return nil
	}
	var rules []Rule
	for i := range given {
		rules = append(rules, c.rule(fmt.Sprintf("rules.%d", i), &given[i]))
	}
	return rules
}

func (c *checker) rule(field string, given *Rule) Rule {
	r := Rule{
		Countries: c.list(field+".countries", given.Countries, country,
			"a country. Use a two-letter ISO 3166-1 code, like GB or US"),
		Devices: c.list(field+".devices", given.Devices, oneOf(visitor.Devices()),
			"a device. Use one of "+strings.Join(visitor.Devices(), ", ")),
		OperatingSystems: c.list(field+".operatingSystems", given.OperatingSystems, oneOf(visitor.Systems()),
			"a known operating system. Use one of "+strings.Join(visitor.Systems(), ", ")),
		Languages: c.list(field+".languages", given.Languages, languageTag,
			"a language. Use a tag like de or pt-BR"),
		Parameters: c.parameters(field+".parameters", given.Parameters),
		// MongoDB keeps milliseconds.
		From:  given.From.UTC().Truncate(time.Millisecond),
		Until: given.Until.UTC().Truncate(time.Millisecond),
		URL:   c.destination(field+".url", given.URL),
	}
	if !r.From.IsZero() && !r.Until.IsZero() && !r.From.Before(r.Until) {
		c.invalid(field+".until", "The rule's window does not end after it begins. Make until later than from.")
	}
	if given.describe() == "" {
		c.invalid(field, "The rule has no condition, so it would take every visitor. Add one, or change the link's own destination.")
	}
	return r
}

// list returns each entry's canonical name once. canonical gives "" for an entry that has none.
func (c *checker) list(field string, given []string, canonical func(string) string, isNot string) []string {
	if !c.within(field, "entries", len(given), maxEntries) {
		return nil
	}
	var names []string
	for _, entry := range given {
		name := canonical(strings.TrimSpace(entry))
		if name == "" {
			c.invalid(field, "%.40q is not %s.", entry, isNot)
			return nil
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *checker) parameters(field string, given []Parameter) []Parameter {
	if !c.within(field, "parameters", len(given), maxParameters) {
		return nil
	}
	var parameters []Parameter
	for i, p := range given {
		at := fmt.Sprintf("%s.%d.", field, i)
		if p.Name == "" {
			c.invalid(at+"name", "The parameter has no name. Give the part before the =.")
		}
		parameters = append(parameters, Parameter{Name: c.text(at+"name", p.Name), Value: c.text(at+"value", p.Value)})
	}
	return parameters
}

func oneOf(names []string) func(string) string {
	return func(entry string) string {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, entry) }); i >= 0 {
			return names[i]
		}
		return ""
	}
}

// country returns the canonical code of a country, such as GB for UK, which is the code that
// geolocation gives. It returns "" for anything else.
func country(entry string) string {
	region, err := language.ParseRegion(entry)
	if region = region.Canonicalize(); err != nil || len(entry) != 2 || !region.IsCountry() {
		return ""
	}
	return region.String()
}

var languageShape = regexp.MustCompile(`^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}$`)

// languageTag normalises only the case and the separators, since the tag must stay the one that
// browsers send.
func languageTag(entry string) string {
	if !languageShape.MatchString(entry) {
		return ""
	}
	tag, err := language.Raw.Parse(entry)
	if err != nil || tag.IsRoot() {
		return ""
	}
	return tag.String()
}
