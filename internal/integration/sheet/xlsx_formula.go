package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type cellFormula struct {
	Text string `xml:",chardata"`
	Type string `xml:"t,attr"`
	// Ref is the range that an array formula fills.
	Ref string `xml:"ref,attr"`
	// SharedID is the same in all cells of a formula that was filled down. Only the first has the Text.
	SharedID string `xml:"si,attr"`
}

type sharedFormula struct {
	text string
	at   cellPos
}

// arrayFormula is a formula that fills a range. The file stores it only in the first cell of the range.
type arrayFormula struct {
	cellRange
	text string
}

var (
	// formulaToken matches a text, a sheet's name in quotes, a word or any other character but a space.
	formulaToken  = regexp.MustCompile(`"(?:[^"]|"")*"|'(?:[^']|'')*'|[\pL\pN_.$]+[(!]?|\S`)
	cellReference = regexp.MustCompile(`^(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})$`)
)

const (
	hyperlinkCall = "HYPERLINK("
	// maxFormulaSize exceeds the 8,192 characters that Excel allows. A longer formula is truncated and never evaluated.
	maxFormulaSize = 32 << 10
)

func callsHyperlink(formula string) bool {
	return strings.Contains(strings.ToUpper(formula), hyperlinkCall)
}

// addFormula sets a cell's formula if its stored result is missing, or may be only the label of a HYPERLINK.
func (s *sheetRows) addFormula(v *value, f *cellFormula, at cellPos) error {
	if f == nil {
		for _, array := range s.arrays.crossing {
			if array.hasColumn(at.column) && v.text != "" {
				v.formula = "={" + array.text + "}"
			}
		}
		return nil
	}
	text, origin := strings.TrimPrefix(f.Text, "="), at
	if len(text) > maxFormulaSize {
		text = strings.ToValidUTF8(text[:maxFormulaSize], "") + "…"
	}
	var err error
	switch {
	case f.Type == "shared" && text == "":
		first, ok := s.shared[f.SharedID]
		if !ok {
			// It could be a HYPERLINK, so its result cannot be trusted.
			*v = value{unknown: true, formula: "=?"}
			return nil
		}
		text, origin = first.text, first.at
	case f.Type == "shared":
		s.shared[f.SharedID] = sharedFormula{text, at}
		err = s.book.reserveRetained(mapEntrySize + len(f.SharedID) + len(text))
	case f.Type == "array" && callsHyperlink(text):
		if cells, badRange := parseRange(f.Ref); badRange == nil && cells.first != cells.last {
			s.arrays.crossing = append(s.arrays.crossing, arrayFormula{cells, text})
			err = cmp.Or(s.book.reserveRetained(rangeSize+len(text)), s.arrays.moveTo(at.line))
		}
	}
	if v.unknown || callsHyperlink(text) {
		v.formula = "=" + moveFormula(text, origin, at)
	}
	return err
}

// moveFormula returns a formula as it reads once it is copied to another cell.
func moveFormula(formula string, from, to cellPos) string {
	if from == to {
		return formula
	}
	return formulaToken.ReplaceAllStringFunc(formula, func(token string) string {
		match := cellReference.FindStringSubmatch(token)
		if match == nil {
			return token
		}
		at, _ := parseCellPos(match[2] + match[4]) // The pattern has checked it.
		if match[1] == "" {
			at.column += to.column - from.column
		}
		if match[3] == "" {
			at.line += to.line - from.line
		}
		return match[1] + columnLetters(at.column) + match[3] + strconv.Itoa(at.line)
	})
}

// evaluate replaces a cell's formula by its text and link, if both can be determined. row holds the cells of its line.
func (v *value) evaluate(row []value, line int) {
	if v.formula == "" || v.failed {
		return
	}
	if !v.unknown && blank(v.text) {
		v.formula = ""
		return
	}
	tokens := formulaToken.FindAllString(strings.TrimPrefix(v.formula, "="), -1)
	var target, label []string
	whole, labelled, calls := false, false, 0
	for i, token := range tokens {
		if strings.EqualFold(token, hyperlinkCall) {
			var length int
			target, label, length = hyperlinkArguments(tokens[i+1:])
			whole = i == 0 && length == len(tokens)-1
			// Each call takes a pass over the rest of the formula.
			const maxCalls = 8
			calls++
			if labelled = calls > maxCalls || length < 0 || !slices.Equal(target, label); whole || labelled {
				break
			}
		}
	}
	text, address, certain := v.text, v.text, !v.unknown && !labelled
	if whole && !certain {
		address, certain = concatenate(target, row, line)
		if v.unknown && certain {
			text, certain = concatenate(label, row, line)
		}
	}
	// An address such as #Sheet2!A1 or [Book2.xlsx]Sheet1!A1 is a place in a workbook.
	if !certain || blank(address) || strings.ContainsAny(address[:1], "#[") {
		return
	}
	v.text, v.formula = text, ""
	if whole && !blank(text) {
		v.link = address
	}
}

// hyperlinkArguments reads up to a call's closing bracket, and returns how many tokens that took,
// or -1. A call without a label shows its target.
func hyperlinkArguments(tokens []string) (target, label []string, length int) {
	depth, comma := 0, -1
	for i, token := range tokens {
		switch {
		case strings.HasSuffix(token, "("):
			depth++
		case token == ")" && depth > 0:
			depth--
		case token == ")" && comma < 0:
			return tokens[:i], tokens[:i], i + 1
		case token == ")":
			return tokens[:comma], tokens[comma+1 : i], i + 1
		case token == "," && depth == 0:
			comma = i
		}
	}
	return nil, nil, -1
}

// concatenate evaluates string literals and cells of the same row joined by &. It reports false for anything else.
func concatenate(tokens []string, row []value, line int) (string, bool) {
	var joined strings.Builder
	for i, token := range tokens {
		switch {
		case joined.Len() > maxFormulaSize:
			return "", false
		case i%2 == 1:
			if token != "&" {
				return "", false
			}
		case len(token) > 1 && token[0] == '"':
			joined.WriteString(strings.ReplaceAll(token[1:len(token)-1], `""`, `"`))
		default:
			// An empty cell is refused too: the address would lack a part.
			at, ok := parseCellPos(strings.ReplaceAll(token, "$", ""))
			if !ok || at.line != line || at.column >= len(row) || row[at.column].operand == "" {
				return "", false
			}
			joined.WriteString(row[at.column].operand)
		}
	}
	return joined.String(), len(tokens)%2 == 1
}
