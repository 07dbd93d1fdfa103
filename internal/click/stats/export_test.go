package stats

// WithTagLimit lets a test reach the path for large tags with a few links.
func (a Analytics) WithTagLimit(limit int) *Analytics {
	a.tagLimit = limit
	return &a
}
