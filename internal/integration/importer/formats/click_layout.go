package formats

import (
	"errors"
	"slices"
	"strings"

	"hopline/internal/click"
)

// Kind says what a file's rows are. The values are part of the public API.
type Kind string

// The kinds.
const (
	Links  Kind = "LINKS"
	Clicks Kind = "CLICKS"
)

// The fields of a click, beside its code, short URL and domain, and one for each dimension that is not derived.
const (
	fieldAt          Field = "at"
	fieldReferrer    Field = "referrer"
	fieldUserAgent   Field = "userAgent"
	fieldBot         Field = "bot"
	fieldAddress     Field = "address"
	fieldDestination Field = "destination"
	fieldLocation    Field = "location"
	fieldType        Field = "type"
)

type clickField struct {
	field Field
	// names are as in [fields].
	names string
}

var clickFields = func() []clickField {
	all := []clickField{
		{fieldAt, "at clicktime date"},
		{fieldCode, "code shortcode"},
		{fieldShortURL, "shorturl visitedurl"},
		{fieldDomain, "domain"},
		{fieldReferrer, "referrer referer"},
		{fieldUserAgent, "useragent"},
		{fieldBot, "bot potentialbot"},
		{fieldAddress, "ipaddress remoteaddr ip"},
		{fieldDestination, "redirecturl"},
		{fieldLocation, "visitlocation"},
		{fieldType, "type"},
	}
	for d := range labelled.All {
		names := normaliseName(d.Describe().Column)
		if d == click.Country {
			names = "countrycode " + names
		}
		all = append(all, clickField{fieldOf(d), names})
	}
	return all
}()

// labelled has the dimensions that a file can give as the APIs show them.
const labelled = click.EveryDimension &^ click.Derived &^ (1 << click.Referrer)

func fieldOf(d click.Dimension) Field { return Field(d.Describe().Column) }

var clickProducts = []product{
	{format: Hopline, signatures: []string{"at code bot referrer", "at shorturl bot referrer"}},
	{format: Shlink, signatures: []string{"date referer useragent", "date referer potentialbot", "date referer visitedurl"}},
	{format: YOURLS, signatures: []string{"clicktime shorturl"}, names: map[Field]string{fieldCode: "shorturl"}},
	{format: Generic, signatures: []string{""}},
}

// Fields returns every field that a column of such a file can be mapped to.
func (k Kind) Fields() (all []Field) {
	if k != Clicks {
		return Fields()
	}
	for _, f := range clickFields {
		all = append(all, f.field)
	}
	return all
}

// isBareYOURLSLog is [mapper.isBareYOURLSTable] for the table of clicks. It goes by the column of addresses,
// so that no fault in another lets a log be stored as it is.
func (m *mapper) isBareYOURLSLog() bool {
	return len(m.columns) >= 7 && m.columns[1] == "Column 2" && 2*m.columnInfo[5].visitors > m.columnInfo[5].sampled
}

// isVisitor reports whether a cell is an IP address, or the pseudonym of one.
func isVisitor(cell string) bool {
	_, isAddress := parseAddress([]byte(cell))
	return isAddress || strings.HasPrefix(cell, pseudonymPrefix)
}

// kind goes by the columns. A whole database of YOURLS has both its tables, and its links are needed first.
func (m *mapper) kind() Kind {
	if recognise(clickProducts, m.normalised).format == Generic || recognise(products, m.normalised).format == YOURLS {
		return Links
	}
	return Clicks
}

// mapClickColumns is the rest of [Layout.mapColumns] for a file of clicks.
func (p *Layout) mapClickColumns(m *mapper) error {
	product := recognise(clickProducts, m.normalised)
	for _, f := range clickFields {
		m.chooseByName(f.field, product.names[f.field])
	}
	p.Format, p.Mapping = product.format, nil
	for _, f := range clickFields {
		m.chooseByName(f.field, f.names)
		if index, ok := m.chosen[f.field]; ok && index >= 0 {
			p.Mapping = append(p.Mapping, Column{Field: f.field, Name: p.Columns[index]})
		}
	}
	switch {
	case len(m.problems) > 0:
	case p.column(fieldAt) < 0 || p.column(fieldReferrer) < 0:
		m.refuse("A file of clicks needs the columns of their times and referrers, by which a click is known again. Its columns are: %s.", listed(p.Columns))
	case p.column(fieldCode) < 0 && p.column(fieldShortURL) < 0:
		m.refuse("No column says which link was clicked. Add one named shortCode, or choose it in the mapping. Its columns are: %s.", listed(p.Columns))
	}
	return errors.Join(m.problems...)
}

// hasAddresses reports whether the file is one of clicks with their visitors' IP addresses.
func (p *Layout) hasAddresses() bool { return p.Kind == Clicks && p.column(fieldAddress) >= 0 }

// followsFromOthers reports whether a column of clicks says nothing that the imported ones do not.
func followsFromOthers(column string) bool {
	return slices.Contains([]string{"clickid", "linkid", "externalid", "site", "channel"}, normaliseName(column))
}
