package formats

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCountryCode(t *testing.T) {
	for country, want := range map[string]string{
		"gb": "GB", "United Kingdom": "GB", "Germany": "DE", "The Netherlands": "NL", "Netherlands": "NL", "Türkiye": "TR", "Turkey": "TR",
		"Bosnia and Herzegovina": "BA", "St Kitts and Nevis": "KN", "Saint Vincent and the Grenadines": "VC", "Russia": "RU", "France": "FR",
		"Serbia": "RS", "South Korea": "KR", "Hong Kong": "HK", "Kosovo": "XK", "Yemen": "YE", "NA": "NA", "EU": "", "A1": "", "": "", "Atlantis": "",
	} {
		assert.Equal(t, want, countryCode(country), country)
	}
}
