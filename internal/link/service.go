// Package service creates, edits, deletes and reads links for a caller, and authorises every call.
// It is all that the APIs are given of links.
//
// Refusals are [fault.Error] values that name the API's field, joined when there are several, and a refused
// call stores nothing. With MongoDB down, a call fails within 5 seconds, with an error that
// [mongodb.Unreachable] recognises. With Redis down, everything works, and each process counts quotas by itself.
package link

// Service acts on links for a caller. It also has the methods that list links, change tags and keep UTM templates.
// It is safe for concurrent use.
type Service struct {
	*Searcher
	*Manager
	*Templates
	*Store
}

// NewService does no I/O.
func NewService(links *Store) *Service {
	return &Service{Searcher: NewSearcher(links), Manager: NewManager(links), Templates: NewTemplates(links), Store: links}
}
