package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// otherColumn is a column that is not imported. It may still say that a link is closed, or does more than redirect.
type otherColumn struct {
	index int
	// read takes a cell that is not empty.
	read func(r *row, cell string)
}

// flagNamed is a pattern for the folded name of a column that flags one of some words, such as is_blocked and disabledAt.
func flagNamed(words ...string) string {
	return `^(link|url)?(is|has|was|requires?|needs)?(` + strings.Join(words, "|") + `)(at|on|date|time|by|byid|flag|hash|reason|required)?$`
}

// meanings has what a column's folded name may mean. The first that matches counts.
var meanings = []struct {
	name *regexp.Regexp
	read func(r *row, cell string)
}{
	// Such as never_expires and expired_url.
	{regexp.MustCompile(`^(is)?(un|no|not|never)(deleted|password|banned|expir)|passwordless|expir[a-z]*(url|link|redirect|message)`), (*row).readOtherText},
	{regexp.MustCompile(`deleted|deletion|` + flagNamed(deletedWords...)), ifAffirmed((*row).skipForOther)},
	{regexp.MustCompile(`password|` + flagNamed("pass", "passwd", "pwd", "passcode", "secret", "secretkey", "protected")), func(r *row, cell string) { _ = r.readPassword(cell) }},
	{regexp.MustCompile(`banned|` + flagNamed(disabledWords...)), ifAffirmed((*row).disableForOther)},
	{regexp.MustCompile(flagNamed("active", "enabled", "published") + `|^(link|url|post)?(status|state|visibility)$`), (*row).readOtherStatus},
	{regexp.MustCompile(`^max(clicks|visits|uses|usages)$|^(click|visit|usage)s?limit$|expir.*clicks`), loses("its click limit")},
	{regexp.MustCompile(`expir|^valid(until|till|to)$`), ifAffirmed((*row).readOtherExpiry)},
	{regexp.MustCompile(`^(startsat|valid(since|from))$`), (*row).readOtherStart},
	{regexp.MustCompile(`^(has)?(redirect)?rules$|^(geo|ios|android|devicelongurls)$`), loses("the rules that send some visitors elsewhere")},
	{regexp.MustCompile(`^(test)?variants$`), loses("its variants")},
	{regexp.MustCompile(`^(deeplinks|utm|card|fallbackwhenbroken|forwardquery)$`), loses("that setting")},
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
		for _, meaning := range meanings {
			if meaning.name.MatchString(fold(name)) {
				others = append(others, otherColumn{index, meaning.read})
				break
			}
		}
	}
	return others
}

// readOther takes a formula without a result for a "yes".
func (r *row) readOther(other otherColumn) {
	if cell := cmp.Or(r.cell(""), r.source.Formulas[r.column]); cell != "" {
		other.read(r, cell)
	}
}

func ifAffirmed(read func(*row, string)) func(*row, string) {
	return func(r *row, cell string) {
		if affirms(cell) {
			read(r, cell)
		}
	}
}

func loses(what string) func(*row, string) {
	return ifAffirmed(func(r *row, _ string) {
		r.remark("", "The column %q is not imported, so the link is without %s.", r.layout.Columns[r.column], what)
	})
}

func (r *row) disableForOther(cell string) { r.disable("", cell) }

func (r *row) skipForOther(cell string) { r.Skip = "The link was deleted, says " + r.quote(cell) + "." }

func (r *row) readOtherStatus(cell string) {
	if !r.closeByStatus(cell) && !affirms(cell) && !absent(cell) {
		r.disableForOther(cell)
	}
}

// readOtherText takes only words that can hardly be about anything but the link.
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

// closedInJSON is such a word as an item or a value, or as a key whose value is not empty.
var closedInJSON = regexp.MustCompile(`(?i)"(?:is_?|has_?)?(deleted|protected|password|expired|banned|blocked)"\s*([\],}]|:\s*(true|[1-9]|"[^"]))`)

func (r *row) readOtherExpiry(cell string) {
	flagged, _ := parseFlag(cell)
	expired := flagged && strings.Contains(fold(r.layout.Columns[r.column]), "expired")
	at, err := calendar{order: r.layout.orderOf(r.column), zone: r.dates.zone}.parse(cell)
	switch {
	case !r.ExpiresAt.IsZero() && (!r.ExpiresAt.After(r.layout.Now) || !expired):
	case expired, err == nil && !at.After(r.layout.Now), strings.EqualFold(cell, "expired"):
		r.disableForOther(cell)
	default:
		r.remark("", "%s is not imported, so the link does not expire. To keep it, map expiresAt to that column.", r.quote(cell))
	}
}

func (r *row) readOtherStart(cell string) {
	at, _ := calendar{order: r.layout.orderOf(r.column), zone: r.dates.zone}.parse(cell)
	if r.StartsAt.IsZero() && at.After(r.layout.Now) {
		r.disableForOther(cell)
	}
}
