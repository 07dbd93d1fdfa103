package formats

import (
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// countryCode returns the ISO 3166-1 code of a country that is given by that or by its English name, or "".
func countryCode(country string) string { return countries()[countryKey(country)] }

var countrySpellings = strings.NewReplacer("&", "and", "St.", "Saint", "St ", "Saint ", "The ", "", " the ", " ")

func countryKey(name string) string { return normaliseName(countrySpellings.Replace(name)) }

// otherCountryNames are those in MaxMind's databases, which Shlink uses, where Unicode has another.
var otherCountryNames = map[string]string{
	"BQ": "Bonaire, Sint Eustatius, and Saba", "CD": "DR Congo|Democratic Republic of the Congo", "CG": "Congo Republic|Republic of the Congo",
	"CI": "Ivory Coast", "CV": "Cabo Verde", "CZ": "Czech Republic", "FM": "Federated States of Micronesia", "HK": "Hong Kong",
	"JO": "Hashemite Kingdom of Jordan", "KR": "Republic of Korea", "LT": "Republic of Lithuania", "MD": "Republic of Moldova",
	"MK": "North Macedonia", "MM": "Myanmar", "MO": "Macao|Macau", "PS": "Palestine", "SZ": "Eswatini", "TL": "East Timor",
	"TR": "Türkiye", "VN": "Viet Nam",
}

var countries = sync.OnceValue(func() map[string]string {
	codes, names := map[string]string{}, display.English.Regions()
	for i := range 26 * 26 {
		code := string([]rune{'A' + rune(i/26), 'A' + rune(i%26)})
		// A code that has been replaced shares its name with the new one.
		if region, err := language.ParseRegion(code); err == nil && region.IsCountry() && region.Canonicalize() == region && code != "UK" && names.Name(region) != "" {
			codes[countryKey(code)], codes[countryKey(names.Name(region))] = code, code
		}
	}
	for code, others := range otherCountryNames {
		for name := range strings.SplitSeq(others, "|") {
			codes[countryKey(name)] = code
		}
	}
	return codes
})
