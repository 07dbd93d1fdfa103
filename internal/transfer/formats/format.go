package formats

import (
	"errors"
	"slices"
	"strings"

	"hopline/internal/fault"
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
	{format: Generic, signs: []string{""}},
}

// recognise returns the first product whose signs the names show.
func recognise(folded []string) product {
	missing := func(name string) bool { return !slices.Contains(folded, name) }
	shown := func(sign string) bool { return !slices.ContainsFunc(strings.Fields(sign), missing) }
	return products[slices.IndexFunc(products, func(p product) bool { return slices.ContainsFunc(p.signs, shown) })]
}

// mapColumns fills the plan's format and mapping: the caller's choices first, then the
// product's names, then the common ones. A column that the caller chose serves no other field.
func (p *Plan) mapColumns(options Options) error {
	folded := make([]string, len(p.Columns))
	for i, name := range p.Columns {
		folded[i] = fold(name)
	}
	product := recognise(folded)

	var problems []error
	chosen := map[Field]int{}
	taken := make([]bool, len(p.Columns))
	for _, c := range options.Mapping {
		index := -1
		if c.Name != "" {
			if index = p.find(c.Name, folded); index < 0 {
				problems = append(problems, invalid("mapping", "The file has no column %q. %s", c.Name, p.listColumns()))
			} else {
				taken[index] = true
			}
		}
		chosen[c.Field] = index
	}
	choose := func(field Field, names string) {
		for name := range strings.FieldsSeq(names) {
			index := slices.Index(folded, name)
			if _, done := chosen[field]; done || index < 0 || taken[index] {
				continue
			}
			chosen[field], taken[index] = index, true
			if twin := p.twin(index, folded); twin != "" {
				problems = append(problems, invalid("mapping", "The columns %q and %q could both be %s. Map %[3]s to one of them.",
					p.Columns[index], twin, field))
			}
		}
	}
	for _, f := range fields {
		choose(f.field, product.names[f.field])
	}
	for _, f := range fields {
		choose(f.field, f.names)
	}
	if _, ok := chosen[fieldURL]; !ok && len(p.Columns) == 1 {
		chosen = map[Field]int{fieldURL: 0}
	}

	p.Format, p.Mapping = product.format, nil
	for _, f := range fields {
		if index, ok := chosen[f.field]; ok && index >= 0 {
			p.Mapping = append(p.Mapping, Column{Field: f.field, Name: p.Columns[index]})
		}
	}
	if len(problems) == 0 && p.column(fieldURL) < 0 {
		return invalid("mapping", "No column is known to hold the destination. Name it url in a header row, or map url to it. %s", p.listColumns())
	}
	return errors.Join(problems...)
}

func (p *Plan) find(name string, folded []string) int {
	if index := slices.Index(p.Columns, name); index >= 0 || fold(name) == "" {
		return index
	}
	return slices.Index(folded, fold(name))
}

// twin returns a later column with the same name, if there is one.
func (p *Plan) twin(index int, folded []string) string {
	for i := index + 1; i < len(folded); i++ {
		if folded[i] == folded[index] || strings.EqualFold(p.Columns[i], p.Columns[index]+" (2)") {
			return p.Columns[i]
		}
	}
	return ""
}

// column returns the index of a field's column, or -1.
func (p *Plan) column(field Field) int {
	for _, c := range p.Mapping {
		if c.Field == field {
			return slices.Index(p.Columns, c.Name)
		}
	}
	return -1
}

func (p *Plan) listColumns() string {
	const most = 30
	if len(p.Columns) > most {
		return "Its first columns are: " + strings.Join(p.Columns[:most], ", ") + "."
	}
	return "Its columns are: " + strings.Join(p.Columns, ", ") + "."
}

func invalid(field Field, format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On(string(field))
}
