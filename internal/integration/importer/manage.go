package importer

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

var errNotFound = fault.New(fault.NotFound, "The workspace has no import with this id. An import is kept for 7 days.").On("id")

// authorise also requires the scope to read links, since an import's reports show which links the workspace has.
func authorise(caller auth.Caller) error {
	return caller.Require(auth.CreateLinks, auth.ReadLinks)
}

// Get returns an import. Another workspace's is NOT_FOUND.
func (svc *Service) Get(ctx context.Context, caller auth.Caller, id ID) (*Import, error) {
	s, err := svc.find(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return &s.Import, nil
}

// List returns a page of the workspace's imports, newest first.
func (svc *Service) List(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[*Import], error) {
	if err := authorise(caller); err != nil {
		return paging.Page[*Import]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return paging.Find[*Import](ctx, svc.imports, visibleTo(caller), request)
}

// visibleTo matches the workspace's imports. Those of clicks are only for a caller who may read clicks.
func visibleTo(caller auth.Caller) bson.M {
	filter := bson.M{"workspace": caller.Workspace, "status": bson.M{"$ne": hidden}}
	if !caller.Has(auth.ReadStats) {
		filter["kind"] = bson.M{"$ne": Clicks}
	}
	return filter
}

// Start queues a run over the whole file, in the caller's name and against their quota.
// An import whose run has ended can be started again, and then forgets that run's outcomes.
func (svc *Service) Start(ctx context.Context, caller auth.Caller, id ID, settings Settings) (*Import, error) {
	s, err := svc.find(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if err := svc.opts.Disk.Room(true); err != nil {
		return nil, err
	}
	settings.OnConflict, settings.Encoding = cmp.Or(settings.OnConflict, Skip), cmp.Or(settings.Encoding, s.Preview.Encoding)
	s.Settings = settings
	if err := svc.checkSettings(ctx, caller, s); err != nil {
		return nil, err
	}
	// A change of the uploader's plan counts from their next run.
	if s.Account == accountOf(caller) {
		s.Budget = caller.Quota.FileBytes
	}
	now := svc.now()
	filter, update := bson.M{"_id": id, "status": bson.M{"$in": idle}, "run": nil}, bson.M{
		"$set": bson.M{
			"status": Queued, "settings": settings, "run": 1 + rand.Int64N(1<<61), "starter": starterOf(caller), "budget": s.Budget,
			"counts": Counts{}, "totalRows": 0, "startedAt": now, "dueAt": now, "expiresAt": now.Add(retention),
		},
		"$unset": bson.M{"plan": "", "holder": "", "stalls": "", "failure": "", "failureFields": "", "finishedAt": "", "waitingUntil": "", "runBytes": "", "remarks": ""},
	}
	if s.Run != 0 {
		filter["run"], update["$push"] = s.Run, bson.M{"pastRuns": pastRun{s.Run, s.RunBytes}}
	}
	running := fault.New(fault.Invalid, "The import is running already. Wait for it, or cancel it.").On("id")
	started, err := svc.update(ctx, filter, update, running)
	if err != nil {
		return nil, err
	}
	return &started.Import, nil
}

// Cancel ends a run, and keeps the links or clicks that it has added. The batch under way is still stored and
// counted. An import that is not running stays as it is.
func (svc *Service) Cancel(ctx context.Context, caller auth.Caller, id ID) (*Import, error) {
	if _, err := svc.find(ctx, caller, id); err != nil {
		return nil, err
	}
	if _, err := svc.update(ctx, bson.M{"_id": id, "status": bson.M{"$in": active}}, svc.finishUpdate(Cancelled), nil); err != nil {
		return nil, err
	}
	return svc.Get(ctx, caller, id)
}

// Delete stops an import, and removes its file and reports. The links stay.
func (svc *Service) Delete(ctx context.Context, caller auth.Caller, id ID) error {
	if _, err := svc.find(ctx, caller, id); err != nil {
		return err
	}
	return svc.discard(ctx, id)
}

func (svc *Service) find(ctx context.Context, caller auth.Caller, id ID) (*storedImport, error) {
	if err := authorise(caller); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	filter := visibleTo(caller)
	filter["_id"] = id
	return mongodb.FindOne[*storedImport](ctx, svc.imports, filter, errNotFound)
}

// update updates one import and returns the new document. If none matches, it returns
// nil and the error missing, which may be nil.
func (svc *Service) update(ctx context.Context, filter, update bson.M, missing error) (*storedImport, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return mongodb.UpdateOne[*storedImport](ctx, svc.imports, filter, update, missing)
}

func (svc *Service) set(ctx context.Context, id ID, fields bson.M) error {
	_, err := svc.update(ctx, bson.M{"_id": id}, bson.M{"$set": fields}, mongo.ErrNoDocuments)
	return err
}

// finishUpdate returns the update that ends a run.
func (svc *Service) finishUpdate(status Status, faults ...*fault.Error) bson.M {
	var messages, fields []string
	for _, f := range faults {
		messages = append(messages, f.Message)
		if f.Field != "" && !slices.Contains(fields, f.Field) {
			fields = append(fields, f.Field)
		}
	}
	now := svc.now()
	return bson.M{
		"$set":   bson.M{"status": status, "failure": strings.Join(messages, " "), "failureFields": fields, "finishedAt": now, "expiresAt": now.Add(retention)},
		"$unset": bson.M{"waitingUntil": ""},
	}
}
