package linktest

import (
	"context"
	"slices"

	"hopline/internal/auth"
)

// Makers stands in for the workspaces. It has the caller IDs of each user's API keys, and allows every move.
type Makers map[auth.UserID][]string

// CheckMove refuses nothing.
func (Makers) CheckMove(context.Context, auth.Caller, auth.WorkspaceID, auth.WorkspaceID) error {
	return nil
}

// KeyIDsOf returns the user's keys.
func (m Makers) KeyIDsOf(_ context.Context, user auth.UserID) ([]string, error) {
	return slices.Clone(m[user]), nil
}
