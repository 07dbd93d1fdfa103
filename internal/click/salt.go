package click

import (
	"context"
	"crypto/rand"
	"maps"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/mongodb"
)

const day = 24 * time.Hour

// salts holds the secrets under which visitors are hashed. Servers share one for each UTC day,
// and MongoDB deletes it when the day ends; from then on nobody can test an address against a hash.
type salts struct {
	shared *mongo.Collection

	mu    sync.Mutex
	byDay map[int64]salt
}

type salt struct {
	value  []byte
	shared bool
}

func dayOf(t time.Time) int64 { return t.Unix() / int64(day/time.Second) }

// at returns the salt for the day of t, and never waits for MongoDB. If the shared salt has not been
// fetched, it generates a local one, and a visitor who also reaches another server counts twice.
func (s *salts) at(t time.Time) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, ok := s.byDay[dayOf(t)]
	if !ok {
		known = salt{value: []byte(rand.Text())}
		s.byDay[dayOf(t)] = known
	}
	return known.value
}

// refresh forgets past days' salts, and fetches today's and tomorrow's if it lacks them.
func (s *salts) refresh(ctx context.Context, now time.Time) error {
	s.mu.Lock()
	// Yesterday's salt is kept for a minute, for visits that were still in the buffer at midnight.
	maps.DeleteFunc(s.byDay, func(d int64, _ salt) bool { return d < dayOf(now.Add(-time.Minute)) })
	held := maps.Clone(s.byDay)
	s.mu.Unlock()

	today := now.UTC().Truncate(day)
	for _, start := range []time.Time{today, today.Add(day)} {
		if held[dayOf(start)].shared {
			continue
		}
		value, err := mongodb.SecretIn(ctx, s.shared, start.Format(time.DateOnly), bson.M{"expiresAt": start.Add(day)})
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.byDay[dayOf(start)] = salt{value: value, shared: true}
		s.mu.Unlock()
	}
	return nil
}
