package config

import "errors"

// downloadURL allows a user name and a query, in which providers take their keys.
func downloadURL(text string) (string, error) {
	if !isWebURL(text) {
		return "", errors.New("write an http or https URL")
	}
	return text, nil
}

func (c *Config) checkGeo() error {
	if c.GeoIPDB != "" && c.GeoIPURL != "" {
		return errors.New("HOPLINE_GEOIP_URL: HOPLINE_GEOIP_DB is set too: keep one of them")
	}
	return nil
}
