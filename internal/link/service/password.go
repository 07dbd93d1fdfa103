package service

import (
	"context"
	"fmt"
	"slices"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

const (
	maxPassword = 128
	// maxPasswords bounds the hashing that one call can ask for.
	maxPasswords = 50
)

// callPasswords are the different passwords of one call, in the order in which they came, and their hashes.
type callPasswords struct{ clear, hashes []string }

// hash returns the stored form of a password. Equal passwords of one call share the work.
func (r *resolver) hash(ctx context.Context, password string) (string, error) {
	if i := slices.Index(r.clear, password); i >= 0 {
		return r.hashes[i], nil
	}
	if password == "" {
		return "", link.Invalid("password", "The password is empty. Give one, or null for none.")
	}
	if err := fault.CheckLine("password", "password", password, maxPassword); err != nil {
		return "", err
	}
	if len(r.clear) == maxPasswords {
		return "", link.OverLimit("password", "One call can set %d different passwords. Send this link in another.", maxPasswords)
	}
	hash, err := r.store.Passwords.Hash(ctx, password)
	if err == nil {
		r.clear, r.hashes = append(r.clear, password), append(r.hashes, hash)
	}
	return hash, err
}

// placeholder stands for a password in a digest by its place in the call. A digest is quick to compute,
// so one of the password itself would be quick to guess at.
func (s callPasswords) placeholder(password *string) string {
	if password == nil {
		return ""
	}
	return fmt.Sprint(slices.Index(s.clear, *password))
}

// samePasswords reports whether an earlier call's hashes are of this call's passwords.
func (c *creation) samePasswords(ctx context.Context, hashes []string) (bool, error) {
	if same := slices.Equal(hashes, c.secrets.hashes); same || len(hashes) != len(c.secrets.hashes) {
		return same, nil
	}
	ctx, done, err := c.store.Passwords.HoldTurn(ctx)
	if err != nil {
		return false, err
	}
	defer done()
	for i, hash := range hashes {
		if hash == c.secrets.hashes[i] {
			continue
		}
		if same, err := c.store.Passwords.Matches(ctx, c.secrets.clear[i], hash); !same {
			return false, err
		}
		c.secrets.hashes[i] = hash // The next round need not check it again.
	}
	return true, nil
}
