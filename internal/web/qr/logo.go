package qr

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // A logo may be one.
)

const (
	maxLogoSide = 4096
	// keptLogoSide is the size to which a logo is scaled, which is about what the largest PNG shows.
	keptLogoSide = 384
)

// Logo is a picture for the middle of codes. It is safe for concurrent use.
type Logo struct {
	image   *image.RGBA
	dataURL string
	digest  [sha256.Size]byte
}

// NewLogo reads the contents of a PNG or JPEG file.
func NewLogo(file []byte) (*Logo, error) {
	header, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("the logo is not a PNG or JPEG image: %w", err)
	}
	if min(header.Width, header.Height) < 1 || max(header.Width, header.Height) > maxLogoSide {
		return nil, fmt.Errorf("the logo has %d by %d pixels, and each side must have from 1 to %d", header.Width, header.Height, maxLogoSide)
	}
	picture, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("read the logo: %w", err)
	}
	kept := fit(picture, keptLogoSide)
	encoded, err := encodePNG(kept)
	if err != nil {
		return nil, err
	}
	return &Logo{image: kept, dataURL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded), digest: sha256.Sum256(encoded)}, nil
}

// fit scales a picture to the middle of a transparent square, keeping its proportions.
func fit(picture image.Image, side int) *image.RGBA {
	bounds := picture.Bounds()
	longest := max(bounds.Dx(), bounds.Dy())
	corner := bounds.Min.Sub(image.Pt(longest-bounds.Dx(), longest-bounds.Dy()).Div(2))
	fitted := image.NewRGBA(square(0, side))
	for y := range side {
		for x := range side {
			from, to := image.Pt(x, y).Mul(longest).Div(side), image.Pt(x+1, y+1).Mul(longest).Div(side)
			covered := image.Rect(from.X, from.Y, max(to.X, from.X+1), max(to.Y, from.Y+1)).Add(corner).Intersect(bounds)
			if !covered.Empty() {
				fitted.SetRGBA64(x, y, average(picture, covered))
			}
		}
	}
	return fitted
}

func average(picture image.Image, area image.Rectangle) color.RGBA64 {
	var red, green, blue, alpha uint32
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			r, g, b, a := picture.At(x, y).RGBA()
			red, green, blue, alpha = red+r, green+g, blue+b, alpha+a
		}
	}
	n := uint32(area.Dx() * area.Dy())
	return color.RGBA64{R: uint16(red / n), G: uint16(green / n), B: uint16(blue / n), A: uint16(alpha / n)}
}
