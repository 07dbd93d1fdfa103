package rest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
)

// maxFields is more than any object here has. It bounds the work that a body of nonsense makes.
const maxFields = 50

// maxItems does the same for the lists within a link, whose own limits the core names.
const maxItems = 100

// An object reads the fields of a JSON object. Unlike a struct with tags, it tells null from
// absent, minds the case of a name, and notices a name that comes twice.
type object struct{ input[json.RawMessage] }

// parseObject takes valid JSON. The path is empty for the body itself.
func parseObject(text []byte, path string) (*object, error) {
	o, what := &object{input[json.RawMessage]{kind: "field", values: map[string]json.RawMessage{}}}, "The request body"
	if path != "" {
		o.path, what = path+".", "`"+path+"`"
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, fault.New(fault.Invalid, "%s must be a JSON object.", what).On(path)
	}
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		if _, twice := o.values[name]; twice {
			return nil, fault.New(fault.Invalid, "%s has a field twice. Give each only once.", what).On(path)
		}
		if len(o.values) == maxFields {
			return nil, fault.New(fault.Invalid, "%s has over %d fields. Put your own data under `metadata`.", what, maxFields).On(path)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("read a field of valid JSON: %w", err)
		}
		o.values[name] = value
	}
	return o, nil
}

// field reads one field. One of the wrong type is noted as a mistake, and given as present
// with the zero value so that it is not also reported missing.
func field[T any](o *object, name, what string) link.Optional[T] {
	raw, given := o.take(name)
	read := link.Optional[T]{Present: given}
	if given && json.Unmarshal(raw, &read.Value) != nil {
		o.mustBe(name, what)
		return link.Set(*new(T))
	}
	return read
}

func (o *object) text(name string) link.Optional[string] {
	raw := o.values[name]
	read := field[string](o, name, "a string")
	// The decoder puts U+FFFD for half a surrogate pair, which would change a destination.
	if strings.ContainsRune(orZero(read), utf8.RuneError) &&
		!bytes.ContainsRune(raw, utf8.RuneError) && !bytes.Contains(bytes.ToLower(raw), []byte(`\ufffd`)) {
		o.mustBe(name, "whole Unicode text, without half of a surrogate pair")
	}
	return read
}

func (o *object) requiredText(name string) string {
	read := o.text(name)
	if read.Value == nil {
		o.refuse(name, "`%s` is required.", o.path+name)
	}
	return orZero(read)
}

func (o *object) texts(name string) link.Optional[[]string] {
	return field[[]string](o, name, "an array of strings")
}

func (o *object) number(name string) link.Optional[int] {
	// GraphQL shows the same values, as 32-bit integers.
	read := field[int32](o, name, "a whole number below 2^31")
	if read.Value == nil {
		return link.Optional[int]{Present: read.Present}
	}
	return link.Set(int(*read.Value))
}

func (o *object) flag(name string) link.Optional[bool] { return field[bool](o, name, "true or false") }

func (o *object) time(name string) link.Optional[time.Time] {
	read := field[instant](o, name, timeExample)
	return link.Optional[time.Time]{Present: read.Present, Value: (*time.Time)(read.Value)}
}

type instant time.Time

func (i *instant) UnmarshalText(text []byte) error {
	t, ok := parseTime(string(text))
	if *i = instant(t); !ok {
		return &time.ParseError{}
	}
	return nil
}

// objects hands each object of a required array to read. It stops at the first item too many.
func (o *object) objects(name string, most int, read func(*object)) {
	raw, _ := o.take(name)
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if opening, _ := decoder.Token(); opening != json.Delim('[') {
		o.mustBe(name, "an array of objects")
		return
	}
	for i := 0; decoder.More(); i++ {
		if i == most {
			o.mistakes = []error{fault.New(fault.LimitExceeded, "`%s` has too many items. Send at most %d at a time.", o.path+name, most).On(o.path + name)}
			return
		}
		var text json.RawMessage
		_ = decoder.Decode(&text) // It is part of valid JSON.
		o.within(text, itemPath(name, i), read)
	}
}

// within reads an object that lies inside o, and takes on its mistakes.
func (o *object) within(text []byte, name string, read func(*object)) {
	inner, err := parseObject(text, o.path+name)
	if err == nil {
		read(inner)
		err = inner.finish()
	}
	o.mistakes = append(o.mistakes, err)
}

// nested reads a field that holds an object.
func nested[T any](o *object, name string, read func(*object) T) link.Optional[T] {
	raw := field[json.RawMessage](o, name, "JSON")
	if raw.Value == nil {
		return link.Optional[T]{Present: raw.Present}
	}
	var value T
	o.within(*raw.Value, name, func(inner *object) { value = read(inner) })
	return link.Set(value)
}

// nestedList reads a field that holds an array of objects.
func nestedList[T any](o *object, name string, read func(*object) T) link.Optional[[]T] {
	if raw, given := o.values[name]; !given || string(raw) == "null" {
		o.take(name)
		return link.Optional[[]T]{Present: given}
	}
	var items []T
	o.objects(name, maxItems, func(item *object) { items = append(items, read(item)) })
	return link.Set(items)
}

func itemPath(array string, i int) string { return fmt.Sprintf("%s[%d]", array, i) }

// orZero reads a field for which absent, null and the zero value mean the same.
func orZero[T any](read link.Optional[T]) T { return ptr.OrZero(read.Value) }
