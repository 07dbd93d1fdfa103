package exporter

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"hopline/internal/click"
)

// dimensionColumns has each dimension's column, in the order of [click.Dimensions].
var dimensionColumns = func() (columns []string) {
	for d := range click.Dimensions {
		columns = append(columns, d.Describe().Column)
	}
	return columns
}()

// labelled is a row that is followed by a column for each dimension.
type labelled struct {
	exported
	labels *click.Labels
}

func (l labelled) cells() []string {
	cells := slices.Grow(l.exported.cells(), int(click.Dimensions))
	for d := range click.Dimensions {
		cells = append(cells, *l.labels.In(d))
	}
	return cells
}

// labelObject has the fields of [click.Labels] under their columns' names, which may differ from those in the API.
var labelObject = func() reflect.Type {
	var fields []reflect.StructField
	for _, column := range dimensionColumns {
		fields = append(fields, reflect.StructField{Name: strings.ToUpper(column), Type: reflect.TypeFor[string](), Tag: reflect.StructTag(`json:"` + column + `"`)})
	}
	return reflect.StructOf(fields)
}()

// MarshalJSON writes the row's fields and the labels as one object.
func (l labelled) MarshalJSON() ([]byte, error) {
	labels := reflect.New(labelObject).Elem()
	for d := range click.Dimensions {
		labels.Field(int(d)).SetString(*l.labels.In(d))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := errors.Join(encoder.Encode(l.exported), encoder.Encode(labels.Interface()))
	return bytes.Replace(text.Bytes(), []byte("}\n{"), []byte(","), 1), err // Inside an object, a line break is always escaped.
}
