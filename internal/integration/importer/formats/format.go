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
	// signatures are sets of normalised column names. A file that has every name of one set comes from this product.
	signatures []string
	// names are the column names that mean a field only in this product's files.
	names map[Field]string
	// byHand marks the fallback for a file that no known program wrote.
	byHand bool
}

var products = []product{
	{format: Hopline, signatures: []string{"url code importedclicks"}},
	{format: Shlink, signatures: []string{"shortcode longurl shorturl"}},
	{
		format:     Bitly,
		signatures: []string{"link destinationurl", "link longurl", "bitlink longurl", "bitlink destinationurl"},
		names:      map[Field]string{fieldShortURL: "link"},
	},
	{format: Dub, signatures: []string{"shortlink destinationurl", "shortlink key url"}},
	{
		format:     YOURLS,
		signatures: []string{"keyword url", "source target hits"},
		names:      map[Field]string{fieldCode: "keyword source"},
	},
	{
		format:     Kutt,
		signatures: []string{"address target"},
		names:      map[Field]string{fieldCode: "address", fieldShortURL: "link"},
	},
	// Rebrandly, TinyURL, Tailscale's golink, Snapp, and the result of an import.
	{format: Generic, signatures: []string{"slashtag", "tinyurl"}},
	{format: Generic, signatures: []string{"short long"}, names: map[Field]string{fieldURL: "long", fieldCode: "short"}},
	{format: Generic, signatures: []string{"shortcode originalurl used"}, names: map[Field]string{fieldClicks: "used"}},
	{format: Generic, signatures: []string{"hoplineoutcome"}},
	{format: Generic, signatures: []string{""}, byHand: true},
}

// recognise returns the first product that has a signature among the normalised column names.
func recognise(products []product, normalised []string) product {
	missing := func(name string) bool { return !slices.Contains(normalised, name) }
	shown := func(signature string) bool { return !slices.ContainsFunc(strings.Fields(signature), missing) }
	return products[slices.IndexFunc(products, func(p product) bool { return slices.ContainsFunc(p.signatures, shown) })]
}
