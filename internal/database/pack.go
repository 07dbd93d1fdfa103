package database

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// Packer encodes a struct to the same bytes as the driver. It is for large inserts of a struct whose
// fields are mostly empty, where the driver spends its time searching each field's methods.
type Packer[T any] struct{ fields []packedField }

type packedField struct {
	name      string
	index     []int
	omitEmpty bool
	// plain means that the type has no encoding of its own.
	plain bool
}

// NewPacker reads T's tags. Every exported field must have a name or be inline.
func NewPacker[T any]() Packer[T] { return Packer[T]{packedFields(reflect.TypeFor[T](), nil)} }

func packedFields(t reflect.Type, within []int) (fields []packedField) {
	for field := range t.Fields() {
		name, flag, _ := strings.Cut(field.Tag.Get("bson"), ",")
		index := slices.Concat(within, field.Index)
		switch {
		case !field.IsExported():
		case flag == "inline":
			fields = append(fields, packedFields(field.Type, index)...)
		case name == "" || name == "-" || flag != "" && flag != "omitempty":
			panic(fmt.Sprintf("the tag of %s.%s cannot be packed", t, field.Name))
		default:
			fields = append(fields, packedField{name, index, flag == "omitempty", !encodesItself(field.Type)})
		}
	}
	return fields
}

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[bson.ValueMarshaler]()) || t.Implements(reflect.TypeFor[bson.Marshaler]())
}

// Pack returns the value as a document.
func (p Packer[T]) Pack(value *T) (bson.Raw, error) {
	whole := reflect.ValueOf(value).Elem()
	start, doc := bsoncore.AppendDocumentStart(make([]byte, 0, 512))
	for _, field := range p.fields {
		v := whole.FieldByIndex(field.index)
		if field.omitEmpty && isEmpty(v) {
			continue
		}
		var err error
		if doc, err = field.appendTo(doc, v); err != nil {
			return nil, fmt.Errorf("encode %s: %w", field.name, err)
		}
	}
	return bsoncore.AppendDocumentEnd(doc, start)
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Struct:
		zeroer, ok := v.Addr().Interface().(bson.Zeroer)
		return ok && zeroer.IsZero()
	default:
		return v.IsZero()
	}
}

// appendTo writes the commonest kinds itself, and leaves the others to the driver.
func (f packedField) appendTo(doc []byte, v reflect.Value) ([]byte, error) {
	switch kind := v.Kind(); {
	case !f.plain:
	case kind == reflect.String:
		return bsoncore.AppendStringElement(doc, f.name, v.String()), nil
	case kind == reflect.Int64:
		return bsoncore.AppendInt64Element(doc, f.name, v.Int()), nil
	case kind == reflect.Bool:
		return bsoncore.AppendBooleanElement(doc, f.name, v.Bool()), nil
	case v.Type() == reflect.TypeFor[[]byte]() && !v.IsNil():
		return bsoncore.AppendBinaryElement(doc, f.name, bson.TypeBinaryGeneric, v.Bytes()), nil
	case v.Type() == reflect.TypeFor[[]string]() && !v.IsNil():
		start, doc := bsoncore.AppendArrayElementStart(doc, f.name)
		for i := range v.Len() {
			doc = bsoncore.AppendStringElement(doc, strconv.Itoa(i), v.Index(i).String())
		}
		return bsoncore.AppendArrayEnd(doc, start)
	}
	kind, data, err := bson.MarshalValue(v.Interface())
	return bsoncore.AppendValueElement(doc, f.name, bsoncore.Value{Type: bsoncore.Type(kind), Data: data}), err
}
