package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/integration/mention"
	"hopline/internal/integration/sheet"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// importsAtOnce is how many imports one step of an erasure deletes.
const importsAtOnce = 10

// searchedAtOnce is the bytes of files after which one step of an erasure opens no further one.
const searchedAtOnce = 32 << 20

// EraseWorkspace deletes some of a workspace's imports with their files and results, and reports whether
// none is left. It does not authorise.
func (svc *Service) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	return svc.eraseMatches(ctx, bson.M{"workspace": workspace})
}

// EraseUser deletes the imports that a user uploaded or started, and in some workspaces also those of
// others whose files have one of the user's addresses. It reports whether none is left, and does not authorise.
func (svc *Service) EraseUser(ctx context.Context, callerID string, addresses mention.Addresses, in []auth.WorkspaceID) (done bool, err error) {
	// An older import has no uploader. Its account is the user's ID, unless the workspace has a plan of its own.
	done, err = svc.eraseMatches(ctx, bson.M{"$or": bson.A{
		bson.M{"uploader": callerID}, bson.M{"uploader": nil, "account": callerID}, bson.M{"starter.id": callerID},
	}})
	if !done || len(addresses) == 0 || len(in) == 0 {
		return done, err
	}
	// Somebody else's import that is under way is left to finish, and to expire.
	unsearched := bson.M{"workspace": bson.M{"$in": in}, "status": bson.M{"$in": idle}, "searchedFor": bson.M{"$ne": callerID}}
	others, err := mongodb.FindAll[*storedImport](ctx, svc.imports, unsearched,
		options.Find().SetProjection(mongodb.Keys("fileName", "size", "key", "settings.encoding", "preview.encoding")))
	if err != nil {
		return false, err
	}
	var searched int64
	for _, s := range others {
		if searched >= searchedAtOnce {
			return false, nil
		}
		searched += s.Size
		found, err := svc.mentions(ctx, s, addresses)
		if found {
			err = svc.discard(ctx, s.ID)
		} else if err == nil {
			_, err = svc.imports.UpdateByID(ctx, s.ID, bson.M{"$addToSet": bson.M{"searchedFor": callerID}})
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// eraseMatches waits for a run that a worker holds, whose batch could store more afterwards.
// That run ends at its next batch, since its starter has no rights left.
func (svc *Service) eraseMatches(ctx context.Context, filter bson.M) (done bool, err error) {
	now := svc.now()
	held := bson.M{"status": Running, "dueAt": bson.M{"$gt": now}, "waitingUntil": nil}
	for range importsAtOnce {
		s, err := svc.update(ctx, bson.M{"$and": bson.A{filter}, "$nor": bson.A{held}},
			bson.M{"$set": bson.M{"status": hidden, "holder": "", "expiresAt": now}}, nil)
		if s != nil {
			err = svc.erase(ctx, s)
		}
		if err != nil && !errors.Is(err, errDeleteDeferred) {
			return false, err
		}
		if s == nil || err != nil {
			break
		}
	}
	left, err := svc.imports.CountDocuments(ctx, filter, options.Count().SetLimit(1))
	return err == nil && left == 0, fault.Wrap(err, "count the imports to erase")
}

// mentions reports whether an import's file has one of the addresses, as far as the file can be read.
func (svc *Service) mentions(ctx context.Context, s *storedImport, addresses mention.Addresses) (bool, error) {
	if addresses.In(s.FileName) {
		return true, nil
	}
	f := svc.open(ctx, s, s.Size)
	reader, err := sheet.Open(f, sheet.Encoding(cmp.Or(s.Settings.Encoding, s.Preview.Encoding)), func(string) bool { return false })
	if err != nil {
		return false, f.failure
	}
	defer reader.Close()
	for {
		row, err := reader.Next()
		if err != nil {
			return slices.ContainsFunc(reader.Columns(), addresses.In), f.failure
		}
		if slices.ContainsFunc(row.Cells, addresses.In) || addresses.In(string(row.JSON)) {
			return true, nil
		}
	}
}
