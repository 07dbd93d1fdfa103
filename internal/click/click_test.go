package click_test

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hopline/internal/click"
	"hopline/internal/dev/testenv/property"
	"hopline/internal/link"
)

func pack(clicks []click.Click) []byte {
	var packer click.Packer
	for i := range clicks {
		packer.Add(&clicks[i])
	}
	return packer.Take()
}

func unpack(packs ...[]byte) ([]click.Click, error) {
	var list click.List
	for _, packed := range packs {
		if err := list.Unpack(packed); err != nil {
			return nil, err
		}
	}
	clicks := []click.Click{}
	for _, c := range list.All {
		clicks = append(clicks, *c)
	}
	return clicks, nil
}

var sample = []click.Click{
	{Position: 0, At: 1718020800000, Visitor: 0x010203040506, Link: " a", Workspace: "w", Traits: click.Traits{"x.org", "mobile"}},
	{Position: 1, At: 1718020799999, Visitor: 7, Bot: true, Link: " a", Workspace: "w", Alias: "b", Traits: click.Traits{"x.org"}},
	{Position: 9, At: 1718020800100, Link: " a", Workspace: "w", Traits: click.Traits{click.Device: "mobile", click.City: "Oslo, NO"}},
}

func TestPackedClicksComeBackAsTheyWere(t *testing.T) {
	t.Parallel()
	word := rapid.OneOf(rapid.SampledFrom([]string{"", "a", "b"}), rapid.String())
	clicks := rapid.SliceOf(rapid.Custom(func(t *rapid.T) click.Click {
		c := click.Click{
			Position: rapid.Int64().Draw(t, "position"), At: rapid.Int64().Draw(t, "at"), Bot: rapid.Bool().Draw(t, "bot"),
			Visitor: rapid.Uint64Max(1<<48-1).Draw(t, "visitor"), Link: link.ID(word.Draw(t, "link")), Alias: word.Draw(t, "alias"),
		}
		for d := range c.Traits {
			c.Traits[d] = word.Draw(t, "trait")
		}
		return c
	}))
	property.Check(t, func(t *rapid.T) {
		first, second := clicks.Draw(t, "first"), clicks.Draw(t, "second")
		got, err := unpack(pack(first), pack(second))
		require.NoError(t, err)
		require.Equal(t, append(append([]click.Click{}, first...), second...), got)
	})
}

func TestTheStoredFormatDoesNotDrift(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "016c80f8a7a08064060504030201010220610201770305782e6f726704066d6f62696c65"+
		"510107000000000005016200"+
		"f2080eca0100000000000000000406084f736c6f2c204e4f", hex.EncodeToString(pack(sample)))
}

func TestAPackThatCannotBeReadIsAnError(t *testing.T) {
	t.Parallel()
	packed := pack(sample)
	_, err := unpack(packed[:len(packed)-1])
	assert.ErrorContains(t, err, "damaged")

	packed[0]++
	_, err = unpack(packed)
	assert.ErrorContains(t, err, "format 2")
}

func FuzzUnpack(f *testing.F) {
	f.Add(pack(sample))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if clicks, err := unpack(packed); err == nil {
			again, err := unpack(pack(clicks))
			require.NoError(t, err)
			require.Equal(t, clicks, again)
		}
	})
}
