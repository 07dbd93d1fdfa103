package link

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

// minSharers is how many links must be made together for a set of words to pay for itself.
const minSharers = 100

// wordSet is the words that a batch of links have in common: a campaign's host, path and UTM tags.
// Each link is then in the word index once for the set, where it would be there once for each word.
// A set never changes and is never removed, so a link's key always has its meaning.
type wordSet struct {
	// Key begins with a character that no word has.
	Key       string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	Words     []string         `bson:"words"`
}

// shareWords takes new, derived links of one workspace, and puts a set's key in place of the words
// that they all have. The set is stored first, so no search misses them.
func (s *Store) shareWords(ctx context.Context, docs []*document) error {
	if len(docs) < minSharers {
		return nil
	}
	set := wordSet{Workspace: docs[0].Workspace, Words: slices.Clone(docs[0].Words)}
	for _, d := range docs {
		set.Words = slices.DeleteFunc(set.Words, func(word string) bool { return !hasWord(d.Words, word) })
	}
	if len(set.Words) < 2 {
		return nil
	}
	set.Key = "#" + base64.RawURLEncoding.EncodeToString(Digest(append([]string{string(set.Workspace)}, set.Words...)...))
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

// storeWordSet reads first, since most batches repeat a set and a write would wait for the journal.
func (s *Store) storeWordSet(ctx context.Context, set wordSet) error {
	if stored, err := mongodb.FindOne[bson.Raw](ctx, s.wordSets, bson.M{"_id": set.Key}, nil); stored != nil || err != nil {
		return err
	}
	if _, err := s.wordSets.InsertOne(ctx, set); err != nil && !mongo.IsDuplicateKeyError(err) {
		return fmt.Errorf("store the words that links share: %w", err)
	}
	return nil
}

// setsWith returns the keys of up to limit sets in which a word begins so.
func (s *Store) setsWith(ctx context.Context, workspace auth.WorkspaceID, start string, limit int) (bson.A, error) {
	sets, err := mongodb.FindAll[wordSet](ctx, s.wordSets, bson.M{"workspace": workspace, "words": beginning(start)},
		options.Find().SetHint(byWord).SetLimit(int64(limit)).SetProjection(bson.M{"_id": 1}))
	keys := make(bson.A, len(sets))
	for i, set := range sets {
		keys[i] = set.Key
	}
	return keys, err
}
