package link

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

func TestEveryFieldOfSettingsHasOneRowInTheTable(t *testing.T) {
	var s Settings
	var inType, inTable []any
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if !field.Anonymous {
			inType = append(inType, reflect.ValueOf(&s).Elem().FieldByIndex(field.Index).Addr().Interface())
		}
	}
	for _, f := range Fields {
		inTable = append(inTable, f.In(&s))
	}
	require.Len(t, inTable, len(inType))
	for _, pointer := range inType {
		assert.True(t, slices.Contains(inTable, pointer), "a %T of Settings is not in Fields", pointer)
	}
}

func TestEveryFieldIsStoredAtItsPathAndCountsInTheDigests(t *testing.T) {
	for _, f := range Fields {
		var s Settings
		fill(f.value(&s))
		_, err := bson.Raw(marshal(&s)).LookupErr(strings.Split(f.Path(), ".")...)
		assert.NoError(t, err, "the path of %s", f.Name)
		assert.Equal(t, []string{f.Name}, s.ChangesTo(Settings{}))
		if f.Name != "disabled" {
			assert.NotEqual(t, Settings{}.Digest(), s.Digest(), f.Name)
			assert.NotEqual(t, Input{}.Digest(""), Input{Settings: s}.Digest(""), f.Name)
		}
	}
}

// fill gives v, or its first part, a value that is not zero.
func fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 0)))
	case v.Kind() == reflect.Struct:
		fill(v.Field(0))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(1)
	}
}
