package qr

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

// minScale is the fewest pixels across a module. An image too small for that grows.
const minScale = 2

func (s symbol) png(style Style) ([]byte, error) {
	across := s.side + 2*quietZone
	size := max(style.size, across*minScale)
	// Pixels left over after scaling to whole modules widen the margin.
	scale := size / across
	margin := (size - s.side*scale) / 2

	plain := image.NewPaletted(square(0, size), color.Palette{style.light, style.dark})
	ink := bytes.Repeat([]byte{1}, size)
	s.eachRun(func(x, y, length int) {
		for row := range scale {
			copy(plain.Pix[plain.PixOffset(margin+x*scale, margin+y*scale+row):], ink[:length*scale])
		}
	})
	if style.logo == nil {
		return encodePNG(plain)
	}
	full := image.NewRGBA(plain.Rect)
	draw.Draw(full, full.Rect, plain, image.Point{}, draw.Src)
	place := square(margin+s.hole.Min.X*scale, s.hole.Dx()*scale).Inset(scale / 2)
	draw.Draw(full, place, fit(style.logo.image, place.Dx()), image.Point{}, draw.Over)
	return encodePNG(full)
}

func encodePNG(picture image.Image) ([]byte, error) {
	var out bytes.Buffer
	if err := png.Encode(&out, picture); err != nil {
		return nil, fmt.Errorf("encode a PNG: %w", err)
	}
	return out.Bytes(), nil
}

// svg writes nothing but numbers and the logo's base64, so there is no text to escape.
func (s symbol) svg(style Style) []byte {
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" shape-rendering="crispEdges">`+
		`<rect width="%[2]d" height="%[2]d" fill="%[3]s"/><path fill="%[4]s" d="`,
		style.size, s.side+2*quietZone, cssColour(style.light), cssColour(style.dark))
	s.eachRun(func(x, y, length int) {
		out = fmt.Appendf(out, "M%d %dh%dv1h-%dz", x+quietZone, y+quietZone, length, length)
	})
	out = append(out, `"/>`...)
	if style.logo != nil {
		out = fmt.Appendf(out, `<image x="%[1]d.5" y="%[1]d.5" width="%[2]d" height="%[2]d" href="%[3]s"/>`,
			s.hole.Min.X+quietZone, s.hole.Dx()-1, style.logo.dataURL)
	}
	return append(out, "</svg>"...)
}

func cssColour(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
