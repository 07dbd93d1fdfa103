package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/database"
	"hopline/internal/queue"
)

// screeningOverlap covers a server's slow clock, and a write that was under way during the last run.
const screeningOverlap = time.Minute

// recheck is how far the links have been held against the block lists. It is saved after each page.
type recheck struct {
	// Version is that of the lists in the latest pass over all links, or empty if they changed during it.
	Version string `bson:"version"`
	// After is the last link of an unfinished pass.
	Passing bool `bson:"passing"`
	After   ID   `bson:"after"`
	// Since begins the destinations that only a server has screened, perhaps with older lists.
	Since stamp `bson:"since"`
}

var theRecheck = bson.M{"_id": "blocklists"}

// ReputationJob returns the job "reputation". It reloads the block lists, blocks the links whose
// host is listed, and unblocks those whose host no longer is. It reads every link only when the
// lists have changed, and otherwise just those created or redirected since its last run.
func (s *Store) ReputationJob(every time.Duration) queue.Job {
	return queue.Periodic("reputation", every, func(ctx context.Context) error {
		// A list that cannot be read keeps its entries, and must not hold up the others.
		_, unreadable := s.lists.Reload()
		return errors.Join(unreadable, s.recheck(ctx))
	})
}

func (s *Store) recheck(ctx context.Context) error {
	since := stampAt(s.now().Add(-screeningOverlap))
	progress := &recheck{Since: since}
	if err := s.rechecks.FindOne(ctx, theRecheck).Decode(progress); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return fmt.Errorf("read the progress of the re-check: %w", err)
	}
	if err := s.recheckRecent(ctx, progress, since); err != nil {
		return err
	}
	for progress.Passing || progress.Version != s.lists.Version() {
		if !progress.Passing {
			progress.Version, progress.Passing, progress.After = s.lists.Version(), true, ""
		}
		docs, err := s.recheckPage(ctx, progress, bson.M{"_id": bson.M{"$gt": progress.After}}, "_id", byID)
		if err != nil {
			return err
		}
		if progress.Passing = len(docs) == sweepPage; progress.Passing {
			progress.After = docs[len(docs)-1].ID
		}
		if err := s.saveRecheck(ctx, progress); err != nil {
			return err
		}
	}
	return nil
}

// recheckRecent checks the destinations set since the last run, and leaves next for the one to come.
func (s *Store) recheckRecent(ctx context.Context, progress *recheck, next stamp) error {
	for more := true; more; {
		var docs []document
		if !s.nothingListed() {
			var err error
			docs, err = s.recheckPage(ctx, progress, bson.M{"screenedAt": bson.M{"$gte": progress.Since}}, "screenedAt", byScreening)
			if err != nil {
				return err
			}
		}
		if more = len(docs) == sweepPage; more {
			progress.Since = docs[len(docs)-1].ScreenedAt
		} else {
			progress.Since = next
		}
		if err := s.saveRecheck(ctx, progress); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) nothingListed() bool {
	for range s.lists.Hosts() {
		return false
	}
	return true
}

// recheckPage reads one page in the order of a field, and sets right the links on it.
func (s *Store) recheckPage(ctx context.Context, progress *recheck, filter bson.M, field, index string) ([]document, error) {
	docs, err := database.FindAll[document](ctx, s.links, filter, options.Find().SetHint(index).
		SetSort(database.Keys(field)).SetLimit(sweepPage).SetProjection(database.Keys("host", "listed", "screenedAt")))
	if err != nil {
		return nil, err
	}
	var wrong []ID
	for _, d := range docs {
		if s.correctListing(&d) {
			wrong = append(wrong, d.ID)
		}
	}
	if err := s.reviseAll(ctx, wrong, s.now(), s.correctListing); err != nil {
		return nil, err
	}
	// A pass goes on with new lists and another follows it. If it began again, lists that
	// change often would keep it from ever reaching the last links.
	if progress.Version != s.lists.Version() {
		progress.Version = ""
	}
	if len(docs) == sweepPage {
		err = database.Pause(ctx, sweepPause)
	}
	return docs, err
}

// correctListing makes d agree with the lists, and reports whether it did not.
func (s *Store) correctListing(d *document) bool {
	_, listed := s.lists.Match(d.Host)
	wrong := d.Listed != listed
	d.Listed = listed
	return wrong
}

func (s *Store) saveRecheck(ctx context.Context, progress *recheck) error {
	if _, err := s.rechecks.ReplaceOne(ctx, theRecheck, progress, options.Replace().SetUpsert(true)); err != nil {
		return fmt.Errorf("record the progress of the re-check: %w", err)
	}
	return nil
}
