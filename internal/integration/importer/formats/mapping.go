package formats

import (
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
	// folded are the names that the columns go by.
	folded   []string
	contents []content
	// chosen has -1 for a field that is left out.
	chosen map[Field]int
	// fixed marks the columns that the caller chose, which serve no other field.
	fixed    []bool
	problems []error
}

// mapColumns fills the layout's format and mapping: the caller's choices first, then the
// product's names, then the common ones. The destination is last looked for by its cells.
func (p *Layout) mapColumns(options Options, contents []content) error {
	m := mapper{columns: p.Columns, contents: contents, chosen: map[Field]int{}, fixed: make([]bool, len(p.Columns))}
	for _, name := range p.Columns {
		m.folded = append(m.folded, fold(name))
	}
	if m.isBareYOURLSTable() {
		copy(m.folded, []string{"keyword", "url", "title", "timestamp", "ip", "clicks"})
	}
	product := recognise(m.folded)

	for _, c := range options.Mapping {
		m.assign(c)
	}
	_, told := m.chosen[fieldURL]
	for _, f := range fields {
		m.chooseByName(f.field, product.names[f.field])
	}
	for _, f := range fields {
		m.chooseByName(f.field, f.names)
	}
	if !told {
		m.findDestination(product.format)
	}

	p.Format, p.ByHand, p.Mapping = product.format, product.byHand, nil
	for _, f := range fields {
		if index, ok := m.chosen[f.field]; ok && index >= 0 {
			p.Mapping = append(p.Mapping, Column{Field: f.field, Name: p.Columns[index]})
		}
	}
	if len(m.problems) == 0 && p.column(fieldURL) < 0 {
		m.refuse("No column is known to hold the destination. Name it url in a header row, or map url to it. Its columns are: %s.", listed(p.Columns))
	}
	return errors.Join(m.problems...)
}

// isBareYOURLSTable knows that table by its cells, since phpMyAdmin exports it without a header by default.
func (m *mapper) isBareYOURLSTable() bool {
	if len(m.columns) < 6 || m.columns[1] != "Column 2" || !m.contents[1].holdsURLs() {
		return false
	}
	_, notAddress := netip.ParseAddr(m.contents[4].first)
	_, notCount := parseCount(m.contents[5].first)
	return notAddress == nil && notCount == nil
}

func (m *mapper) assign(c Column) {
	index := slices.Index(m.columns, c.Name)
	if index < 0 && fold(c.Name) != "" {
		index = slices.Index(m.folded, fold(c.Name))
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
		index := slices.Index(m.folded, name)
		if _, done := m.chosen[field]; done || index < 0 || m.fieldAt(index) != "" {
			continue
		}
		m.chosen[field] = index
		for twin := index + 1; twin < len(m.columns); twin++ {
			if m.folded[twin] == name || strings.EqualFold(m.columns[twin], m.columns[index]+" (2)") {
				m.refuse("The columns %q and %q could both be %s. Map %[3]s to one of them.", m.columns[index], m.columns[twin], field)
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

// destinationLike is a name that makes a column called url likely to hold the old short URLs.
var destinationLike = regexp.MustCompile(`redirect|goesto|landing|original|dest|target|long|final`)

// findDestination takes the only column of URLs, unless a name has settled the matter.
// A column of bare host names is not taken, but makes the choice doubtful.
func (m *mapper) findDestination(format Format) {
	named, isNamed := m.chosen[fieldURL]
	vague := isNamed && slices.Contains(strings.Fields(vagueURLNames), m.folded[named])
	if isNamed && (format != Generic || m.contents[named].sampled == 0 || !vague && m.folded[named] != "url") {
		return
	}
	isCandidate := func(i int) bool {
		switch {
		case !isNamed:
			return m.mayBeDestination(i)
		case i == named:
			return !vague || m.contents[i].addresses > 0
		default:
			return m.mayBeDestination(i) && m.contents[i].holdsURLs() && (vague || destinationLike.MatchString(m.folded[i]))
		}
	}
	var found []int
	var examples []string
	for i, name := range m.columns {
		if len(m.columns) == 1 || isCandidate(i) {
			found, examples = append(found, i), append(examples, fmt.Sprintf("%q (%.100s)", name, m.contents[i].first))
		}
	}
	switch {
	case len(m.columns) > 1 && !slices.ContainsFunc(found, func(i int) bool { return m.contents[i].holdsURLs() }):
	case len(found) == 1:
		delete(m.chosen, m.fieldAt(found[0]))
		m.chosen[fieldURL] = found[0]
	case len(found) > 1:
		delete(m.chosen, fieldURL)
		m.refuse("Which column is the destination? These hold URLs: %s. Map url to it, and shortUrl to a column of old short URLs.", listed(examples))
	}
}

// mayBeDestination reports whether a column holds addresses that nothing else has a claim to.
func (m *mapper) mayBeDestination(column int) bool {
	otherURLs := slices.Contains([]Field{fieldCode, fieldCodes, fieldShortURL, fieldDomain, fieldFallbackURL}, m.fieldAt(column))
	return m.contents[column].holdsAddresses() && !otherURLs && !m.fixed[column] && !IsResultColumn(m.columns[column])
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
