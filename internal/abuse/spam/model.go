package spam

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// N-grams are hashed into 1<<slotBits weights, which keeps a model at 256 KB.
	slotBits     = 16
	slots        = 1 << slotBits
	shortestGram = 3
	longestGram  = 5
	// Past this many bytes, a URL is mostly tracking parameters.
	longestText = 200
	// threshold is set above 0.5 to favour precision, because every false positive takes an admin's time.
	threshold = 0.7
)

// Model is a logistic regression on character n-grams. It is safe for concurrent use.
type Model struct {
	// weights ends with the bias.
	weights [slots + 1]float32
}

// Suspects reports whether the URL resembles the bad examples.
func (m *Model) Suspects(url string) bool { return m.probability(features(url)) >= threshold }

func (m *Model) probability(grams []uint16) float64 {
	var sum float64
	for _, slot := range grams {
		sum += float64(m.weights[slot])
	}
	return 1 / (1 + math.Exp(-sum*scale(grams)-float64(m.weights[slots])))
}

// scale normalises the feature vector to unit length, so that a long URL does not score higher for its length.
func scale(grams []uint16) float64 { return 1 / math.Sqrt(float64(max(len(grams), 1))) }

// Encode returns the model as [Decode] reads it.
func (m *Model) Encode() []byte {
	packed, _ := binary.Append(nil, binary.LittleEndian, m.weights[:]) // It fails only for a type of no fixed size.
	return packed
}

// Decode reverses [Model.Encode].
func Decode(packed []byte) (*Model, error) {
	m := new(Model)
	if _, err := binary.Decode(packed, binary.LittleEndian, m.weights[:]); err != nil {
		return nil, fmt.Errorf("decode the spam model: %w", err)
	}
	return m, nil
}

// features returns the distinct slots of a URL's n-grams.
func features(url string) []uint16 {
	text := "^" + normaliseURL(url) + "$"
	grams := make([]uint16, 0, len(text)*(longestGram-shortestGram+1))
	for start := range len(text) {
		var window uint64
		for i, c := range []byte(text[start:min(start+longestGram, len(text))]) {
			if window = window<<8 | uint64(c); i+1 >= shortestGram {
				grams = append(grams, uint16(window*0x9E3779B97F4A7C15>>(64-slotBits)))
			}
		}
	}
	slices.Sort(grams)
	return slices.Compact(grams)
}

// normaliseURL drops the scheme and "www.". Block list entries lack them, and the model would learn only that difference.
func normaliseURL(url string) string {
	text := strings.ToLower(url)
	for _, prefix := range []string{"https://", "http://", "www."} {
		text = strings.TrimPrefix(text, prefix)
	}
	return strings.TrimSuffix(text[:min(len(text), longestText)], "/")
}
