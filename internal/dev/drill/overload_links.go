package main

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/outbox"
)

const updateLinks = `mutation($ids: [ID!]!, $in: UpdateLinkInput!) { updateLinks(ids: $ids, input: $in) {
	userErrors { message } results { userErrors { message } } } }`

// largeRules returns rules that take 320 KB.
func largeRules() (rules []object) {
	var parameters []object
	for i := range 10 {
		parameters = append(parameters, object{"name": fmt.Sprint(i, strings.Repeat("n", 250)), "value": strings.Repeat("v", 250)})
	}
	for i := range 50 {
		rules = append(rules, object{"parameters": parameters, "url": fmt.Sprintf("https://example.com/%d/%s", i, strings.Repeat("u", 1200))})
	}
	return rules
}

// retitleFlood retitles 20 large links at a time, from two workspaces of one account.
func retitleFlood(d *drill, server *process) {
	greedy := d.signUp(server, "REGISTERED")
	var calls []call
	for range 2 {
		c := call{key: d.newKey(server, greedy), from: "198.51.100.21", query: updateLinks}
		c.variables = object{"ids": idsOf(d.makeLinks(server, c, 20, sameInput(object{"rules": largeRules()})))}
		calls = append(calls, c)
	}
	retitle := func(client int) reply {
		c := calls[client%len(calls)]
		c.variables = object{"ids": c.variables["ids"], "in": object{"title": rand.Text()}}
		return d.send(server, c)
	}
	// The budget lasts for 12 calls. A call that waits behind those is not yet past the limit.
	within, past := d.flood(12, 0, retitle), d.flood(10, floodLength, retitle)
	d.requireLimit(past, "edits", "under way", "requests a minute")
	d.require(within.served+past.served <= 12, "%d calls of 1,620 edits each were served", within.served+past.served)

	d.awaitRelay()
	var stats struct{ Count, Size int }
	d.ok(d.db.RunCommand(d.ctx, bson.M{"collStats": "link_history"}).Decode(&stats))
	d.require(stats.Size < 1000*stats.Count, "%d entries of history take %d bytes", stats.Count, stats.Size)
	d.note("%d KB of history", stats.Size>>10)
}

func (d *drill) awaitRelay() {
	d.await("the changes of links are relayed", func() bool {
		waiting, err := outbox.Waiting(d.ctx, d.db.Collection("links"))
		return err == nil && !waiting
	})
}

// renameFlood gives ten links new aliases, on an account that may make 100 links an hour.
func renameFlood(d *drill, server *process) {
	as := call{key: d.newKey(server, d.signUp(server, "REGISTERED")), from: "198.51.100.22"}
	ids := idsOf(d.makeLinks(server, as, 10, sameInput(object{})))
	got := d.flood(len(ids), floodLength, func(i int) reply {
		return d.send(server, call{key: as.key, from: as.from, variables: object{"id": ids[i], "alias": rand.Text()},
			query: `mutation($id: ID!, $alias: String!) { updateLink(id: $id, input: {alias: $alias}) { userErrors { message } } }`})
	})
	d.requireLimit(got, "links an hour", "requests a minute")
	d.require(got.served <= 90, "%d aliases were claimed", got.served)
}

// largeLinks has the server's jobs, an export, and bulk calls go through 190 MB of links.
func largeLinks(d *drill, server *process) {
	greedy := d.signUp(server, "UNLIMITED")
	ids := idsOf(d.makeLinks(server, call{key: greedy.token}, 600, sameInput(object{"tags": []string{"alike"}})))
	for some := range slices.Chunk(ids, 25) {
		d.retry(server, call{key: greedy.token, query: updateLinks, variables: object{"ids": some, "in": object{"rules": largeRules()}}})
	}
	d.must(server, call{key: greedy.token, query: `mutation { renameTag(tag: "alike", to: "large") { userErrors { message } } }`})
	exported := d.download(server, greedy.token, "/api/v1/exports/links?format=jsonl")
	d.require(exported > int64(len(ids))*300<<10, "the export has only %d bytes", exported)
	d.await("the tag is renamed", func() bool { return d.countTagged("large") == len(ids) })
	for _, mutation := range []string{"deleteLinks", "eraseLinks"} {
		d.retry(server, call{key: greedy.token, variables: object{"ids": ids},
			query: `mutation($ids: [ID!]!) { ` + mutation + `(ids: $ids) { userErrors { message } } }`})
	}
	d.require(d.countTagged("large") == 0, "some links were not erased")
	d.awaitRelay()
	d.note("%d MB exported", exported>>20)
}

// countTagged counts the stored links that carry a tag, in the trash too.
func (d *drill) countTagged(tag string) int {
	n, err := d.db.Collection("links").CountDocuments(d.ctx, bson.M{"tags": tag})
	d.ok(err)
	return int(n)
}
