package qr

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/url"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

const short = "https://hop.example/abc123?qr=1"

var red = color.RGBA{R: 160, A: 255}

func solid(t *testing.T, width, height int, c color.Color) []byte {
	t.Helper()
	file, err := encodePNG(image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{c}))
	require.NoError(t, err)
	return file
}

func logoOf(t *testing.T, width, height int, c color.Color) *Logo {
	t.Helper()
	logo, err := NewLogo(solid(t, width, height, c))
	require.NoError(t, err)
	return logo
}

func styleOf(t *testing.T, query string, logo *Logo) Style {
	t.Helper()
	values, err := url.ParseQuery(query)
	require.NoError(t, err)
	style, err := ParseStyle(values, logo)
	require.NoError(t, err)
	return style
}

func picture(t *testing.T, text string, style Style) image.Image {
	t.Helper()
	file, err := Draw(text, style)
	require.NoError(t, err)
	if style.ContentType() == "image/svg+xml" {
		return rasterise(t, file)
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	return decoded
}

// rasterise paints the shapes that our SVGs use, with a red square in the logo's place.
func rasterise(t *testing.T, file []byte) image.Image {
	t.Helper()
	type shape struct {
		X     float64 `xml:"x,attr"`
		Y     float64 `xml:"y,attr"`
		Width float64 `xml:"width,attr"`
		Fill  string  `xml:"fill,attr"`
		Path  string  `xml:"d,attr"`
	}
	var svg struct {
		Ground  shape `xml:"rect"`
		Modules shape `xml:"path"`
		Logo    shape `xml:"image"`
	}
	require.NoError(t, xml.Unmarshal(file, &svg))
	var light, dark color.RGBA
	require.NoError(t, parseColour(&light, "", svg.Ground.Fill))
	require.NoError(t, parseColour(&dark, "", svg.Modules.Fill))

	const scale = 4
	canvas := image.NewRGBA(square(0, int(svg.Ground.Width*scale)))
	paint := func(x, y, width, height float64, c color.Color) {
		area := image.Rect(int(x*scale), int(y*scale), int((x+width)*scale), int((y+height)*scale))
		draw.Draw(canvas, area, image.NewUniform(c), image.Point{}, draw.Src)
	}
	paint(0, 0, svg.Ground.Width, svg.Ground.Width, light)
	for run := range strings.SplitSeq(strings.TrimSuffix(svg.Modules.Path, "z"), "z") {
		var x, y, out, back float64
		_, err := fmt.Sscanf(run, "M%g %gh%gv1h-%g", &x, &y, &out, &back)
		require.NoError(t, err)
		require.InDelta(t, out, back, 0)
		paint(x, y, out, 1, dark)
	}
	paint(svg.Logo.X, svg.Logo.Y, svg.Logo.Width, svg.Logo.Width, red)
	return canvas
}

func scan(t *testing.T, picture image.Image) *gozxing.Result {
	t.Helper()
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	require.NoError(t, err)
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
	require.NoError(t, err)
	return result
}

func TestEveryVariantDecodes(t *testing.T) {
	t.Parallel()
	logo := logoOf(t, 40, 40, red)
	texts := map[string]string{
		"short": short,
		"long":  "https://links.hop.example/" + url.PathEscape(strings.Repeat("春🌸", 8)) + "?qr=1",
	}
	for name, text := range texts {
		for _, format := range []string{"format=svg", "size=128", "size=301", "format=PNG"} {
			for _, level := range []string{"ec=L", "ec=m", "ec=Q", "ec=H", "logo=true&ec=L"} {
				for _, colours := range []string{"", "fg=%23036&bg=FFF4D0"} {
					query := format + "&" + level + "&" + colours
					t.Run(name+" "+query, func(t *testing.T) {
						t.Parallel()
						assert.Equal(t, text, scan(t, picture(t, text, styleOf(t, query, logo))).GetText())
					})
				}
			}
		}
	}
}

func TestAnImageLooksAsAsked(t *testing.T) {
	t.Parallel()
	got := picture(t, short, styleOf(t, "size=2048&bg=ffe&ec=H", nil))
	assert.Equal(t, square(0, 2048), got.Bounds())
	assert.Equal(t, color.RGBA{R: 0xff, G: 0xff, B: 0xee, A: 0xff}, color.RGBAModel.Convert(got.At(0, 0)))
	assert.Equal(t, "H", scan(t, got).GetResultMetadata()[gozxing.ResultMetadataType_ERROR_CORRECTION_LEVEL])
}

func TestALogoIsCentredAndKeepsItsProportions(t *testing.T) {
	t.Parallel()
	got := picture(t, short, styleOf(t, "logo=1", logoOf(t, 1000, 100, red)))
	assert.Equal(t, red, color.RGBAModel.Convert(got.At(256, 256)))
	assert.Equal(t, red, color.RGBAModel.Convert(got.At(286, 256)))
	assert.Equal(t, color.RGBAModel.Convert(color.White), color.RGBAModel.Convert(got.At(256, 286)))
}

func TestABadParameterIsRefusedByName(t *testing.T) {
	t.Parallel()
	for query, field := range map[string]string{
		"format=gif": "format", "size=127": "size", "size=2049": "size", "size=big": "size", "ec=X": "ec",
		"fg=12345": "fg", `bg="><a>x`: "bg", "logo=maybe": "logo", "logo=true": "logo",
		"fg=fff&bg=000": "fg", "fg=ccc": "fg", "fg=f00&bg=0f0": "fg", "bg=656565": "fg",
	} {
		values, err := url.ParseQuery(query)
		require.NoError(t, err)
		_, err = ParseStyle(values, nil)
		faults := fault.All(err)
		require.Len(t, faults, 1, query)
		assert.Equal(t, field, faults[0].Field, query)
	}
}

func TestATextTooLongForACodeIsRefused(t *testing.T) {
	t.Parallel()
	_, err := Draw(strings.Repeat("a", 3000), styleOf(t, "", nil))
	assert.Equal(t, fault.BadRequest, fault.CodeOf(err))
}

func TestABadLogoIsRefused(t *testing.T) {
	t.Parallel()
	_, err := NewLogo([]byte("<svg/>"))
	require.ErrorContains(t, err, "not a PNG or JPEG")
	_, err = NewLogo(solid(t, maxLogoSide+1, 1, red))
	require.ErrorContains(t, err, "4097 by 1")
}

func TestTheETagChangesWithTheImage(t *testing.T) {
	t.Parallel()
	logo := logoOf(t, 8, 8, red)
	tags := map[string]bool{
		ETag(short+"x", styleOf(t, "", nil)):                            true,
		ETag(short, styleOf(t, "logo=1", logoOf(t, 8, 8, color.Black))): true,
	}
	for _, query := range []string{"", "format=svg", "size=513", "ec=H", "fg=001", "bg=ffe", "logo=1"} {
		tags[ETag(short, styleOf(t, query, logo))] = true
	}
	assert.Len(t, tags, 9)
	assert.Contains(t, tags, ETag(short, styleOf(t, "fg=000000&other=1", nil)))
}
