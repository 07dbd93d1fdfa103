package qr

import (
	"cmp"
	"encoding/hex"
	"errors"
	"image/color"
	"math"
	"net/url"
	"strconv"
	"strings"

	goqr "github.com/piglig/go-qr"

	"hopline/internal/platform/fault"
)

const (
	minSize, maxSize = 128, 2048
	// minContrast is a ratio of luminances, as WCAG defines it.
	minContrast = 3
	// minBrightnessGap is in grey levels, which is how scanners see. A saturated colour can
	// pass the ratio and still be close to its background there.
	minBrightnessGap = 102
)

var levels = map[string]goqr.Ecc{"L": goqr.Low, "M": goqr.Medium, "Q": goqr.Quartile, "H": goqr.High}

// Style is how a code looks. It comes from [ParseStyle].
type Style struct {
	svg         bool
	size        int
	level       goqr.Ecc
	dark, light color.RGBA
	logo        *Logo
}

// ContentType returns the media type of the image.
func (s Style) ContentType() string {
	if s.svg {
		return "image/svg+xml"
	}
	return "image/png"
}

// ParseStyle reads a style from the parameters format (png, svg), size (pixels), fg and bg (hex
// colours), ec (L, M, Q, H) and logo (true, false). All are optional, and others are ignored.
// The logo is the installation's, or nil. Every mistake is a BAD_REQUEST fault that names its parameter.
func ParseStyle(query url.Values, logo *Logo) (Style, error) {
	get := func(name, otherwise string) string { return cmp.Or(query.Get(name), otherwise) }
	var s Style
	err := errors.Join(
		s.setFormat(get("format", "png")),
		s.setSize(get("size", "512")),
		s.setColours(get("fg", "000"), get("bg", "fff")),
		s.setLevel(get("ec", "M")),
		s.setLogo(get("logo", "false"), logo),
	)
	return s, err
}

func (s *Style) setFormat(format string) error {
	if s.svg = strings.EqualFold(format, "svg"); !s.svg && !strings.EqualFold(format, "png") {
		return refuse("format", "format must be png or svg.")
	}
	return nil
}

func (s *Style) setSize(size string) (err error) {
	if s.size, err = strconv.Atoi(size); err != nil || s.size < minSize || s.size > maxSize {
		return refuse("size", "size must be from %d to %d pixels. For anything larger, use format=svg and scale it.", minSize, maxSize)
	}
	return nil
}

func (s *Style) setLevel(name string) error {
	level, ok := levels[strings.ToUpper(name)]
	if !ok {
		return refuse("ec", "ec must be L, M, Q or H.")
	}
	s.level = level
	return nil
}

func (s *Style) setLogo(value string, logo *Logo) error {
	switch wanted, err := strconv.ParseBool(value); {
	case err != nil:
		return refuse("logo", "logo must be true or false.")
	case wanted && logo == nil:
		return refuse("logo", "This installation has no logo for QR codes. Leave out logo, or ask its admin to set one.")
	case wanted:
		s.logo, s.level = logo, goqr.High
	}
	return nil
}

func (s *Style) setColours(fg, bg string) error {
	if err := errors.Join(parseColour(&s.dark, "fg", fg), parseColour(&s.light, "bg", bg)); err != nil {
		return err
	}
	if (luminance(s.light)+0.05)/(luminance(s.dark)+0.05) < minContrast || brightness(s.light)-brightness(s.dark) < minBrightnessGap {
		return refuse("fg", "Scanners could not read these colours. Choose a darker fg or a lighter bg.")
	}
	return nil
}

func parseColour(into *color.RGBA, field, text string) error {
	digits := strings.TrimPrefix(text, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	rgb, err := hex.DecodeString(digits)
	if err != nil || len(rgb) != 3 {
		return refuse(field, "%s must be a colour of 3 or 6 hex digits, such as 1a2b3c.", field)
	}
	*into = color.RGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: math.MaxUint8}
	return nil
}

func luminance(c color.RGBA) float64 {
	linear := func(channel uint8) float64 {
		v := float64(channel) / math.MaxUint8
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}

func brightness(c color.RGBA) int {
	y, _, _ := color.RGBToYCbCr(c.R, c.G, c.B)
	return int(y)
}

func refuse(field, format string, args ...any) error {
	return fault.New(fault.BadRequest, format, args...).On(field)
}
