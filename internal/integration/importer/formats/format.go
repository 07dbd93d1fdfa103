package formats

import (
	"slices"
	"strings"
)

// Format is the product that wrote a file. The values are part of the public API.
type Format string

// The formats. A [Generic] file is read by its column names alone.
const (
	Hopline Format = "HOPLINE"
	Bitly   Format = "BITLY"
	Shlink  Format = "SHLINK"
	Dub     Format = "DUB"
	YOURLS  Format = "YOURLS"
	Kutt    Format = "KUTT"
	Generic Format = "GENERIC"
)

type product struct {
	format Format
	// signs are sets of folded names. A file that has all of one set is the product's.
	signs []string
	// names are those that mean something else in other files.
	names map[Field]string
	// byHand marks the file that no known program wrote.
	byHand bool
}

var products = []product{
	{format: Hopline, signs: []string{"url code importedclicks"}},
	{format: Shlink, signs: []string{"shortcode longurl shorturl"}},
	{
		format: Bitly,
		signs:  []string{"link destinationurl", "link longurl", "bitlink longurl", "bitlink destinationurl"},
		names:  map[Field]string{fieldShortURL: "link"},
	},
	{format: Dub, signs: []string{"shortlink destinationurl", "shortlink key url"}},
	{
		format: YOURLS,
		signs:  []string{"keyword url", "source target hits"},
		names:  map[Field]string{fieldCode: "keyword source"},
	},
	{
		format: Kutt,
		signs:  []string{"address target"},
		names:  map[Field]string{fieldCode: "address", fieldShortURL: "link"},
	},
	// Rebrandly, TinyURL, Tailscale's golink, Snapp, and the result of an import.
	{format: Generic, signs: []string{"slashtag", "tinyurl"}},
	{format: Generic, signs: []string{"short long"}, names: map[Field]string{fieldURL: "long", fieldCode: "short"}},
	{format: Generic, signs: []string{"shortcode originalurl used"}, names: map[Field]string{fieldClicks: "used"}},
	{format: Generic, signs: []string{"hoplineoutcome"}},
	{format: Generic, signs: []string{""}, byHand: true},
}

// recognise returns the first product whose signs the names show.
func recognise(folded []string) product {
	missing := func(name string) bool { return !slices.Contains(folded, name) }
	shown := func(sign string) bool { return !slices.ContainsFunc(strings.Fields(sign), missing) }
	return products[slices.IndexFunc(products, func(p product) bool { return slices.ContainsFunc(p.signs, shown) })]
}
