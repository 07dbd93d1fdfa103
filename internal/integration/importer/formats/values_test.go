package formats

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/integration/sheet"
)

func TestDateSpellings(t *testing.T) {
	t.Parallel()
	dates := dateParser{zone: time.UTC}
	for want, spellings := range map[string][]string{
		"2024-04-13 00:00:00": {
			"2024-04-13", "2024/4/13", "20240413", "13.04.2024", "13-Apr-24", "13th April 2024",
			"Apr 13, 2024", "Saturday, April 13, 2024", "2024年4月13日", "45395", "2024-04-13 12:00 AM",
			"2024. 4. 13", "2024. 4. 13. (토)", "2024년 4월 13일 토요일", "24년 4월 13일", "2024-04-13 오전 12:00", "১৩/০৪/২০২৪", "١٣\u200f/٠٤\u200f/٢٠٢٤", "２０２４／０４／１３",
		},
		"2024-04-13 15:04:05": {
			"2024-04-13T15:04:05", "2024-04-13 15:04:05 UTC", "2024-04-13T17:04:05+0200", "2024-04-13 11:34:05-03:30",
			"2024-04-13 17:04:05.000+02", "2024-04-13 17:04:05 +0200 CEST", "20240413T150405Z", "Sat, 13 Apr 2024 15:04:05 GMT",
			"Sat Apr 13 2024 17:04:05 GMT+0200 (Central European Summer Time)", "April 13, 2024 at 3:04:05\u202fPM",
			"1713020645", "1713020645000", "45395.62783565",
			"2024. 4. 13. 오후 3:04:05", "2024년 4월 13일 15시 4분 5초", "2024/4/13 下午 03:04:05", "2024年4月13日 午後3時4分5秒",
		},
		"0001-01-01 00:00:00": {"NULL", "never", "0", "0000-00-00 00:00:00"},
	} {
		for _, spelling := range spellings {
			got, err := dates.parse(spelling)
			require.NoError(t, err, spelling)
			assert.Equal(t, at(want), got, spelling)
		}
	}
	for _, bad := range []string{"2023-02-29", "2024-13-01", "03/04/2024", "13/4/24", "13/04/2567", "2024-04-13 오후 15:00", "2024-04-13 25:00", "2024-04-13 10:00 CST", "2024", "30", "soon", "########"} {
		_, err := dates.parse(bad)
		assert.Error(t, err, bad)
	}
}

func TestAYearOfTwoDigitsIsPlacedByTheFileOrAskedFor(t *testing.T) {
	t.Parallel()
	file := func(dates ...string) string {
		return "url,expires\nexample.com," + strings.Join(dates, "\nexample.com,")
	}
	for _, dates := range [][]string{{"27.03.15"}, {"13/4/24", "25/12/24"}, {"২৭/০৩/১৫"}, {"03/04/05"}} {
		_, err := Survey(t.Context(), strings.NewReader(file(dates...)), Options{})
		assert.ErrorContains(t, err, "on line 2 is ambiguous", dates)
	}
	for want, c := range map[string]struct {
		dates []string
		order DateOrder
	}{
		"2027-03-15": {list("27.03.15"), YearFirst},
		"2015-03-27": {list("27.03.15"), DayFirst},
		"2015-03-28": {list("28.03.15", "1.3.15"), ""},
		"2015-03-29": {list("29.03.15", "01.03.2015"), ""},
		"2024-12-25": {list("12/25/24"), ""},
		"2027-03-05": {list("27. 3. 5."), ""},
		"2024-03-24": {list("24.03.24"), ""},
		"2027-04-15": {list("27-Apr-15"), YearFirst},
	} {
		_, records := read(t, file(c.dates...), Options{DateOrder: c.order})
		assert.Equal(t, at(want+" 00:00:00"), records[0].ExpiresAt, c.dates)
	}
}

func TestCountSpellings(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{"123000", "123,000", "123.000", "123 000", "123\u00a0000", "123'000", "1,23,000", "123000.0", "123.000,00", "1.23000E+05", "１２３０００", "१२३०००", "١٢٣٬٠٠٠"} {
		got, err := parseCount(spelling)
		require.NoError(t, err, spelling)
		assert.EqualValues(t, 123000, got, spelling)
	}
	for _, bad := range []string{"-1", "1.5", "0.123", "1.2K", "1.23E+05", "99999999999999999999"} {
		_, err := parseCount(bad)
		assert.Error(t, err, bad)
	}
}

func TestListSpellings(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{"a b|7", "a b, 7,", "a\u00a0b;7", "a b\r\n7", `["a b",7]`, `[{"name":"a b"},{"name":"7"}]`} {
		got, err := splitList(spelling)
		require.NoError(t, err)
		assert.Equal(t, list("a b", "7"), got, spelling)
	}
	for _, items := range [][]string{{"a", "b"}, {"a,b"}, {"a|b", "c"}, {"[1]"}} {
		got, err := splitList(JoinList(items))
		require.NoError(t, err)
		assert.Equal(t, items, got)
	}
}

func TestAHyperlinkStandsForItsLabelButNotForAnotherAddress(t *testing.T) {
	t.Parallel()
	const old = "https://www.example.com/old"
	read := func(cell string) (string, error) {
		r := row{layout: &Layout{}, Record: Record{Cells: list(cell)}, source: sheet.Row{Links: map[int]string{0: old}}}
		err := r.readURL(cell)
		return r.URL, err
	}
	for _, label := range []string{"Our shop", "Brochure.pdf", "v1.2", "www.example.com/old", "Example.com/old/", old} {
		url, err := read(label)
		require.NoError(t, err, label)
		assert.Equal(t, old, url, label)
	}
	for _, other := range []string{"https://www.example.com/new", "www.example.com/new", "example.com/Old", "shop.example.com", "example.com/old?v=2"} {
		_, err := read(other)
		assert.ErrorContains(t, err, "another address", other)
	}
}
