package formats

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDateSpellings(t *testing.T) {
	t.Parallel()
	dates := calendar{zone: time.UTC}
	for want, spellings := range map[string][]string{
		"2024-04-13 00:00:00": {
			"2024-04-13", "2024/4/13", "20240413", "13.04.2024", "13/4/24", "13-Apr-24", "13th April 2024",
			"Apr 13, 2024", "Saturday, April 13, 2024", "2024年4月13日", "45395", "2024-04-13 12:00 AM",
		},
		"2024-04-13 15:04:05": {
			"2024-04-13T15:04:05", "2024-04-13 15:04:05 UTC", "2024-04-13T17:04:05+0200", "2024-04-13 11:34:05-03:30",
			"2024-04-13 17:04:05.000+02", "2024-04-13 17:04:05 +0200 CEST", "20240413T150405Z", "Sat, 13 Apr 2024 15:04:05 GMT",
			"Sat Apr 13 2024 17:04:05 GMT+0200 (Central European Summer Time)", "April 13, 2024 at 3:04:05\u202fPM",
			"1713020645", "1713020645000", "45395.62783565",
		},
		"0001-01-01 00:00:00": {"NULL", "never", "0", "0000-00-00 00:00:00"},
	} {
		for _, spelling := range spellings {
			got, err := dates.parse(spelling)
			require.NoError(t, err, spelling)
			assert.Equal(t, at(want), got, spelling)
		}
	}
	for _, bad := range []string{"2023-02-29", "2024-13-01", "03/04/2024", "2024-04-13 25:00", "2024-04-13 10:00 CST", "2024", "30", "soon", "########"} {
		_, err := dates.parse(bad)
		assert.Error(t, err, bad)
	}
}

func TestCountSpellings(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{"123000", "123,000", "123.000", "123 000", "123\u00a0000", "123'000", "1,23,000", "123000.0", "123.000,00", "1.23000E+05", "１２３０００"} {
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

func TestAHyperlinkStandsForItsLabelButNotForAnotherURL(t *testing.T) {
	t.Parallel()
	r := row{hyperlink: "https://example.com/"}
	require.NoError(t, r.readURL("Our shop"))
	assert.Equal(t, "https://example.com/", r.URL)
	require.NoError(t, r.readURL("https://example.com"))
	assert.ErrorContains(t, r.readURL("https://example.com/new"), "another address")
}
