package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// numberFormat is the part of a cell's style that affects how its number is read.
type numberFormat struct {
	date bool
	// digits is the width of a format such as 00000, which shows the code 00123.
	digits int
}

// decoration is the part of a format that is printed as it stands, or names a colour or locale.
var decoration = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func (b *workbook) loadFormats(name string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	if err := b.decode(name, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, f := range styles.Custom {
		format := numberFormat{date: strings.ContainsAny(decoration.ReplaceAllString(f.Code, ""), "dDyY")}
		if strings.Trim(f.Code, "0") == "" {
			format.digits = min(len(f.Code), 30)
		}
		custom[f.ID] = format
	}
	b.formats = make([]numberFormat, len(styles.Cells))
	for i, f := range styles.Cells {
		format, ok := custom[f.ID]
		if !ok {
			// The built-in dates. Those from 27 on are East Asian.
			format.date = 14 <= f.ID && f.ID <= 17 || f.ID == 22 || 27 <= f.ID && f.ID <= 36 || 50 <= f.ID && f.ID <= 58
		}
		b.formats[i] = format
	}
	return nil
}

// number formats a numeric cell: a date in ISO order, however it is displayed, and other numbers without an exponent.
func (b *workbook) number(value string, style int) string {
	n, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	var format numberFormat
	if 0 <= style && style < len(b.formats) {
		format = b.formats[style]
	}
	const day, lastDay = 24 * 60 * 60, 2958465
	if format.date && 0 < n && n <= lastDay {
		epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
		if b.since1904 {
			epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
		}
		return time.Unix(epoch.Unix()+int64(math.Round(n*day)), 0).UTC().Format(time.DateTime)
	}
	if strings.ContainsAny(value, ".eE") {
		value = strconv.FormatFloat(n, 'f', -1, 64)
	}
	if n >= 0 && len(value) < format.digits {
		value = strings.Repeat("0", format.digits-len(value)) + value
	}
	return value
}

// isoDate formats a date of strict OOXML, which is stored as text, in the same way as [workbook.number].
func isoDate(value string) string {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if date, err := time.Parse(layout, value); err == nil {
			return date.Round(time.Second).Format(time.DateTime)
		}
	}
	return value
}
