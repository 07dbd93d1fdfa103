package formats

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"hopline/internal/platform/fault"
)

// mapper chooses a column for each field.
type mapper struct {
	columns []string
	// normalised holds each column's name after [normaliseName].
	normalised []string
	columnInfo []columnStats
	// chosen maps a field to the index of its column, or to -1 if the caller has left the field out.
	chosen map[Field]int
	// fixed marks the columns that the caller chose, which serve no other field.
	fixed    []bool
	problems []error
}

// mapColumns sets the layout's format and mapping. It applies the caller's choices first, then the product's
// column names, then the common names. Finally it looks for the destination column by its content.
func (p *Layout) mapColumns(options Options, columnInfo []columnStats) error {
	m := mapper{columns: p.Columns, columnInfo: columnInfo, chosen: map[Field]int{}, fixed: make([]bool, len(p.Columns))}
	for _, name := range p.Columns {
		m.normalised = append(m.normalised, normaliseName(name))
	}
	if m.isBareYOURLSTable() {
		copy(m.normalised, []string{"keyword", "url", "title", "timestamp", "ip", "clicks"})
	} else if m.isBareYOURLSLog() {
		copy(m.normalised, []string{"clickid", "clicktime", "shorturl", "referrer", "useragent", "ipaddress", "countrycode"})
	}
	for _, c := range options.Mapping {
		m.assign(c)
	}
	if p.Kind = cmp.Or(options.Kind, m.kind()); p.Kind == Clicks {
		return p.mapClickColumns(&m)
	}

	product := recognise(products, m.normalised)
	_, explicit := m.chosen[fieldURL]
	for _, f := range fields {
		m.chooseByName(f.field, product.names[f.field])
	}
	for _, f := range fields {
		m.chooseByName(f.field, f.names)
	}
	if !explicit {
		m.findDestination(product.format)
	}

	p.Format, p.ByHand, p.Mapping = product.format, product.byHand, nil
	for _, f := range fields {
		if index, ok := m.chosen[f.field]; ok && index >= 0 {
			p.Mapping = append(p.Mapping, Column{Field: f.field, Name: p.Columns[index]})
		}
	}
	if len(m.problems) == 0 && p.column(fieldURL) < 0 {
		m.refuse("No column is known to hold the destination. Name it url in a header row, or choose it in the mapping. Its columns are: %s.", listed(p.Columns))
	}
	return errors.Join(m.problems...)
}

// isBareYOURLSTable recognises YOURLS's table by its cells, since phpMyAdmin exports it without a header by default.
func (m *mapper) isBareYOURLSTable() bool {
	if len(m.columns) < 6 || m.columns[1] != "Column 2" || !m.columnInfo[1].holdsURLs() {
		return false
	}
	_, notAddress := netip.ParseAddr(m.columnInfo[4].first)
	_, notCount := parseCount(m.columnInfo[5].first)
	return notAddress == nil && notCount == nil
}

func (m *mapper) assign(c Column) {
	index := slices.Index(m.columns, c.Name)
	if index < 0 && normaliseName(c.Name) != "" {
		index = slices.Index(m.normalised, normaliseName(c.Name))
	}
	switch m.chosen[c.Field] = index; {
	case index >= 0:
		m.fixed[index] = true
	case c.Name != "":
		m.refuse("The file has no column %q. Its columns are: %s.", c.Name, listed(m.columns))
	}
}

func (m *mapper) chooseByName(field Field, names string) {
	for name := range strings.FieldsSeq(names) {
		index := slices.Index(m.normalised, name)
		if _, done := m.chosen[field]; done || index < 0 || m.fieldAt(index) != "" {
			continue
		}
		m.chosen[field] = index
		for other := index + 1; other < len(m.columns); other++ {
			if m.normalised[other] == name || strings.EqualFold(m.columns[other], m.columns[index]+" (2)") {
				m.refuse("The columns %q and %q could both be the field %q. Choose one in the mapping.", m.columns[index], m.columns[other], field.words())
				break
			}
		}
	}
}

func (m *mapper) fieldAt(column int) Field {
	for field, index := range m.chosen {
		if index == column {
			return field
		}
	}
	return ""
}

// destinationLike matches a column name which suggests that a column called "url" holds the old short URLs instead.
var destinationLike = regexp.MustCompile(`redirect|goesto|landing|original|dest|target|long|final`)

// findDestination maps the destination to the only column of URLs, unless an unambiguous name has
// already chosen one. A column of bare host names is never chosen, but it makes the choice ambiguous.
func (m *mapper) findDestination(format Format) {
	named, isNamed := m.chosen[fieldURL]
	ambiguous := isNamed && slices.Contains(strings.Fields(ambiguousURLNames), m.normalised[named])
	if isNamed && (format != Generic || m.columnInfo[named].sampled == 0 || !ambiguous && m.normalised[named] != "url") {
		return
	}
	isCandidate := func(i int) bool {
		switch {
		case !isNamed:
			return m.mayBeDestination(i)
		case i == named:
			return !ambiguous || m.columnInfo[i].addresses > 0
		default:
			return m.mayBeDestination(i) && m.columnInfo[i].holdsURLs() && (ambiguous || destinationLike.MatchString(m.normalised[i]))
		}
	}
	var found []int
	var examples []string
	for i, name := range m.columns {
		if len(m.columns) == 1 || isCandidate(i) {
			found, examples = append(found, i), append(examples, fmt.Sprintf("%q (%.100s)", name, m.columnInfo[i].first))
		}
	}
	switch {
	case len(m.columns) > 1 && !slices.ContainsFunc(found, func(i int) bool { return m.columnInfo[i].holdsURLs() }):
	case len(found) == 1:
		delete(m.chosen, m.fieldAt(found[0]))
		m.chosen[fieldURL] = found[0]
	case len(found) > 1:
		delete(m.chosen, fieldURL)
		m.refuse("Which column is the destination? These hold URLs: %s. Choose it in the mapping, where a column of old short URLs can be the short URL.", listed(examples))
	}
}

// mayBeDestination reports whether a column holds URLs or hosts and is not mapped to another field that takes them.
func (m *mapper) mayBeDestination(column int) bool {
	otherURLs := slices.Contains([]Field{fieldCode, fieldCodes, fieldShortURL, fieldDomain, fieldFallbackURL}, m.fieldAt(column))
	return m.columnInfo[column].holdsAddresses() && !otherURLs && !m.fixed[column] && !IsResultColumn(m.columns[column])
}

func (m *mapper) refuse(format string, args ...any) {
	m.problems = append(m.problems, invalid("mapping", format, args...))
}

func listed(names []string) string {
	const most = 30
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func invalid(field Field, format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On(string(field))
}
