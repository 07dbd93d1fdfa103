package sheet

import (
	"encoding/json"
	"slices"
	"strings"
)

// keys turns objects into rows, giving each new key the next column.
type keys struct {
	reader *Reader
	// index maps a key in lower case to its column.
	index map[string]int
}

func (k *keys) row(line int, text string) Row {
	row := Row{Line: line}
	raw := json.RawMessage(strings.TrimSpace(text))
	var object map[string]json.RawMessage
	if raw[0] == '"' && json.Valid(raw) {
		object = map[string]json.RawMessage{"url": raw}
	} else if err := json.Unmarshal(raw, &object); err != nil || object == nil {
		row.Err = badFile("Line %d is not a whole JSON object.", line)
		return row
	} else {
		row.JSON = raw
	}

	k.addColumns(object, text)
	row.Cells = make([]string, len(k.reader.columns))
	for key, value := range object {
		column, ok := k.index[strings.ToLower(key)]
		switch cell := cellOf(value); {
		case !ok:
			row.Err = badFile("Line %d has a key of over %d bytes, or takes the file past %d different keys.", line, maxNameSize, maxColumns)
		case cell == "":
		case row.Cells[column] != "":
			row.Cells[column] = min(row.Cells[column], cell) // Choose one regardless of the map's order.
			row.Err = badFile("Line %d has the key %q twice.", line, k.reader.columns[column])
		default:
			row.Cells[column] = cell
		}
	}
	return row
}

// addColumns adds a column for each new key, in the order of the text, so that every reading gives the same columns.
func (k *keys) addColumns(object map[string]json.RawMessage, text string) {
	var added []string
	for key := range object {
		if _, ok := k.index[strings.ToLower(key)]; !ok {
			added = append(added, key)
		}
	}
	if len(added) == 0 || len(k.index)+len(added) > maxColumns {
		return
	}
	places := make(map[string]int, len(added))
	for _, key := range added {
		places[key] = strings.Index(text, `"`+key+`"`)
	}
	slices.Sort(added)
	slices.SortStableFunc(added, func(a, b string) int { return places[a] - places[b] })
	for _, key := range added {
		if _, ok := k.index[strings.ToLower(key)]; !ok && len(key) <= maxNameSize {
			k.index[strings.ToLower(key)] = len(k.reader.columns)
			k.reader.columns = append(k.reader.columns, key)
		}
	}
}

// cellOf returns a string's text, "" for null, and the JSON of any other value.
func cellOf(value json.RawMessage) string {
	if value[0] != '"' && value[0] != 'n' {
		return string(value)
	}
	if value[0] == '"' && !slices.Contains(value, '\\') {
		return string(value[1 : len(value)-1])
	}
	var text string
	_ = json.Unmarshal(value, &text) // It was checked with its object.
	return text
}
