package click_test

import (
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"pgregory.net/rapid"

	"hopline/internal/click"
	"hopline/internal/dev/testenv/property"
	"hopline/internal/link"
	"hopline/internal/platform/sliceutil"
)

func pack(clicks []click.Click) []byte {
	var packer click.Packer
	for i := range clicks {
		packer.Add(&clicks[i])
	}
	return packer.Take()
}

func unpack(view click.View, packs ...click.Packed) ([]click.Click, error) {
	var list click.List
	for _, packed := range packs {
		if err := list.Unpack(packed, view); err != nil {
			return nil, err
		}
	}
	clicks := []click.Click{}
	for c := range list.All {
		clicks = append(clicks, *c)
	}
	return clicks, nil
}

func rows(clicks []click.Click) click.Packed { return click.Packed{Rows: pack(clicks)} }

func columns(clicks []click.Click) click.Packed {
	var list click.List
	if err := list.Unpack(rows(clicks), click.Whole); err != nil {
		panic(err)
	}
	return click.Packed{Columns: list.PackColumns()}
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
			Marks: click.Marks(word.Draw(t, "marks")),
		}
		for d := range c.Traits {
			c.Traits[d] = word.Draw(t, "trait")
		}
		return c
	}))
	property.Check(t, func(t *rapid.T) {
		first, second := clicks.Draw(t, "first"), clicks.Draw(t, "second")
		var packs []click.Packed
		for _, clicks := range [][]click.Click{first, second} {
			format := rows
			if rapid.Bool().Draw(t, "as columns") {
				format = columns
				for i := range clicks {
					clicks[i].At >>= 4 // Columns keep flags in the same number, which leaves 18 million years either way.
				}
			}
			packs = append(packs, format(clicks))
		}
		want := append(append([]click.Click{}, first...), second...)
		got, err := unpack(click.Whole, packs...)
		require.NoError(t, err)
		require.Equal(t, want, got)

		view := click.Whole
		view.Where = []click.Condition{
			{Column: click.City.Column(), Matches: func(city string) bool { return city != "a" }},
			{Column: click.LinkColumn, Matches: func(id string) bool { return len(id) < 2 }},
		}
		got, err = unpack(view, packs...)
		require.NoError(t, err)
		require.Equal(t, slices.DeleteFunc(want, func(c click.Click) bool { return c.Traits[click.City] == "a" || len(c.Link) >= 2 }), got)
	})
}

func TestAColumnTakesAnyNumberOfTexts(t *testing.T) {
	t.Parallel()
	for _, texts := range []int{1, 2, 256, 257, 65_536, 65_537} {
		clicks := make([]click.Click, texts)
		for i := range clicks {
			clicks[i] = click.Click{Position: int64(i), Link: link.ID(strconv.Itoa(i))}
		}
		got, err := unpack(click.Whole, columns(clicks))
		require.NoError(t, err)
		require.True(t, slices.Equal(clicks, got), texts)
	}
}

func TestAViewNeedsOnlyTheFieldsThatItNames(t *testing.T) {
	t.Parallel()
	view := click.View{
		Texts: click.ColumnSet(0).With(click.City.Column()),
		Where: []click.Condition{{Column: click.Device.Column(), Matches: func(device string) bool { return device == "mobile" }}},
	}
	fields, packed := bson.M{}, columns(sample)
	view.AddFields(fields)
	maps.DeleteFunc(packed.Columns, func(name string, _ []byte) bool { return fields["columns."+name] == nil })
	assert.Len(t, packed.Columns, 3, "the times, the cities and the devices")

	got, err := unpack(view, packed)
	require.NoError(t, err)
	assert.Equal(t, []click.Click{{At: sample[0].At}, {Position: 9, At: sample[2].At, Traits: click.Traits{click.City: "Oslo, NO"}}}, got)
}

// firstFormat is the sample as the first release packed it.
const firstFormat = "016c80f8a7a08064060504030201010220610201770305782e6f726704066d6f62696c65" +
	"510107000000000005016200" +
	"f2080eca0100000000000000000406084f736c6f2c204e4f"

func TestTheStoredFormatsDoNotDrift(t *testing.T) {
	t.Parallel()
	old, err := hex.DecodeString(firstFormat)
	require.NoError(t, err)
	got, err := unpack(click.Whole, click.Packed{Rows: old})
	require.NoError(t, err)
	assert.Equal(t, sliceutil.Map(sample, func(c click.Click) click.Click { return *c.Derived() }), got)
	assert.Equal(t, [2]string{"x.org", "referral"}, [2]string{got[0].Traits[click.Site], got[0].Traits[click.Channel]})
	assert.Equal(t, "02"+firstFormat[2:], hex.EncodeToString(pack(sample)))

	inHex := map[string]string{}
	for name, field := range columns(sample).Columns {
		inHex[name] = hex.EncodeToString(field)
	}
	assert.Equal(t, map[string]string{
		"times": "020380e09f8181900305ac060e", "visitors": "060504030201070000000000000000000000",
		"c0": "01022061", "c1": "010177", "c2": "02000162000100", "c3": "0205782e6f726700000001",
		"c4": "02066d6f62696c6500000100", "c8": "0200084f736c6f2c204e4f000001",
	}, inHex)

	marks := click.NewMarks([]string{" a "})
	assert.Equal(t, "31af63dc4c8601ec8c", hex.EncodeToString([]byte(marks.AsFirst())))
	assert.Equal(t, []click.Partition{3, 18}, []click.Partition{click.PartitionOfLink(" a"), click.PartitionOfWorkspace("w")})
}

func TestAPackThatCannotBeReadIsAnError(t *testing.T) {
	t.Parallel()
	packed := pack(sample)
	_, err := unpack(click.Whole, click.Packed{Rows: packed[:len(packed)-1]})
	assert.ErrorContains(t, err, "damaged")
	for name, field := range columns(sample).Columns {
		short := columns(sample)
		short.Columns[name] = field[:len(field)-1]
		_, err = unpack(click.Whole, short)
		assert.ErrorContains(t, err, "damaged", name)
	}

	packed[0]++
	_, err = unpack(click.Whole, click.Packed{Rows: packed})
	assert.ErrorContains(t, err, "format 3")
}

func FuzzUnpack(f *testing.F) {
	f.Add(pack(sample))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if clicks, err := unpack(click.Whole, click.Packed{Rows: packed}); err == nil {
			again, err := unpack(click.Whole, rows(clicks))
			require.NoError(t, err)
			require.Equal(t, clicks, again)
		}
	})
}

func FuzzUnpackColumns(f *testing.F) {
	seed := columns(sample).Columns
	f.Add(seed["times"], seed["visitors"], seed["c4"])
	f.Fuzz(func(t *testing.T, times, visitors, devices []byte) {
		if clicks, err := unpack(click.Whole, click.Packed{Columns: click.Columns{"times": times, "visitors": visitors, "c4": devices}}); err == nil {
			again, err := unpack(click.Whole, columns(clicks))
			require.NoError(t, err)
			require.Equal(t, clicks, again)
		}
	})
}
