package mongodb

import (
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
)

// failoverCodes are the error codes of a server that is stopping or is no longer the primary,
// followed by those of a router that cannot reach a shard's primary.
var failoverCodes = []int{91, 189, 10107, 11600, 11602, 13435, 13436, 6, 7, 89, 133, 9001}

// Unreachable reports whether err means that MongoDB is down, frozen or between primaries,
// so that the same call may work later.
func Unreachable(err error) bool {
	if mongo.IsTimeout(err) || mongo.IsNetworkError(err) || errors.Is(err, mongo.ErrClientDisconnected) || HasCode(err, failoverCodes...) {
		return true
	}

	// The driver's pool errors say so through this method alone.
	var retryable interface{ Retryable() bool }
	return errors.As(err, &retryable) && retryable.Retryable()
}

// Duplicates splits the error of an unordered bulk write into the indexes of the writes
// that met a taken key, and anything else that went wrong.
func Duplicates(err error) ([]int, error) {
	bulk, ok := errors.AsType[mongo.BulkWriteException](err)
	if !ok || bulk.WriteConcernError != nil {
		return nil, err
	}
	indexes := make([]int, len(bulk.WriteErrors))
	for i, failed := range bulk.WriteErrors {
		if !mongo.IsDuplicateKeyError(failed.WriteError) {
			return nil, err
		}
		indexes[i] = failed.Index
	}
	return indexes, nil
}

// HasCode reports whether err is MongoDB's answer with one of these error codes.
func HasCode(err error, codes ...int) bool {
	return slices.ContainsFunc(mongo.ErrorCodes(err), func(code int) bool { return slices.Contains(codes, code) })
}
