package mongodb

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// BulkRegistry is for a collection that only inserts many T, whose fields are mostly empty and all
// have a name or are inline. It writes the same bytes as the driver's own, and spares two costs:
// a search of each empty field's methods, and decoding each document again for its id.
// So an insert's result has no ids.
func BulkRegistry[T any]() *bson.Registry {
	registry := bson.NewRegistry()
	registry.RegisterTypeEncoder(reflect.TypeFor[T](), fieldsOf(reflect.TypeFor[T](), nil))
	registry.RegisterTypeDecoder(reflect.TypeFor[insertedID](), bson.ValueDecoderFunc(
		func(bson.DecodeContext, bson.ValueReader, reflect.Value) error { return nil }))
	return registry
}

// insertedID is the type into which the driver decodes an inserted document.
type insertedID = struct {
	ID any `bson:"_id"`
}

type taggedField struct {
	name      string
	index     []int
	omitEmpty bool
}

type taggedFields []taggedField

func fieldsOf(t reflect.Type, within []int) (fields taggedFields) {
	for field := range t.Fields() {
		name, flag, _ := strings.Cut(field.Tag.Get("bson"), ",")
		index := slices.Concat(within, field.Index)
		switch {
		case !field.IsExported():
		case flag == "inline":
			fields = append(fields, fieldsOf(field.Type, index)...)
		case name == "" || name == "-" || flag != "" && flag != "omitempty":
			panic(fmt.Sprintf("BulkRegistry cannot read the tag of %s.%s", t, field.Name))
		default:
			fields = append(fields, taggedField{name, index, flag == "omitempty"})
		}
	}
	return fields
}

// EncodeValue leaves the value of each field to the driver.
func (fields taggedFields) EncodeValue(ec bson.EncodeContext, writer bson.ValueWriter, whole reflect.Value) error {
	doc, err := writer.WriteDocument()
	if err != nil {
		return err
	}
	for _, field := range fields {
		value := whole.FieldByIndex(field.index)
		if field.omitEmpty && isEmpty(value) {
			continue
		}
		encoder, err := ec.LookupEncoder(value.Type())
		if err != nil {
			return err
		}
		element, err := doc.WriteDocumentElement(field.name)
		if err != nil {
			return err
		}
		if err := encoder.EncodeValue(ec, element, value); err != nil {
			return err
		}
	}
	return doc.WriteDocumentEnd()
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Struct:
		zeroer, ok := v.Interface().(bson.Zeroer)
		return ok && zeroer.IsZero()
	default:
		return v.IsZero()
	}
}
