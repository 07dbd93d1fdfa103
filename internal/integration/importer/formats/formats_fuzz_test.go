package formats

import (
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

// An import counts on the survey: a file that passed it must not fail half-way.
func FuzzASurveyedFileGivesEveryRecordItPromised(f *testing.F) {
	exports, err := filepath.Glob(filepath.Join("testdata", "*.csv"))
	require.NoError(f, err)
	for _, name := range exports {
		file, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(string(file))
	}
	f.Add(`{"url":"example.com","codes":["a","b"],"metadata":{"a":1},"tags":[{"name":"x"}]}` + "\n" + `{"clicks":1e3,"expiresAt":"13/4/24"}`)
	f.Add(`{"shortUrls":{"data":[{"shortCode":"a","shortUrl":"https://s.example/a","longUrl":"example.com","visitsSummary":{"total":3},"meta":{"maxVisits":5}}]}}`)
	f.Fuzz(func(t *testing.T, file string) {
		layout, err := Survey(t.Context(), strings.NewReader(file), Options{Now: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			requireReadableFault(t, err)
			return
		}
		records, err := NewReader(strings.NewReader(file), layout)
		require.NoError(t, err)
		defer records.Close()
		line := 1
		for range layout.Rows {
			r, err := records.Next()
			require.NoError(t, err)
			require.GreaterOrEqual(t, r.Line, line)
			line = r.Line
			var clicked Click
			if layout.Kind == Clicks {
				clicked = records.Click(&r)
			}
			switch {
			case r.Err != nil:
				requireReadableFault(t, r.Err)
			case r.Skip != "":
			case layout.Kind == Clicks:
				require.NotEmpty(t, clicked.Path)
				require.WithinRange(t, time.UnixMilli(clicked.At), firstClick, layout.Now.Add(clockSkew))
			default:
				require.NotEmpty(t, r.URL)
				require.NotContains(t, r.Codes, "")
				require.GreaterOrEqual(t, r.Clicks, int64(0))
				require.True(t, 0 <= r.MaxClicks && r.MaxClicks <= math.MaxInt32, r.MaxClicks)
				require.True(t, r.Metadata == "" || json.Valid([]byte(r.Metadata)))
			}
		}
		_, err = records.Next()
		require.ErrorIs(t, err, io.EOF)
	})
}

func requireReadableFault(t *testing.T, err error) {
	t.Helper()
	require.NotEqual(t, fault.Internal, fault.CodeOf(err), err)
	require.True(t, utf8.ValidString(err.Error()), "%q", err)
}

func FuzzADateOrCountMeansTheSameOnceExported(f *testing.F) {
	for _, seed := range []string{
		"2024-04-03T15:04:05.5+02:00", "Wed, 3rd Apr 2024 3:04 pm GMT+1", "13/04/24 10:00", "20240403T101500Z", "45385,5", "1712156645", "2024年4月3日",
		"1,23,456", "1.20E+02", "１２", "1 234,00", "never",
	} {
		f.Add(seed)
	}
	dates := dateParser{order: DayFirst, zone: time.FixedZone("", -5*60*60)}
	f.Fuzz(func(t *testing.T, cell string) {
		if at, err := dates.parse(cell); err == nil {
			again, err := dates.parse(at.Format(time.RFC3339Nano))
			require.NoError(t, err, at)
			require.Equal(t, at, again)
		}
		if n, err := parseCount(cell); err == nil {
			again, err := parseCount(strconv.FormatInt(n, 10))
			require.NoError(t, err)
			require.Equal(t, n, again)
		}
	})
}

func FuzzAListMeansTheSameOnceExported(f *testing.F) {
	for _, seed := range []string{"a, b|c", `["a",1,{"name":"b;c"}]`, "[draft]", "a\u00a0b\nc"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if cell == "" || !utf8.ValidString(cell) {
			return // A file's cells are decoded, and an empty one is not read.
		}
		if list, err := splitList(cell); err == nil && len(list) > 0 {
			require.False(t, slices.Contains(list, ""))
			again, err := splitList(JoinList(list))
			require.NoError(t, err)
			require.Equal(t, list, again)
		}
	})
}
