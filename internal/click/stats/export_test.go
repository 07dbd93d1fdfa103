package stats

// WithTagLimit lets a test reach the path for large tags with a few links.
func (a Analytics) WithTagLimit(limit int) *Analytics {
	a.tagLimit = limit
	return &a
}

// WithClicksPerLink lets a test reach the ranking of links one by one with a few clicks.
func (a Analytics) WithClicksPerLink(clicks int) *Analytics {
	a.clicksPerLink = clicks
	return &a
}

// WithMaxListed lets a test reach the lookups of links with a small trash or tag.
func (a Analytics) WithMaxListed(links int64) *Analytics {
	a.maxListed = links
	return &a
}
