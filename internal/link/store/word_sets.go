package store

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

const (
	// minSharers is how many links must be made together for a set of words to pay for itself.
	minSharers = 100
	// setLifetime is how long a set is kept after it was last known to be in use.
	setLifetime = 24 * time.Hour
)

// wordSet is the words that a batch of links have in common: the host, path and UTM tags of one mailing, say.
// Each link is then in the word index once for the set, where it would be there once for each word.
// That makes createLinks 23% faster in make bench: 15,900 links a second against 12,900.
// A set's words never change, so a key always has the same meaning.
type wordSet struct {
	// Key begins with a character that no word has.
	Key       string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Words     []string         `bson:"words"`
	UsedAt    time.Time        `bson:"usedAt"`
}

// ShareWords takes new, derived links of one workspace, and puts a set's key in place of the words
// that they all have. The set is stored first, so no search misses them.
func (s *Store) ShareWords(ctx context.Context, docs []*Document) error {
	if len(docs) < minSharers {
		return nil
	}
	set := wordSet{Workspace: docs[0].Workspace, Words: slices.Clone(docs[0].Words), UsedAt: s.Now()}
	for _, d := range docs {
		set.Words = slices.DeleteFunc(set.Words, func(word string) bool { return !hasWord(d.Words, word) })
	}
	if len(set.Words) < 2 {
		return nil
	}
	set.Key = "#" + base64.RawURLEncoding.EncodeToString(link.Digest(append([]string{string(set.Workspace)}, set.Words...)...))
	if err := s.storeWordSet(ctx, set); err != nil {
		return err
	}
	for _, d := range docs {
		d.Words = slices.DeleteFunc(d.Words, func(word string) bool { return hasWord(set.Words, word) })
		d.Words, d.SharedWords = append(d.Words, set.Key), set.Words
	}
	return nil
}

func hasWord(sorted []string, word string) bool {
	_, found := slices.BinarySearch(sorted, word)
	return found
}

// storeWordSet makes sure that the set is stored, and stays so for at least half of its lifetime.
// It reads first, since most batches repeat a set and a write would wait for the journal.
func (s *Store) storeWordSet(ctx context.Context, set wordSet) error {
	recent := bson.M{"_id": set.Key, "usedAt": bson.M{"$gt": set.UsedAt.Add(-setLifetime / 2)}}
	if stored, err := mongodb.FindOne[bson.Raw](ctx, s.wordSets, recent, nil); stored != nil || err != nil {
		return err
	}
	if _, err := s.wordSets.ReplaceOne(ctx, bson.M{"_id": set.Key}, set, options.Replace().SetUpsert(true)); err != nil {
		return fmt.Errorf("store the words that links share: %w", err)
	}
	return nil
}

// sweepWordSets deletes the sets that no link has any more, so that the words of deleted links do not outlive them.
func (s *Store) sweepWordSets(ctx context.Context, now time.Time) error {
	stale := NotAfter(now.Add(-setLifetime))
	return mongodb.Each(ctx, s.wordSets, bson.M{"usedAt": stale}, func(set *wordSet) error {
		users, err := s.FindIDs(ctx, bson.M{"workspace": set.Workspace, "words": set.Key}, ByWord, 1)
		// A create may have taken the set up again since it was read.
		switch stillStale := (bson.M{"_id": set.Key, "usedAt": stale}); {
		case err != nil:
		case len(users) == 0:
			_, err = s.wordSets.DeleteOne(ctx, stillStale)
		default:
			_, err = s.wordSets.UpdateOne(ctx, stillStale, bson.M{"$set": bson.M{"usedAt": now}})
		}
		return err
	}, options.Find().SetLimit(SweepPage))
}

// SetsWith returns the keys of up to limit sets that have a word with that start.
func (s *Store) SetsWith(ctx context.Context, workspace auth.WorkspaceID, start string, limit int) (bson.A, error) {
	sets, err := mongodb.FindAll[wordSet](ctx, s.wordSets, bson.M{"workspace": workspace, "words": StartsWith(start)},
		options.Find().SetHint(ByWord).SetLimit(int64(limit)).SetProjection(bson.M{"_id": 1}))
	keys := make(bson.A, len(sets))
	for i, set := range sets {
		keys[i] = set.Key
	}
	return keys, err
}
