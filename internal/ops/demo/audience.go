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

// place has no city, since a default installation knows none.
type place struct {
	country string
	// offset is in hours east of UTC.
	offset int
}

var places = []weighted[place]{
	{90, place{"US", -5}}, {106, place{"US", -8}}, {65, place{"US", -6}}, {30, place{"CA", -5}}, {14, place{"CA", -8}}, {13, place{"MX", -6}},
	{33, place{"BR", -3}}, {8, place{"AR", -3}}, {6, place{"CO", -5}}, {4, place{"CL", -4}}, {140, place{"GB", 0}}, {13, place{"IE", 0}},
	{87, place{"DE", 1}}, {56, place{"FR", 1}}, {35, place{"NL", 1}}, {22, place{"ES", 1}}, {9, place{"PT", 0}}, {16, place{"IT", 1}},
	{11, place{"CH", 1}}, {18, place{"SE", 1}}, {7, place{"NO", 1}}, {6, place{"FI", 2}}, {17, place{"PL", 1}}, {7, place{"UA", 2}},
	{9, place{"TR", 3}}, {8, place{"NG", 1}}, {5, place{"KE", 3}}, {4, place{"EG", 2}}, {8, place{"ZA", 2}}, {65, place{"IN", 5}},
	{12, place{"SG", 8}}, {10, place{"ID", 7}}, {31, place{"JP", 9}}, {11, place{"KR", 9}}, {35, place{"AU", 10}}, {5, place{"NZ", 12}},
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
