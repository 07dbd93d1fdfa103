package link

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

const (
	// handful is how many links are cheaper to sort than to read in order from the word index.
	handful = 100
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

// hits is what the word index has for one word of a search.
type hits struct {
	word string
	// sets are the keys of the word sets that have it.
	sets bson.A
	// links is counted until it is over fewMatches.
	links int64
}

// anyKey matches the word's links, in no order.
func (h hits) anyKey() bson.M { return bson.M{"$in": append(slices.Clip(h.sets), beginning(h.word))} }

// searching narrows a source to the links that have every word of a search. It reports false if none has.
// With alone, the filter has nothing but the search.
func (s *Searcher) searching(ctx context.Context, workspace auth.WorkspaceID, src source, search string, alone bool) (source, bool, error) {
	words := s.searchWords(search)
	for _, word := range words {
		src.conditions = append(src.conditions, bson.M{"$or": bson.A{bson.M{"words": beginning(word)}, bson.M{"sharedWords": beginning(word)}}})
	}
	rarest, err := s.rarest(ctx, workspace, words)
	if err != nil || rarest.links == 0 { // Punctuation alone matches nothing.
		return src, false, err
	}
	var keys bson.M
	few := rarest.links <= fewMatches
	if rarest.links > handful && (few || alone) {
		keys, err = s.exactKeys(ctx, workspace, rarest)
	}
	if keys == nil && few {
		keys = rarest.anyKey()
	}
	if keys != nil {
		src.conditions, src.index = append(src.conditions, bson.M{"words": keys}), byWord
	}
	return src, true, err
}

// searchWords returns the words of a search, longest first. A pasted short URL stands for its code.
func (s *Searcher) searchWords(search string) []string {
	if host, code := s.home.codeIn(search); host != "" {
		search = code
	}
	search = strings.TrimPrefix(readableAddress(search), readableAddress(s.home.root)+"/")
	words := longestOnly(splitWords(search, maxAddressWords))
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return words
}

// rarest returns the hits of the first word that has few, or else those of the first word.
func (s *Searcher) rarest(ctx context.Context, workspace auth.WorkspaceID, words []string) (first hits, err error) {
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

func (s *Searcher) probe(ctx context.Context, workspace auth.WorkspaceID, word string) (found hits, err error) {
	found = hits{word: word, links: fewMatches + 1}
	if found.sets, err = s.setsWith(ctx, workspace, word, maxWordSets+1); err != nil || len(found.sets) > maxWordSets {
		return found, err
	}
	found.links, err = s.links.CountDocuments(ctx, bson.M{"workspace": workspace, "words": found.anyKey()},
		options.Count().SetHint(byWord).SetLimit(fewMatches+1))
	if err != nil {
		return found, fmt.Errorf("count a word's links: %w", err)
	}
	return found, nil
}

// exactKeys names each key that stands for the word, so that the word indexes give its links in order.
// It returns nil if there are too many.
func (s *Searcher) exactKeys(ctx context.Context, workspace auth.WorkspaceID, found hits) (bson.M, error) {
	if len(found.sets)+maxCompletions > maxRuns {
		return nil, nil
	}
	keys, end := slices.Clone(found.sets), found.word+string(unicode.MaxRune)
	rest := bson.M{"$gte": found.word, "$lt": end}
	for range maxCompletions + 1 {
		next, err := mongodb.FindOne[struct{ Words string }](ctx, s.links, bson.M{"workspace": workspace, "words": bson.M{"$elemMatch": rest}}, nil,
			options.FindOne().SetHint(byWord).SetReturnKey(true))
		if err != nil || next.Words == "" {
			return bson.M{"$in": keys}, err
		}
		keys, rest = append(keys, next.Words), bson.M{"$gt": next.Words, "$lt": end}
	}
	return nil, nil
}
