package routing

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

const (
	maxRules    = 50
	maxVariants = 10
	maxWeight   = 10_000
	// maxText is the most characters in a UTM field, or in a parameter's name or value.
	maxText = 255
	// maxURLBytes bounds all addresses of the routes together, since every cache holds them.
	maxURLBytes = 64 << 10
)

// Endpoint is an address to which routes can send a visitor.
type Endpoint struct {
	// Field is its place in the input, like "rules.0.url".
	Field string
	destination.Destination
}

// Clean checks the routes and returns them in canonical form, sharing no memory with r. Cleaning those
// again changes nothing. It also returns their addresses, but for those of apps in deep links, which the caller must check as
// it does a link's own destination. The error joins a [fault.Error] for each mistake.
func (r Routes) Clean() (Routes, []Endpoint, error) {
	var c checker
	clean := Routes{
		Rules:    c.rules(r.Rules),
		Variants: c.variants(r.Variants),
		DeepLinks: DeepLinks{
			IOS:     c.deepLink("deepLinks.ios", r.DeepLinks.IOS),
			Android: c.deepLink("deepLinks.android", r.DeepLinks.Android),
		},
		UTM:              c.utm(r.UTM),
		ForwardQuery:     r.ForwardQuery,
		ForwardPath:      r.ForwardPath,
		TrackConversions: r.TrackConversions,
	}
	if r.DeepLinks.Fallback != "" {
		clean.DeepLinks.Fallback = c.endpoint("deepLinks.fallback", r.DeepLinks.Fallback, destination.Parse)
		if r.DeepLinks.IOS == "" && r.DeepLinks.Android == "" {
			c.invalid("deepLinks.fallback", "A fallback is for visitors who lack an app. Add an iOS or Android deep link, or remove it.")
		}
	}
	if err := c.err(); err != nil {
		return Routes{}, nil, err
	}
	return clean, c.endpoints, nil
}

// checker gathers the mistakes and endpoints of routes.
type checker struct {
	faults    []error
	endpoints []Endpoint
	urlBytes  int
}

func (c *checker) err() error { return errors.Join(c.faults...) }

func (c *checker) invalid(field, format string, args ...any) {
	c.faults = append(c.faults, fault.New(fault.Invalid, format, args...).On(field))
}

func (c *checker) within(field, what string, count, limit int) bool {
	if count > limit {
		c.faults = append(c.faults, fault.New(fault.LimitExceeded, "There are %d %s, and the limit is %d. Use fewer.", count, what, limit).On(field))
	}
	return count <= limit
}

type parser func(string) (destination.Destination, *fault.Error)

func (c *checker) destination(field, raw string) string {
	return c.endpoint(field, raw, destination.ParseAny)
}

func (c *checker) endpoint(field, raw string, parse parser) string {
	to := c.address(field, raw, parse)
	if to.URL != "" {
		c.endpoints = append(c.endpoints, Endpoint{Field: field, Destination: to})
	}
	return to.URL
}

func (c *checker) deepLink(field, raw string) string {
	if raw == "" {
		return ""
	}
	to := c.address(field, raw, destination.ParseDeepLink)
	if to.Host != "" {
		c.endpoints = append(c.endpoints, Endpoint{Field: field, Destination: to})
	}
	return to.URL
}

func (c *checker) address(field, raw string, parse parser) destination.Destination {
	d, refusal := parse(raw)
	if refusal != nil {
		c.faults = append(c.faults, refusal.On(field))
		return destination.Destination{}
	}
	if c.urlBytes <= maxURLBytes { // One refusal is enough.
		c.urlBytes += len(d.URL)
		c.within(field, "bytes in the addresses of the rules, variants and deep links", c.urlBytes, maxURLBytes)
	}
	return d
}

func (c *checker) text(field, text string) string {
	if err := fault.CheckLine(field, "text", text, maxText); err != nil {
		c.faults = append(c.faults, err)
	}
	return text
}

func (c *checker) utm(u UTM) UTM {
	for i, field := range u.fields() {
		if *field != "" {
			*field = c.text("utm."+utmNames[i], strings.TrimSpace(*field))
		}
	}
	return u
}

var variantID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$`)

func (c *checker) variants(given []Variant) []Variant {
	if len(given) == 0 || !c.within("variants", "variants", len(given), maxVariants) {
		return nil
	}
	if len(given) == 1 {
		c.invalid("variants", "A split needs at least two variants: the link's own destination is not one of them. Add another.")
	} else if !slices.ContainsFunc(given, func(v Variant) bool { return v.Weight != 0 }) {
		c.invalid("variants", "Every variant has the weight 0. Give at least one a weight.")
	}
	variants, taken := slices.Clone(given), map[string]bool{}
	for i := range variants {
		v, field := &variants[i], fmt.Sprintf("variants.%d.", i)
		v.URL = c.destination(field+"url", v.URL)
		if v.Weight < 0 || v.Weight > maxWeight {
			c.invalid(field+"weight", "The weight is %d. Give one from 0 to %d.", v.Weight, maxWeight)
		}
		switch {
		case v.ID == "":
		case !variantID.MatchString(v.ID):
			c.invalid(field+"id", "A variant's id is 1 to 32 letters, digits, - and _, and begins with a letter or digit.")
		case taken[strings.ToLower(v.ID)]:
			c.invalid(field+"id", "Two variants have the id %q, ignoring case. Give each its own.", v.ID)
		}
		taken[strings.ToLower(v.ID)] = true
	}
	// An id made from the position would hand a removed variant's clicks to the next one.
	for i := range variants {
		if v := &variants[i]; v.ID == "" {
			for sum := sha256.Sum256([]byte(v.URL)); taken[v.ID]; sum = sha256.Sum256(sum[:]) {
				v.ID = hex.EncodeToString(sum[:4])
			}
			taken[v.ID] = true
		}
	}
	return variants
}
