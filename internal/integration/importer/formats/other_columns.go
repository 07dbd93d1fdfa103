package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// otherColumn is a column that is not imported. It may still show that a link is deleted or restricted, or loses a setting.
type otherColumn struct {
	index int
	// read takes a cell that is not empty.
	read func(r *row, cell string)
}

// flagNamed returns a pattern for the normalised name of a flag column for one of words, such as is_blocked or disabledAt.
func flagNamed(words ...string) string {
	return `^(link|url)?(is|has|was|requires?|needs)?(` + strings.Join(words, "|") + `)(at|on|date|time|by|byid|flag|hash|reason|required)?$`
}

// columnRules says how to read a column that is not imported, by its normalised name. The first match is used.
var columnRules = []struct {
	name *regexp.Regexp
	read func(r *row, cell string)
}{
	// Names such as never_expires and expired_url contain a keyword of the rules below, but do not restrict the link.
	{regexp.MustCompile(`^(is)?(un|no|not|never)(deleted|password|banned|expir)|passwordless|expir[a-z]*(url|link|redirect|message)`), (*row).readOtherText},
	{regexp.MustCompile(`deleted|deletion|` + flagNamed(deletedWords...)), ifTruthy((*row).skipForOther)},
	{regexp.MustCompile(`password|` + flagNamed("pass", "passwd", "pwd", "passcode", "secret", "secretkey", "protected")), func(r *row, cell string) { _ = r.readPassword(cell) }},
	{regexp.MustCompile(`banned|` + flagNamed(disabledWords...)), ifTruthy((*row).disableForOther)},
	{regexp.MustCompile(flagNamed("active", "enabled", "published") + `|^(link|url|post)?(status|state|visibility)$`), (*row).readOtherStatus},
	{regexp.MustCompile(`^max(clicks|visits|uses|usages)$|^(click|visit|usage)s?limit$|expir.*clicks`), remarkLost("its click limit")},
	{regexp.MustCompile(`expir|^valid(until|till|to)$`), ifTruthy((*row).readOtherExpiry)},
	{regexp.MustCompile(`^(startsat|valid(since|from))$`), (*row).readOtherStart},
	{regexp.MustCompile(`^(has)?(redirect)?rules$|^(geo|ios|android|devicelongurls)$`), remarkLost("the rules that send some visitors elsewhere")},
	{regexp.MustCompile(`^(test)?variants$`), remarkLost("its variants")},
	{regexp.MustCompile(`(?i)^(forwardQuery|` + strings.Join(jsonOnlyKeys, "|") + `)$`), remarkLost("that setting")},
	{regexp.MustCompile(`^notexported$`), func(r *row, cell string) {
		r.remark("", "The link had settings that Hopline's CSV does not hold: %.200s. To move them, export the links as JSON Lines.", cell)
	}},
	{regexp.MustCompile(`^utm`), func(*row, string) {}},
	{regexp.MustCompile(``), (*row).readOtherText},
}

func otherColumns(layout *Layout, inJSON bool) (others []otherColumn) {
	for index, name := range layout.Columns {
		if layout.imports(name, inJSON) {
			continue
		}
		for _, rule := range columnRules {
			if rule.name.MatchString(normaliseName(name)) {
				others = append(others, otherColumn{index, rule.read})
				break
			}
		}
	}
	return others
}

// readOther reads a cell of a column that is not imported. A formula with no result counts as true.
func (r *row) readOther(other otherColumn) {
	if cell := cmp.Or(r.cell(""), r.source.Formulas[r.column]); cell != "" {
		other.read(r, cell)
	}
}

func ifTruthy(read func(*row, string)) func(*row, string) {
	return func(r *row, cell string) {
		if isTruthy(cell) {
			read(r, cell)
		}
	}
}

func remarkLost(what string) func(*row, string) {
	return ifTruthy(func(r *row, _ string) {
		r.remark("", "The column %q is not imported, so the link is without %s.", r.layout.Columns[r.column], what)
	})
}

func (r *row) disableForOther(cell string) { r.disable("", cell) }

func (r *row) skipForOther(cell string) { r.Skip = "The link was deleted, says " + r.quote(cell) + "." }

func (r *row) readOtherStatus(cell string) {
	if !r.closeByStatus(cell) && !isTruthy(cell) && !isNull(cell) {
		r.disableForOther(cell)
	}
}

// readOtherText looks in a column of unknown meaning for the few words that clearly restrict a link.
func (r *row) readOtherText(cell string) {
	isCell := func(word string) bool { return strings.EqualFold(word, cell) }
	if slices.ContainsFunc([]string{"deleted", "protected", "password protected", "expired", "banned", "blocked"}, isCell) {
		r.closeByStatus(cell)
	}
	if cell[0] != '{' && cell[0] != '[' {
		return
	}
	for _, match := range closedInJSON.FindAllStringSubmatch(cell, -1) {
		if word := strings.ToLower(match[1]); word == "password" {
			r.lock()
		} else {
			r.closeByStatus(word)
		}
	}
}

// closedInJSON matches one of those words as a JSON item or value, or as a key with a non-empty value.
var closedInJSON = regexp.MustCompile(`(?i)"(?:is_?|has_?)?(deleted|protected|password|expired|banned|blocked)"\s*([\],}]|:\s*(true|[1-9]|"[^"]))`)

func (r *row) readOtherExpiry(cell string) {
	flagged, _ := parseFlag(cell)
	expired := flagged && strings.Contains(normaliseName(r.layout.Columns[r.column]), "expired")
	at, err := dateParser{order: r.layout.orderOf(r.column), zone: r.dates.zone}.parse(cell)
	switch {
	case !r.ExpiresAt.IsZero() && (!r.ExpiresAt.After(r.layout.Now) || !expired):
	case expired, err == nil && !at.After(r.layout.Now), strings.EqualFold(cell, "expired"):
		r.disableForOther(cell)
	default:
		r.remark(fieldExpiresAt, "%s is not imported, so the link does not expire. To keep it, map the expiry to that column.", r.quote(cell))
	}
}

func (r *row) readOtherStart(cell string) {
	at, _ := dateParser{order: r.layout.orderOf(r.column), zone: r.dates.zone}.parse(cell)
	if r.StartsAt.IsZero() && at.After(r.layout.Now) {
		r.disableForOther(cell)
	}
}
