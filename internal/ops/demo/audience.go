package demo

import (
	"math/rand/v2"
	"slices"

	"hopline/internal/platform/sliceutil"
	"hopline/internal/visitor"
)

// Weighted returns a function that draws indexes, each in proportion to its weight.
func Weighted(random *rand.Rand, weights []float64) func() int {
	sums, sum := make([]float64, len(weights)), 0.0
	for i, weight := range weights {
		sum += weight
		sums[i] = sum
	}
	return func() int {
		i, _ := slices.BinarySearch(sums, random.Float64()*sum)
		return i
	}
}

// weighted is a value with its weight, relative to the others of its list.
type weighted[T any] struct {
	weight float64
	value  T
}

func oneOf[T any](random *rand.Rand, choices []weighted[T]) func() T {
	weights := sliceutil.Map(choices, func(s weighted[T]) float64 { return s.weight })
	draw := Weighted(random, weights)
	return func() T { return choices[draw()].value }
}

type place struct {
	city, country string
	// offset is in hours east of UTC.
	offset int
}

var places = []weighted[place]{
	{90, place{"New York", "US", -5}}, {72, place{"San Francisco", "US", -8}}, {38, place{"Chicago", "US", -6}},
	{34, place{"Seattle", "US", -8}}, {27, place{"Austin", "US", -6}}, {30, place{"Toronto", "CA", -5}},
	{14, place{"Vancouver", "CA", -8}}, {13, place{"Mexico City", "MX", -6}}, {33, place{"São Paulo", "BR", -3}},
	{8, place{"Buenos Aires", "AR", -3}}, {6, place{"Bogotá", "CO", -5}}, {4, place{"Santiago", "CL", -4}},
	{104, place{"London", "GB", 0}}, {24, place{"Manchester", "GB", 0}}, {12, place{"Edinburgh", "GB", 0}},
	{13, place{"Dublin", "IE", 0}}, {58, place{"Berlin", "DE", 1}}, {29, place{"Munich", "DE", 1}},
	{47, place{"Paris", "FR", 1}}, {9, place{"Lyon", "FR", 1}}, {35, place{"Amsterdam", "NL", 1}},
	{22, place{"Madrid", "ES", 1}}, {9, place{"Lisbon", "PT", 0}}, {16, place{"Milan", "IT", 1}},
	{11, place{"Zurich", "CH", 1}}, {18, place{"Stockholm", "SE", 1}}, {7, place{"Oslo", "NO", 1}},
	{6, place{"Helsinki", "FI", 2}}, {17, place{"Warsaw", "PL", 1}}, {7, place{"Kyiv", "UA", 2}},
	{9, place{"Istanbul", "TR", 3}}, {8, place{"Lagos", "NG", 1}}, {5, place{"Nairobi", "KE", 3}},
	{4, place{"Cairo", "EG", 2}}, {8, place{"Cape Town", "ZA", 2}}, {44, place{"Bengaluru", "IN", 5}},
	{21, place{"Mumbai", "IN", 5}}, {12, place{"Singapore", "SG", 8}}, {10, place{"Jakarta", "ID", 7}},
	{31, place{"Tokyo", "JP", 9}}, {11, place{"Seoul", "KR", 9}}, {23, place{"Sydney", "AU", 10}},
	{12, place{"Melbourne", "AU", 10}}, {5, place{"Auckland", "NZ", 12}},
}

var phones = []weighted[visitor.Agent]{
	{230, visitor.Agent{Device: "mobile", Browser: "Safari", OS: "iOS"}},
	{190, visitor.Agent{Device: "mobile", Browser: "Chrome", OS: "Android"}},
	{35, visitor.Agent{Device: "mobile", Browser: "Chrome", OS: "iOS"}},
	{30, visitor.Agent{Device: "mobile", Browser: "Samsung Internet", OS: "Android"}},
	{8, visitor.Agent{Device: "mobile", Browser: "Firefox", OS: "Android"}},
}

var agents = slices.Concat(phones, []weighted[visitor.Agent]{
	{210, visitor.Agent{Device: "desktop", Browser: "Chrome", OS: "Windows"}},
	{140, visitor.Agent{Device: "desktop", Browser: "Chrome", OS: "macOS"}},
	{75, visitor.Agent{Device: "desktop", Browser: "Safari", OS: "macOS"}},
	{70, visitor.Agent{Device: "desktop", Browser: "Edge", OS: "Windows"}},
	{35, visitor.Agent{Device: "desktop", Browser: "Firefox", OS: "Windows"}},
	{28, visitor.Agent{Device: "desktop", Browser: "Firefox", OS: "Linux"}},
	{12, visitor.Agent{Device: "desktop", Browser: "Opera", OS: "Windows"}},
	{9, visitor.Agent{Device: "desktop", Browser: "Chrome", OS: "ChromeOS"}},
	{36, visitor.Agent{Device: "tablet", Browser: "Safari", OS: "iOS"}},
	{13, visitor.Agent{Device: "tablet", Browser: "Chrome", OS: "Android"}},
})

var referrers = []weighted[string]{
	{300, visitor.Direct}, {190, "google.com"}, {120, "t.co"}, {105, "linkedin.com"}, {70, "github.com"},
	{55, "reddit.com"}, {42, "facebook.com"}, {36, "youtube.com"}, {30, "instagram.com"}, {24, "bsky.app"},
	{18, "duckduckgo.com"}, {12, "bing.com"}, {9, "blog.example.org"},
}

// byHour is how busy each hour of a visitor's own day is.
var byHour = []float64{3, 2, 1, 1, 1, 2, 4, 8, 14, 19, 21, 20, 17, 18, 19, 18, 16, 13, 11, 11, 12, 10, 7, 5}

// byWeekday begins on Sunday.
var byWeekday = [7]float64{0.55, 1, 1.12, 1.1, 1.03, 0.88, 0.5}
