package formats

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// isNull reports whether a cell is a way to write "no value". It is not applied to free text such as a title.
func isNull(cell string) bool {
	switch strings.ToLower(cell) {
	case "null", "none", "nil", "nan", "n/a", "#n/a", "na", "never", "-", "--", "–", "—":
		return true
	default:
		return false
	}
}

func parseFlag(cell string) (value, ok bool) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "1", "1.0", "on", "ja", "oui", "wahr", "vrai", "verdadero":
		return true, true
	case "false", "f", "no", "n", "0", "0.0", "off", "nein", "non", "falsch", "faux", "falso":
		return false, true
	default:
		return false, isNull(cell)
	}
}

// asciiDigits writes the digits of any script as 0 to 9, and full-width signs as plain ones.
// It drops the marks of direction that Arabic and Hebrew dates have between their parts.
func asciiDigits(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
			return r
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		case unicode.IsDigit(r):
			// Unicode keeps each set of digits in order, from its zero.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		default:
			return r
		}
	}, width.Fold.String(text))
}

// count is a whole number, perhaps grouped (in India by twos), perhaps with zero decimals.
// A count has no fraction, so 1.234 and 1,234 are both over a thousand.
var count = regexp.MustCompile(`^\+?(\d+|[1-9]\d{0,2}(?:[,.'’٬_ \x{a0}\x{202f}\x{2009}]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:[.,]00?)?$`)

var exponent = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[eE]\+?(\d\d?)$`)

func parseCount(cell string) (int64, error) {
	// A JavaScript client would round a count of more bits.
	const bits = 53
	n, err := strconv.ParseUint(cell, 10, bits)
	if err == nil || isNull(cell) {
		return int64(n), nil
	}
	cell = asciiDigits(cell)
	// 1.20E+02 has all its digits, but 1.23E+05 has been rounded.
	if m := exponent.FindStringSubmatch(cell); m != nil && len(m[2]) >= number(m[3]) {
		if whole := number(m[3]); strings.Trim(m[2][whole:], "0") == "" {
			cell = m[1] + m[2][:whole]
		}
	}
	if match := count.FindStringSubmatch(cell); match != nil {
		digits := strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return r
			}
			return -1
		}, match[1])
		if n, err := strconv.ParseUint(digits, 10, bits); err == nil {
			return int64(n), nil
		}
	}
	return 0, errors.New("is not a count. Write a whole number, such as 1234")
}

// maxListed is far more codes or tags than a link may have. It bounds the work of one cell.
const maxListed = 1000

var errTooMany = fmt.Errorf("has more than %d items", maxListed)

// separators are tried in order, so that "a, b|c" has a tag with a comma in it.
var separators = []string{"|", ",", ";", "\n"}

// JoinList writes tags or codes as one cell that an import reads back the same.
func JoinList(items []string) string {
	cell := strings.Join(items, ", ")
	if !strings.ContainsAny(strings.Join(items, ""), `|,;[\`+"\n") {
		return cell
	}
	list, _ := json.Marshal(items) // Strings cannot fail.
	return string(list)
}

func splitList(cell string) ([]string, error) {
	items, isJSON := splitJSONList(cell)
	if !isJSON {
		if strings.HasPrefix(cell, "[{") {
			return nil, errors.New("is not a list of names")
		}
		items = []string{cell}
		for _, separator := range separators {
			if strings.Contains(cell, separator) {
				items = strings.Split(cell, separator)
				break
			}
		}
	}
	var list []string
	for _, item := range items {
		if item = strings.Trim(item, padding); item != "" {
			list = append(list, strings.ReplaceAll(item, "\u00a0", " "))
		}
	}
	if len(list) > maxListed {
		return nil, errTooMany
	}
	return list, nil
}

// splitJSONList reads strings, numbers, and objects with a name, as Dub's API gives tags.
func splitJSONList(cell string) (items []string, ok bool) {
	var values []json.RawMessage
	if cell[0] != '[' || json.Unmarshal([]byte(cell), &values) != nil {
		return nil, false
	}
	for _, value := range values {
		var item struct{ Name string }
		switch {
		case value[0] == '{':
			if json.Unmarshal(value, &item) != nil || item.Name == "" {
				return nil, false
			}
		case json.Unmarshal(value, &item.Name) != nil:
			item.Name = string(value)
		}
		items = append(items, item.Name)
	}
	return items, true
}
