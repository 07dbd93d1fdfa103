package fault_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/fault"
)

func TestAllFindsEveryFaultThroughWrapsAndJoins(t *testing.T) {
	t.Parallel()
	url, alias, tags := fault.New(fault.InvalidURL, "a"), fault.New(fault.AliasTaken, "b"), fault.New(fault.LimitExceeded, "c")
	err := fmt.Errorf("create: %w", errors.Join(url, io.EOF, errors.Join(fmt.Errorf("check: %w", alias), tags)))

	assert.Equal(t, []*fault.Error{url, alias, tags}, fault.All(err))
	assert.Empty(t, fault.All(io.EOF))
	assert.Empty(t, fault.All(nil))
}

func TestAnErrorWithNoFaultIsInternal(t *testing.T) {
	t.Parallel()
	assert.Equal(t, fault.Internal, fault.CodeOf(io.EOF))
	assert.Equal(t, fault.NotFound, fault.CodeOf(errors.Join(io.EOF, fault.New(fault.NotFound, "gone"))))
	assert.Empty(t, fault.CodeOf(nil))
}

func TestNamingAFieldLeavesASharedFaultAlone(t *testing.T) {
	t.Parallel()
	shared := fault.New(fault.Invalid, "Give %d or fewer.", 50)

	assert.Equal(t, &fault.Error{Code: fault.Invalid, Field: "tags", Message: "Give 50 or fewer."}, shared.On("tags"))
	assert.Empty(t, shared.Field)
	assert.EqualError(t, shared, "Give 50 or fewer.")
}

func TestOnlyFaultsOfTheInputAreCorrectable(t *testing.T) {
	t.Parallel()
	for _, code := range []fault.Code{
		fault.Invalid, fault.InvalidURL, fault.URLBlocked, fault.InvalidAlias,
		fault.AliasTaken, fault.NotFound, fault.LimitExceeded, fault.IdempotencyConflict,
	} {
		assert.True(t, code.Correctable(), code)
	}
	for _, code := range []fault.Code{
		fault.Unauthenticated, fault.Forbidden, fault.BadRequest, fault.TooComplex,
		fault.PastRetention, fault.Unavailable, fault.Internal, "",
	} {
		assert.False(t, code.Correctable(), code)
	}
}
