package formats

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// dateParser parses dates with one file's date order and time zone.
type dateParser struct {
	order DateOrder
	zone  *time.Location
}

// date is a day of the calendar, or the zero value for none.
type date struct{ year, month, day int }

// dateOf returns the zero date for a day that does not exist, or a year of the Islamic, Persian or Buddhist calendar.
func dateOf(year, month, day int) date {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != day || 1300 <= year && year < 1500 || 2500 <= year && year < 2700 {
		return date{}
	}
	return date{year, month, day}
}

// maxDateSize is more bytes than any spelling of a date has.
const maxDateSize = 100

// These patterns expect lower-case text with ASCII digits.
var (
	weekday   = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? `)
	yearFirst = regexp.MustCompile(`^(?:(\d{4})[/.-]|(\d{4}|\d\d) ?[年년]) ?(\d\d?) ?[/.月월-] ?(\d\d?)(?: ?[日일])?`)
	// dateSuffix matches a final dot, and the weekday that Korean, Chinese and Japanese put after the date.
	dateSuffix = regexp.MustCompile(`^\.?(?: ?(?:\(\pL\)|\pL요일|\pL曜日|星期\pL))?`)
	// cjkTime matches a time as those languages write it, with "morning" or "afternoon" before it.
	cjkTime     = regexp.MustCompile(`^ ?(?:(오전|上午|午前)|(오후|下午|午後))? ?(\d\d?)(?::|[시時时] ?)(?:(\d\d?)[분分]?)?(?:[: ]?(\d\d?)[초秒]|:(\d\d))?$`)
	compact     = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)(z?))?$`)
	dayName     = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?([a-z]{3,9})\.?,?[ /-]?(\d{4}|\d\d)\b`)
	nameDay     = regexp.MustCompile(`^([a-z]{3,9})\.?[ /-](\d\d?)(?:st|nd|rd|th)?,?[ /-](\d{4})\b`)
	clock       = regexp.MustCompile(`^(?:t|,? (?:at )?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)? ?(?:([ap])\.?m\.?)?`)
	offset      = regexp.MustCompile(`^ ?(?:z|utc|gmt|(?:utc|gmt)?([+-])([01]?\d)(?::?([0-5]\d))?(?: [a-z]{3,5}| \(.*\))?)$`)
	plainNumber = regexp.MustCompile(`^\d+([.,]\d+)?$`)
)

var errDate = errors.New("is not a date that can be read. Write it as 2024-04-03 or 2024-04-03T15:04:05+02:00")

// parse returns a time in UTC, or the zero time for a cell that says there is none.
func (c dateParser) parse(cell string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, cell); err == nil {
		return t.UTC(), nil
	}
	if t, err := time.ParseInLocation(time.DateTime, cell, c.zone); err == nil {
		return t.UTC(), nil
	}
	if isNull(cell) || cell == "0" || strings.HasPrefix(cell, "0000-00-00") {
		return time.Time{}, nil
	}
	text := strings.Join(strings.Fields(strings.ToLower(asciiDigits(cell))), " ")
	text = weekday.ReplaceAllString(text, "")
	text = compactToISO(text)
	if plainNumber.MatchString(text) {
		return c.parseNumber(text)
	}

	day, rest := c.cutDate(text)
	if day == (date{}) {
		return time.Time{}, errDate
	}
	rest = toAMPM(rest[len(dateSuffix.FindString(rest)):])
	var hour, minute, second, nanosecond int
	if m := clock.FindStringSubmatch(rest); m != nil {
		hour, minute, second, nanosecond = number(m[1]), number(m[2]), number(m[3]), number((m[4] + "000000000")[:9])
		if hour > 23 || minute > 59 || second > 59 || m[5] != "" && hour > 12 || m[2]+m[5] == "" {
			return time.Time{}, errDate
		}
		switch m[5] {
		case "a":
			hour %= 12
		case "p":
			hour = hour%12 + 12
		}
		rest = rest[len(m[0]):]
	}
	zone := c.zone
	if rest != "" {
		// Names such as CST and IST are refused: each is several zones.
		m := offset.FindStringSubmatch(rest)
		if m == nil {
			return time.Time{}, errDate
		}
		zone = time.FixedZone("", number(m[1]+m[2])*3600+number(m[1]+m[3])*60)
	}
	return time.Date(day.year, time.Month(day.month), day.day, hour, minute, second, nanosecond, zone).UTC(), nil
}

func compactToISO(text string) string {
	switch m := compact.FindStringSubmatch(text); {
	case m == nil:
		return text
	case m[4] == "":
		return strings.Join(m[1:4], "-")
	default:
		return strings.Join(m[1:4], "-") + " " + strings.Join(m[4:7], ":") + m[7]
	}
}

// toAMPM rewrites " 오후 3시 4분" as " 3:04:00 pm".
func toAMPM(text string) string {
	m := cjkTime.FindStringSubmatch(text)
	if m == nil || m[1]+m[2] == "" && !strings.ContainsAny(text, "시時时") {
		return text
	}
	text = fmt.Sprintf(" %s:%02d:%02d", m[3], number(m[4]), number(m[5]+m[6]))
	switch {
	case m[1] != "":
		return text + " am"
	case m[2] != "":
		return text + " pm"
	default:
		return text
	}
}

// cutDate returns the date at the start of the text, if there is one.
func (c dateParser) cutDate(text string) (_ date, rest string) {
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		return dateOf(fullYear(m[1]+m[2]), number(m[3]), number(m[4])), text[len(m[0]):]
	}
	if m := numericDate.FindStringSubmatch(text); m != nil {
		return interpret(m).in(c.order), text[len(m[0]):]
	}
	if m := dayName.FindStringSubmatch(text); m != nil {
		if c.order == YearFirst && len(m[1]) == 2 && len(m[3]) == 2 {
			m[1], m[3] = m[3], m[1]
		}
		return dateOf(fullYear(m[3]), monthNamed(m[2]), number(m[1])), text[len(m[0]):]
	}
	if m := nameDay.FindStringSubmatch(text); m != nil {
		return dateOf(number(m[3]), monthNamed(m[1]), number(m[2])), text[len(m[0]):]
	}
	return date{}, text
}

// fullYear puts two digits in this century: no short link is older.
func fullYear(digits string) int {
	if len(digits) == 2 {
		return 2000 + number(digits)
	}
	return number(digits)
}

func monthNamed(name string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return int(month)
		}
	}
	return 0
}

// parseNumber reads a spreadsheet's serial date, Unix seconds or Unix milliseconds, depending on the
// number's size. Each range covers about 1990 to 2100, and the ranges do not overlap.
func (c dateParser) parseNumber(text string) (time.Time, error) {
	n, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	switch {
	case 33e3 <= n && n < 73e3:
		day, fraction := math.Modf(n)
		return time.Date(1899, time.December, 30+int(day), 0, 0, int(math.Round(fraction*24*60*60)), 0, c.zone).UTC(), nil
	case 6e8 <= n && n < 4.2e9:
		return time.UnixMilli(int64(math.Round(n * 1000))).UTC(), nil
	case 6e11 <= n && n < 4.2e12:
		return time.UnixMilli(int64(n)).UTC(), nil
	default:
		return time.Time{}, errDate
	}
}
