package search

const FewMatches, SortInMemory = fewMatches, sortInMemory

var CursorOfOldest = position{Order: Oldest}.cursor()
