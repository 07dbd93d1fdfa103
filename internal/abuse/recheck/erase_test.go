package recheck

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/abuse/provider"
	"hopline/internal/auth"
)

func TestNoRequestIsMadeForADeletedWorkspaceAndItsBlocksReturnWithIt(t *testing.T) {
	f := newFixture(t)
	deleted := false
	f.Deleted = func(auth.WorkspaceID) bool { return deleted }
	o := f.provide(1000)
	listed := f.create(bad)[0]
	f.after(0)
	var probes atomic.Int32
	url, check := serve(t, func(*http.Request) int { probes.Add(1); return http.StatusOK })
	f.create(url)

	deleted, o.asked, f.DeadLinks = true, nil, check
	f.after(provider.Lifetime - renewBefore)
	assert.True(t, f.blocked(listed), "a link that is not checked is not taken for harmless")
	f.after(day)
	f.after(postponeFor)
	assert.Empty(t, o.asked)
	assert.Zero(t, probes.Load())

	deleted, f.DeadLinks = false, DeadLinks{}
	f.after(postponeFor)
	assert.True(t, f.blocked(listed))
}

func TestTheHitsAndFailuresOfErasedLinksAreForgotten(t *testing.T) {
	f := newFixture(t)
	url, check := serve(t, func(*http.Request) int { return http.StatusNotFound })
	failing := f.create(url, url)
	f.DeadLinks = check
	f.provide(1000)
	f.DeadLinks = DeadLinks{}
	listed := f.create(bad, bad)
	f.after(0)

	require.NoError(t, New(f.Options).ForgetLinks(t.Context(), append(failing[:1], listed[0])))
	for _, name := range []string{hitsName, failuresName} {
		left, err := f.DB.Collection(name).CountDocuments(t.Context(), bson.M{})
		require.NoError(t, err)
		assert.EqualValues(t, 1, left, name)
	}
}
