// Package erasure erases the deleted workspaces and users whose time is over.
//
// Each package erases its own collections, and this one gives them turns. A step is bounded and harmless to
// repeat, and what is left in the collections is all that it needs to resume. Work that was under way, such as
// a request on a server that was paused, may still write afterwards, so the steps are repeated later.
// While MongoDB or Redis is down, erasures wait.
package erasure

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const (
	jobName = "erasure"
	// erasuresName shards on hashed _id.
	erasuresName = "erasures"
	// idleTurns is how many turns an erasure lets pass before it begins. They are about a second apart,
	// which is how long another server may take to hear of the deletion.
	idleTurns = 2
	// sweepsAtOnce bounds the finished erasures that one run repeats.
	sweepsAtOnce = 100
)

// sweepDelays are the waits before each repeat of a finished erasure.
var sweepDelays = []time.Duration{15 * time.Second, 5 * time.Minute, time.Hour}

// Schema holds the erasures that are under way, or still to be repeated.
var Schema = mongodb.Schema{Name: "erasure", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: erasuresName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("sweepAt")}}}),
}, ShardKeys: mongodb.ByID(erasuresName)}

// An Eraser takes one bounded step in erasing what a package keeps of a workspace or a user, and reports
// whether nothing is left. It may be called again after that.
type Eraser[T any] func(context.Context, T) (done bool, err error)

// Accounts says what is to be erased, and erases the last of it. A [workspace.Service] is one.
type Accounts interface {
	WorkspacesToErase(context.Context) ([]auth.WorkspaceID, error)
	FinishWorkspace(context.Context, auth.WorkspaceID) error
	UsersToErase(context.Context) ([]workspace.ErasedUser, error)
	FinishUser(context.Context, auth.UserID) error
}

// Options are what the job depends on. All are required.
type Options struct {
	DB       *mongo.Database
	Accounts Accounts
	// Each eraser is called only once those before it are done. When a user's erasure is repeated, their
	// addresses and workspaces are no longer known.
	OfWorkspace []Eraser[auth.WorkspaceID]
	OfUser      []Eraser[workspace.ErasedUser]
	Now         func() time.Time
}

// record is an erasure's document. It holds only ids.
type record struct {
	// ID is a workspace's id, or a user's ID as a caller.
	ID string `bson:"_id"`
	// User is empty for a workspace.
	User auth.UserID `bson:"user,omitempty"`
	// Turns counts the job's runs. Raising it also wakes the job for the next.
	Turns int `bson:"turns"`
	// SweepAt is when a finished erasure is repeated, and Sweeps how often it has been.
	SweepAt time.Time `bson:"sweepAt,omitempty"`
	Sweeps  int       `bson:"sweeps,omitempty"`
}

type job struct {
	Options
	records *mongo.Collection
}

// Job returns the job "erasure". Each run gives every erasure one turn, so a large one holds up no other,
// and nor does one that fails.
func Job(opts Options) queue.Job {
	j := &job{opts, opts.DB.Collection(erasuresName)}
	return queue.Periodic(jobName, time.Second, j.run, append([]wake.Topic{{Collection: erasuresName}}, workspace.ErasureTopics...)...)
}

func (j *job) run(ctx context.Context) error {
	workspaces, workspacesErr := j.Accounts.WorkspacesToErase(ctx)
	users, usersErr := j.Accounts.UsersToErase(ctx)
	finished, err := mongodb.FindAll[record](ctx, j.records, bson.M{"sweepAt": bson.M{"$lte": j.Now()}},
		options.Find().SetSort(mongodb.Keys("sweepAt")).SetLimit(sweepsAtOnce))
	// The lease is a journaled write, which an idle installation should not make.
	if err = errors.Join(workspacesErr, usersErr, err); err != nil || len(workspaces)+len(users)+len(finished) == 0 {
		return err
	}
	return mongodb.TryLease(ctx, j.DB, jobName, func(ctx context.Context) error {
		var failures []error
		for _, id := range workspaces {
			finish := func() error { return j.Accounts.FinishWorkspace(ctx, id) }
			failures = append(failures, j.turn(ctx, record{ID: string(id)}, workspace.ErasedUser{}, finish))
		}
		for _, user := range users {
			finish := func() error { return j.Accounts.FinishUser(ctx, user.ID) }
			failures = append(failures, j.turn(ctx, record{ID: user.CallerID, User: user.ID}, user, finish))
		}
		for _, r := range finished {
			failures = append(failures, j.sweep(ctx, r))
		}
		return errors.Join(failures...)
	})
}

// turn takes one step in an erasure, and calls finish if that was the last.
func (j *job) turn(ctx context.Context, r record, user workspace.ErasedUser, finish func() error) error {
	r, err := mongodb.Upsert[record](ctx, j.records, r.ID, bson.M{"$inc": bson.M{"turns": 1}, "$set": bson.M{"user": r.User}})
	if err != nil || r.Turns <= idleTurns {
		return err
	}
	if done, err := j.step(ctx, r, user); !done {
		return err
	}
	// The repeats are planned first, because after finish nothing else says that there was an erasure.
	if err := j.planSweep(ctx, r, 0); err != nil {
		return err
	}
	return fault.Wrap(finish(), "finish erasing %s", r.ID)
}

// sweep takes one step in repeating a finished erasure.
func (j *job) sweep(ctx context.Context, r record) error {
	done, err := j.step(ctx, r, workspace.ErasedUser{ID: r.User, CallerID: r.ID})
	if done {
		return j.planSweep(ctx, r, r.Sweeps+1)
	}
	if err == nil {
		_, err = j.records.UpdateByID(ctx, r.ID, bson.M{"$inc": bson.M{"turns": 1}})
	}
	return err
}

// planSweep records that an erasure has been repeated so many times, or deletes its record after the last.
func (j *job) planSweep(ctx context.Context, r record, sweeps int) (err error) {
	if sweeps < len(sweepDelays) {
		_, err = j.records.UpdateByID(ctx, r.ID, bson.M{"$set": bson.M{"sweeps": sweeps, "sweepAt": j.Now().Add(sweepDelays[sweeps])}})
	} else {
		_, err = j.records.DeleteOne(ctx, bson.M{"_id": r.ID})
	}
	return fault.Wrap(err, "record the erasure of %s", r.ID)
}

func (j *job) step(ctx context.Context, r record, user workspace.ErasedUser) (done bool, err error) {
	if r.User == "" {
		done, err = inOrder(ctx, j.OfWorkspace, auth.WorkspaceID(r.ID))
	} else {
		done, err = inOrder(ctx, j.OfUser, user)
	}
	return done, fault.Wrap(err, "erase %s", r.ID)
}

// inOrder calls the erasers until one has more to do.
func inOrder[T any](ctx context.Context, erasers []Eraser[T], subject T) (done bool, err error) {
	for _, erase := range erasers {
		if done, err := erase(ctx, subject); !done || err != nil {
			return false, err
		}
	}
	return true, nil
}
