package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

const (
	// sortInMemory is how many links are cheaper to sort than to read in order from the word index.
	sortInMemory = 100
	// fewMatches is how many links are cheaper to take from the word index than to come across
	// among those of another filter.
	fewMatches = 5000
	// maxWordSets bounds a query's size. A word in more sets is taken to have many matches.
	maxWordSets = 1000
	// maxProbes bounds the search for a word with few matches.
	maxProbes = 8
	// maxCompletions bounds the search for the words that begin with one, each of which is a query.
	maxCompletions = 16
	// maxRuns is the most keys whose links MongoDB merges in order. With more it sorts them.
	maxRuns = 200
)

// wordMatches is what the word index has for one word of a search.
type wordMatches struct {
	word string
	// sets are the keys of the word sets that have it.
	sets bson.A
	// links is counted until it is over fewMatches.
	links int64
}

// anyKey matches the word's links, in no order.
func (m wordMatches) anyKey() bson.M {
	return bson.M{"$in": append(slices.Clip(m.sets), store.StartsWith(m.word))}
}

// withSearch narrows a subquery to the links that have every word of a search. It reports false if none has.
// With alone, the filter has nothing but the search.
func (s *Searcher) withSearch(ctx context.Context, workspace auth.WorkspaceID, sub subquery, search string, alone bool) (subquery, bool, error) {
	words := s.searchWords(search)
	for _, word := range words {
		sub.conditions = append(sub.conditions, bson.M{"$or": bson.A{bson.M{"words": store.StartsWith(word)}, bson.M{"sharedWords": store.StartsWith(word)}}})
	}
	rarest, err := s.rarestWord(ctx, workspace, words)
	if err != nil || rarest.links == 0 { // Punctuation alone matches nothing.
		return sub, false, err
	}
	var keys bson.M
	few := rarest.links <= fewMatches
	sub.matches = rarest.links
	if rarest.links > sortInMemory && (few || alone) {
		keys, err = s.exactKeys(ctx, workspace, rarest)
	}
	if keys == nil && few {
		keys = rarest.anyKey()
	}
	if keys != nil {
		sub.conditions, sub.index = append(sub.conditions, bson.M{"words": keys}), store.ByWord
	}
	return sub, true, err
}

// searchWords returns the words of a search, longest first. A pasted short URL stands for its code.
func (s *Searcher) searchWords(search string) []string {
	if host, code := s.store.Home.ParseShortURL(search); host != "" {
		search = code
	}
	search = strings.TrimPrefix(store.ReadableAddress(search), store.ReadableAddress(s.store.Home.Root)+"/")
	words := store.LongestOnly(store.SplitWords(search, store.MaxAddressWords))
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return words
}

// rarestWord returns the matches of the first word that has few, or else those of the first word.
func (s *Searcher) rarestWord(ctx context.Context, workspace auth.WorkspaceID, words []string) (first wordMatches, err error) {
	for i, word := range words[:min(len(words), maxProbes)] {
		found, err := s.probe(ctx, workspace, word)
		if err != nil || found.links <= fewMatches {
			return found, err
		}
		if i == 0 {
			first = found
		}
	}
	return first, nil
}

func (s *Searcher) probe(ctx context.Context, workspace auth.WorkspaceID, word string) (found wordMatches, err error) {
	found = wordMatches{word: word, links: fewMatches + 1}
	if found.sets, err = s.store.SetsWith(ctx, workspace, word, maxWordSets+1); err != nil || len(found.sets) > maxWordSets {
		return found, err
	}
	found.links, err = s.store.Collection.CountDocuments(ctx, bson.M{"workspace": workspace, "words": found.anyKey()},
		options.Count().SetHint(store.ByWord).SetLimit(fewMatches+1))
	if err != nil {
		return found, fmt.Errorf("count a word's links: %w", err)
	}
	return found, nil
}

// exactKeys names each key that stands for the word, so that the word indexes give its links in order.
// It returns nil if there are too many.
func (s *Searcher) exactKeys(ctx context.Context, workspace auth.WorkspaceID, found wordMatches) (bson.M, error) {
	if len(found.sets)+maxCompletions > maxRuns {
		return nil, nil
	}
	keys, end := slices.Clone(found.sets), found.word+string(unicode.MaxRune)
	rest := bson.M{"$gte": found.word, "$lt": end}
	for range maxCompletions + 1 {
		next, err := mongodb.FindOne[struct{ Words string }](ctx, s.store.Collection, bson.M{"workspace": workspace, "words": bson.M{"$elemMatch": rest}}, nil,
			options.FindOne().SetHint(store.ByWord).SetReturnKey(true))
		if err != nil || next.Words == "" {
			return bson.M{"$in": keys}, err
		}
		keys, rest = append(keys, next.Words), bson.M{"$gt": next.Words, "$lt": end}
	}
	return nil, nil
}
