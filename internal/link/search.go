package link

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
)

const (
	// fewMatches is how many links are cheaper to sort than to come across in listing order.
	// Among a million, either way then reads about this many for a page.
	fewMatches = 5000
	// maxWordSets bounds a query's size. A word in more sets is taken to have many matches.
	maxWordSets = 1000
	// maxProbes bounds the search for a word with few matches.
	maxProbes = 8
)

// searching narrows a source to the links that have every word of a search. It reports false if none has.
func (s *Store) searching(ctx context.Context, workspace access.WorkspaceID, src source, search string) (source, bool, error) {
	words := s.searchWords(search)
	for _, word := range words {
		src.conditions = append(src.conditions, bson.M{"$or": bson.A{bson.M{"words": beginning(word)}, bson.M{"sharedWords": beginning(word)}}})
	}
	for _, word := range words[:min(len(words), maxProbes)] {
		keys, matches, err := s.probe(ctx, workspace, word)
		if err != nil || matches <= fewMatches {
			src.conditions, src.index = append(src.conditions, bson.M{"words": keys}), byWord
			return src, matches > 0, err
		}
	}
	// Punctuation alone matches nothing.
	return src, len(words) > 0, nil
}

// searchWords returns the words of a search, longest first. A pasted short URL stands for its code.
func (s *Store) searchWords(search string) []string {
	if host, code := s.home.codeIn(search); host != "" {
		search = code
	}
	search = strings.TrimPrefix(readableAddress(search), readableAddress(s.home.root)+"/")
	words := longestOnly(splitWords(search, maxAddressWords))
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return words
}

// probe returns what finds a word's links in the word index, and counts them until they are not few.
func (s *Store) probe(ctx context.Context, workspace access.WorkspaceID, word string) (keys bson.M, matches int64, err error) {
	sets, err := s.setsWith(ctx, workspace, word, maxWordSets+1)
	if err != nil || len(sets) > maxWordSets {
		return nil, fewMatches + 1, err
	}
	keys = bson.M{"$in": append(sets, beginning(word))}
	matches, err = s.links.CountDocuments(ctx, bson.M{"workspace": workspace, "words": keys}, options.Count().SetHint(byWord).SetLimit(fewMatches+1))
	if err != nil {
		return nil, 0, fmt.Errorf("count a word's links: %w", err)
	}
	return keys, matches, nil
}

// beginning is a pattern and not a range, since on an array only that is answered from the index alone.
func beginning(word string) bson.Regex { return bson.Regex{Pattern: "^" + regexp.QuoteMeta(word)} }
