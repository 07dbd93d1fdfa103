package importer

import (
	"cmp"
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// maxImports is how many imports an account keeps.
const maxImports = 1000

// accountOf returns the account that a caller's uploads count against.
func accountOf(caller auth.Caller) string {
	return cmp.Or(caller.Quota.Account, string(caller.Workspace))
}

// checkBudget fails if the account of an import keeps too many imports, or too many bytes. Callers
// record what they add before they check, so that simultaneous uploads see each other.
func (svc *Service) checkBudget(ctx context.Context, s *storedImport) error {
	if s.Account == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	filter, bytes := bson.M{"account": s.Account}, any("$bytes")
	if s.Status == Running {
		// A run must not fail over an upload that is about to be refused, or over what is about to be swept.
		filter["status"], bytes = bson.M{"$ne": hidden}, bson.M{"$subtract": bson.A{bytes, bson.M{"$sum": "$pastRuns.bytes"}}}
	}
	var sums []struct{ Imports, Bytes int64 }
	cursor, err := svc.imports.Aggregate(ctx, bson.A{
		bson.M{"$match": filter},
		bson.M{"$group": bson.M{"_id": nil, "imports": bson.M{"$sum": 1}, "bytes": bson.M{"$sum": bytes}}},
	})
	if err == nil {
		err = cursor.All(ctx, &sums)
	}
	switch {
	case err != nil:
		return fmt.Errorf("add up an account's imports: %w", err)
	case len(sums) == 0:
		return nil
	// Only a new upload is checked against the count, which uploads that are about to be refused may briefly exceed.
	case s.Size == 0 && sums[0].Imports > svc.maxImports:
		return fault.New(fault.LimitExceeded, "An account keeps %d imports, in all its workspaces together. Delete some.", svc.maxImports).On("file")
	case s.Budget > 0 && sums[0].Bytes > s.Budget:
		return fault.New(fault.LimitExceeded, "An account keeps %d MB of imported files and their results, in all its workspaces together. Delete an earlier import. "+
			"An admin of this installation can raise that by changing the plan.", s.Budget>>20).On("file")
	default:
		return nil
	}
}
