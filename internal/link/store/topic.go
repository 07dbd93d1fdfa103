package store

import "hopline/internal/platform/wake"

// Writes selects every create, edit and delete of a link. It leaves out the writes that keep the
// revision, such as a copy of the link's click totals.
var Writes = wake.Topic{Collection: LinksName, Field: "revision"}
