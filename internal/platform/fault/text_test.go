package fault_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/fault"
)

func TestTextIsHeldToItsEncodingLengthAndCharacters(t *testing.T) {
	for text, want := range map[string][2]fault.Code{
		"":        {},
		"éééé":    {},
		"ééééé":   {fault.LimitExceeded, fault.LimitExceeded},
		"\xff":    {fault.Invalid, fault.Invalid},
		"a\x00":   {fault.Invalid, fault.Invalid},
		"\x1b[0m": {fault.Invalid, fault.Invalid},
		"a\r\n\t": {fault.Invalid, ""},
	} {
		got := [2]fault.Code{fault.CodeOf(fault.CheckLine("f", "text", text, 4)), fault.CodeOf(fault.CheckText("f", "text", text, 4))}
		assert.Equal(t, want, got, "%q", text)
	}
}
