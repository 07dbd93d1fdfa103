package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"hopline/internal/dev/harness"
)

// aliased returns a selection so many times, each under a name of its own.
func aliased(times int, selection string) string {
	var text strings.Builder
	for i := range times {
		fmt.Fprintf(&text, "a%d:%s ", i, selection)
	}
	return text.String()
}

func introspectionFlood(d *drill, server *process) {
	query := "{" + aliased(100, `__type(name:"Mutation"){fields{...F}}`) + "} fragment F on __Field{" + aliased(198, "description") + "}"
	c := call{query: query, from: greedyAddress}.encoded()
	d.requireLimit(d.flood(50, floodLength, func(int) reply { return d.send(server, c) }), "costs more than", "requests a minute", "under way")
}

func largeAnswers(d *drill, server *process) {
	key := d.newKey(server, d.signUp(server, "REGISTERED"))
	d.makeLinks(server, call{key: key}, 100, sameInput(object{"url": "https://" + destinationHost + "/" + strings.Repeat("a", 8000)}))
	// The second is just within the limit.
	calls := []call{
		{key: key, query: "{links(first:100){nodes{" + aliased(990, "url") + "}}}"},
		{key: key, query: "{links(first:100){nodes{" + aliased(80, "url") + "}}}"},
	}
	t := d.flood(10, floodLength, func(client int) reply { return d.send(server, calls[client%2]) })
	d.requireLimit(t, "larger than 64 MB", "MB of memory")
	d.require(t.served > 0, "no answer within the limit was given")
}

// largeBodies sends the longest list that fits in a body, and lists that are short but nested.
func largeBodies(d *drill, server *process) {
	greedy := d.signUp(server, "REGISTERED")
	reader, writer := call{key: d.newKey(server, greedy, "READ_LINKS")}, call{key: d.newKey(server, greedy)}
	input := sameInput(object{"url": "https://example.com/a/page"})
	calls := []call{
		newLinks(reader, 430_000, input), newLinks(writer, 430_000, input),
		newLinks(writer, 1000, sameInput(object{"metadata": slices.Repeat([]object{{}}, 5000)})),
		// This one is within every limit on a request. It stores nothing, since its URLs are too long.
		call{key: writer.key, query: `mutation($in: [CreateLinkInput!]!) { createLinks(inputs: $in) { __typename } }`,
			variables: object{"in": slices.Repeat([]object{{"url": strings.Repeat("a", 16_000)}}, 1000)}}.encoded(),
	}
	t := d.flood(40, floodLength, func(client int) reply { return d.send(server, calls[client%len(calls)]) })
	d.requireLimit(t, "over 1 MB", "10,000 items", "MB of memory")
}

// unfinishedHeaders opens connections that never end their headers: some of 1 MB, some just within
// the limit, some with thousands of short lines, and some with next to none.
func unfinishedHeaders(d *drill, server *process) {
	const start = "GET /x HTTP/1.1\r\nHost: go.example.com\r\n"
	var lines strings.Builder
	for i := 0; lines.Len() < 31<<10; i++ {
		lines.WriteString(strconv.FormatInt(int64(i), 36) + ":\n")
	}
	for _, headers := range []string{start + "Cookie: " + strings.Repeat("a", 1<<20), start + "Cookie: " + strings.Repeat("a", 31<<10), start + lines.String(), start} {
		text, open := []byte(headers), make([]net.Conn, 10_000)
		var tooLarge atomic.Int64
		// One caller opens them as fast as the server lets it.
		d.flood(200, 0, func(client int) reply {
			for i := client; i < len(open); i += 200 {
				conn, err := net.DialTimeout("tcp", server.address, timeout)
				if !d.ok(err) {
					break
				}
				open[i] = conn
				d.ok(conn.SetDeadline(time.Now().Add(timeout)))
				_, _ = conn.Write(text[:min(len(text), 40<<10)]) // The server may have closed it to make room.
				if status := make([]byte, 12); len(text) > 40<<10 {
					if _, _ = io.ReadFull(conn, status); string(status) == "HTTP/1.1 431" {
						tooLarge.Add(1)
					}
				}
			}
			return reply{}
		})
		d.sleep(time.Second)
		d.requireNewVisitor(server)
		for _, conn := range open {
			if conn != nil {
				_ = conn.Close()
			}
		}
		if len(text) > 40<<10 {
			d.require(tooLarge.Load() > 0, "headers of 1 MB were not refused")
			d.note("%d of 10,000 read their 431", tooLarge.Load())
		}
	}
}

// requireNewVisitor has a browser that is not yet connected follow a link.
func (d *drill) requireNewVisitor(server *process) {
	e := d.create(object{})
	harness.Client.CloseIdleConnections()
	seen := d.visit(server, e)
	d.require(seen.status == http.StatusFound, "a new visitor got status %d", seen.status)
}

// bulkRetries compares the links made by a crowd that retries at once with those of four calls at a time.
func bulkRetries(d *drill, server *process) {
	key := d.newKey(server, d.signUp(server, "UNLIMITED"))
	c := newLinks(call{key: key}, 1000, sameInput(object{}))
	rate := func(clients int) (tally, float64) {
		began := time.Now()
		t := d.flood(clients, floodLength, func(int) reply { return d.send(server, c) })
		return t, float64(t.served) / time.Since(began).Seconds()
	}
	// Creating slows down as the indexes grow, most at first, so each flood is compared with the runs
	// just before and after it.
	rate(4)
	_, before := rate(4)
	for _, crowd := range []struct {
		clients int
		least   float64
	}{{100, 0.75}, {1000, 0.5}} {
		t, crowded := rate(crowd.clients)
		_, after := rate(4)
		share := crowded / ((before + after) / 2)
		d.note("%d make %.2f of the links of four at a time", crowd.clients, share)
		d.requireLimit(t, "MB of memory")
		d.require(!d.timed || share > crowd.least, "%d calls at once made too few links", crowd.clients)
		before = after
	}
}

// largePages reads a full page of links of 320 KB through both APIs, first alone and then as a crowd.
func largePages(d *drill, server *process) {
	key := d.newKey(server, d.signUp(server, "UNLIMITED"))
	for range 4 {
		d.makeLinks(server, call{key: key}, 25, sameInput(object{"rules": largeRules()}))
	}
	const page = `links(first: 100) { nodes { id url title tags clickCount rules { url countries languages parameters { name value } } } }`
	d.retry(server, call{key: key, query: "{" + page + "}"})
	size := d.download(server, key, "/api/v1/links?limit=100")
	d.require(size > 100*300<<10, "a page of REST has only %d bytes", size)

	calls := []call{{key: key, query: "{" + page + "}"}, {key: key, query: "{" + aliased(100, "links(first: 100) { nodes { id } }") + "}"}}
	d.requireLimit(d.flood(10, floodLength, func(client int) reply { return d.send(server, calls[client%2]) }), "MB of memory")
}
