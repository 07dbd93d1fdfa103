package link_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
)

func TestTheFirstStatusThatHoldsWins(t *testing.T) {
	t.Parallel()
	now := time.Now()
	target := link.Target{StartsAt: now}
	assert.Equal(t, link.Active, target.Status(now))
	for _, step := range []struct {
		want link.Status
		add  func()
	}{
		{link.Scheduled, func() { target.StartsAt = now.Add(time.Second) }},
		{link.UsedUp, func() { target.UsedUp = true }},
		{link.Expired, func() { target.ExpiresAt = now }},
		{link.Disabled, func() { target.Disabled = true }},
		{link.Blocked, func() { target.Blocked = true }},
		{link.Deleted, func() { target.Deleted = true }},
	} {
		step.add()
		assert.Equal(t, step.want, target.Status(now))
	}
}
