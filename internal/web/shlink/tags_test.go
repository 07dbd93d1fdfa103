package shlink_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/dev/linktest"
	"hopline/internal/link"
)

func TestTagsAreListedCountedRenamedAndDeleted(t *testing.T) {
	a := newAPI(t)
	a.create("a", `"tags": ["red", "small"]`)
	a.create("b", `"tags": ["red"]`)
	a.create("gone", `"tags": ["red", "old"]`)
	a.send("DELETE /short-urls/gone").done()
	onB := click.Click{Link: link.Key("", "b"), At: start.UnixMilli()}
	a.click(click.Click{Link: link.Key("", "a"), At: onB.At}, onB, onB, click.Click{Link: onB.Link, At: onB.At, Bot: true})

	a.send("GET /tags").has("tags.data", `["red", "small"]`)
	a.send("GET /tags?searchTerm=MAL").has("tags.data", `["small"]`)
	a.send("GET /tags?orderBy=tag-DESC&itemsPerPage=1&page=2").has("tags.data", `["red"]`)
	a.send("GET /tags/stats?orderBy=visits-ASC").has("tags.data", `[{"tag": "small", "shortUrlsCount": 1, "visitsSummary": {"total": 1, "nonBots": 1, "bots": 0}},
		{"tag": "red", "shortUrlsCount": 2, "visitsSummary": {"total": 4, "nonBots": 3, "bots": 1}}]`)
	a.as("links:read").send("GET /tags/stats?orderBy=visits-ASC").has("tags.data.visitsSummary.total", `[0, 0]`)
	a.as("stranger").send("GET /tags/stats").has("tags.data", `[]`)

	a.send("PUT /tags", `{"oldName": "small", "newName": " red"}`).fails(http.StatusConflict, "tag-conflict", "exists already")
	a.send("PUT /tags", `{"oldName": "old", "newName": "new"}`).fails(http.StatusNotFound, "tag-not-found", "old")
	a.send("PUT /tags", `{"oldName": "red", "newName": "red"}`).done()
	a.send("PUT /tags", `{"oldName": "small", "newName": "tiny"}`).done()
	a.send("DELETE /tags?tags[]=tiny&tags[]=").invalid("tags", "empty")
	a.send("DELETE /tags?tags[]=red&tags[]=unused").done()
	a.send("GET /tags").has("tags.data", `["tiny"]`)
}

func TestThousandsOfTagsComeAtOnce(t *testing.T) {
	a := newAPI(t)
	inputs := linktest.Pages(60)
	for i := range inputs {
		for j := range link.MaxTags {
			inputs[i].Tags = append(inputs[i].Tags, fmt.Sprint(i, "-", j))
		}
	}
	_, err := a.links.CreateMany(t.Context(), owner, inputs, "")
	require.NoError(t, err)
	for _, path := range []string{"GET /tags", "GET /tags/stats"} {
		a.send(path).has("tags.pagination", `{"currentPage": 1, "pagesCount": 1, "itemsPerPage": 3000, "itemsInCurrentPage": 3000, "totalItems": 3000}`)
	}
}
