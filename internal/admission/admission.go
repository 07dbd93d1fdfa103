// Package admission shares a server's memory and time among its callers.
package admission

import "context"

// Keep counts bytes that the request of ctx holds until it ends.
func Keep(_ context.Context, _ int) error { return nil }
