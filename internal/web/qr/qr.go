// Package qr draws QR codes as PNG and SVG.
//
// It draws only what a scanner can read: dark on light with enough contrast, a full quiet zone,
// whole pixels for each module, and a logo no larger than error correction makes up for.
// The same text and style always give the same bytes. It uses no store.
package qr

import (
	"crypto/sha256"
	"fmt"
	"image"

	goqr "github.com/piglig/go-qr"

	"hopline/internal/platform/fault"
)

// quietZone is the margin that the standard asks for, in modules.
const quietZone = 4

// Draw returns the image of a code that holds the text. A text too long for any code is a fault.
func Draw(text string, style Style) ([]byte, error) {
	code, err := goqr.EncodeText(text, style.level)
	if err != nil {
		return nil, fault.New(fault.BadRequest, "The address is too long for a QR code at this level of error correction. Lower ec, and leave out the logo.").On("ec")
	}
	s := symbol{code: code, side: code.Size()}
	if style.logo != nil {
		// A sixteenth of the area is well inside the 30% that the highest level restores.
		// Every side is odd, so an odd hole is centred.
		hole := s.side/4 | 1
		s.hole = square((s.side-hole)/2, hole)
	}
	if style.svg {
		return s.svg(style), nil
	}
	return s.png(style)
}

// ETag returns the quoted entity tag of what [Draw] would return, without the cost of drawing it.
func ETag(text string, style Style) string {
	var logo []byte
	if style.logo != nil {
		logo = style.logo.digest[:]
	}
	sum := sha256.Sum256(fmt.Append(nil, style.svg, style.size, style.level, style.dark, style.light, logo, text))
	return fmt.Sprintf(`"%x"`, sum[:12])
}

// symbol is a code's modules, less those that make room for a logo.
type symbol struct {
	code *goqr.QrCode
	side int
	hole image.Rectangle
}

// eachRun visits every horizontal run of dark modules.
func (s symbol) eachRun(visit func(x, y, length int)) {
	for y := range s.side {
		length := 0
		for x := range s.side + 1 {
			if x < s.side && s.code.Module(x, y) && !image.Pt(x, y).In(s.hole) {
				length++
			} else if length > 0 {
				visit(x-length, y, length)
				length = 0
			}
		}
	}
}

func square(corner, side int) image.Rectangle {
	return image.Rect(corner, corner, corner+side, corner+side)
}
