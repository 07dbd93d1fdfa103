package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// passwordFlood asks for hashing in all three ways at once, while a class of 30 pupils at one
// address opens another protected link.
func passwordFlood(d *drill, server *process) {
	const password = "open sesame"
	greedy := d.signUp(server, "UNLIMITED")
	key := d.newKey(server, greedy)
	links := d.makeLinks(server, call{key: key}, 11, func(i int) object { return object{"password": password + strconv.Itoa(i)} })
	open := func(from string, i int) reply {
		return d.browse(server, from, "/"+links[i].Code, password+strconv.Itoa(i))
	}
	signIn := call{from: "198.51.100.8", query: `mutation($in: SignInInput!) { signIn(input: $in) { userErrors { message } } }`,
		variables: object{"in": object{"email": greedy.email, "password": greedy.password}}}
	create := newLinks(call{key: key}, 20, func(i int) object { return object{"password": strconv.Itoa(i)} })

	var visits, signIns, creates, class tally
	var floods sync.WaitGroup
	floods.Go(func() {
		visits = d.flood(100, floodLength, func(client int) reply {
			got := open(greedyAddress, client%10)
			d.sleep(100*time.Millisecond - got.took) // That makes 1,000 a second.
			return got
		})
	})
	floods.Go(func() { signIns = d.flood(50, floodLength, func(int) reply { return d.send(server, signIn) }) })
	floods.Go(func() { creates = d.flood(8, floodLength, func(int) reply { return d.send(server, create) }) })
	d.sleep(floodLength / 2)
	class = d.flood(30, 0, func(int) reply { return open("198.51.100.30", 10) })
	floods.Wait()

	d.note("%d visits, %d sign-ins, %d bulk creates and %d of a class of 30 got through", visits.served, signIns.served, creates.served, class.served)
	d.require(class.served == 30, "a class was refused: %v", class.refused)
	signIns.add(visits)
	signIns.add(creates)
	d.requireLimit(signIns, "limit")
}

// countedLimits has two servers take ten times as many webhooks, domains and workspaces as are allowed.
// It must run with no worker, which would look the domains up.
func countedLimits(d *drill, server *process) {
	greedy := d.signUp(server, "UNLIMITED")
	// fill returns how many calls succeeded. One that met a busy server is repeated, so the limit is always reached.
	fill := func(mutation, what string, limit int) int {
		full := fmt.Sprintf(" %d %s", limit, what)
		var next, added atomic.Int64
		end := time.Now().Add(30 * time.Second)
		d.flood(100, 0, func(client int) reply {
			for n := next.Add(1); n <= int64(10*limit) && d.ctx.Err() == nil && time.Now().Before(end); {
				got := d.send(d.servers[client%len(d.servers)], call{key: greedy.token, query: "mutation { " + fmt.Sprintf(mutation, n) + " { userErrors { message } } }"})
				if got.refusal == "" {
					added.Add(1)
				}
				if got.refusal == "" || strings.Contains(got.refusal, full) {
					n = next.Add(1)
				} else {
					d.sleep(100 * time.Millisecond)
				}
			}
			return reply{}
		})
		return int(added.Load())
	}
	webhooks := fill(`createWebhook(input: {url: "http://127.0.0.1/%d", events: [LINK_BROKEN]})`, "webhooks", 20)
	domains := fill(`addDomain(host: "d%d.`+destinationHost+`")`, "domains", 100)
	workspaces := 1 + fill(`createWorkspace(name: "%d")`, "workspaces", 100)
	d.note("%d webhooks, %d domains and %d workspaces", webhooks, domains, workspaces)
	d.require(webhooks == 20 && domains == 100 && workspaces == 100, "a limit did not hold")

	// The worker starts again after this script, and must find no claim to look up.
	_, err := d.db.Collection("domains").DeleteMany(d.ctx, object{"checkAt": object{"$exists": true}})
	d.ok(err)
}

// largeBundle has anonymous visitors ask for the public page of 1,000 large links.
func largeBundle(d *drill, server *process) {
	key := d.newKey(server, d.signUp(server, "UNLIMITED"))
	long := "https://" + destinationHost + "/?" + strings.Repeat("&", 8000)
	var ids []string
	for range 20 {
		ids = append(ids, idsOf(d.makeLinks(server, call{key: key}, 50, func(i int) object {
			input := object{"url": long, "title": strings.Repeat("<", 500), "metadata": object{"a": strings.Repeat("x", 4000)}}
			if i%2 == 0 {
				input["rules"] = slices.Repeat([]object{{"countries": []string{"GB"}, "url": long}}, 7)
			}
			return input
		}))...)
	}
	var out struct {
		CreateBundle struct{ Bundle struct{ ID string } }
	}
	d.must(server, call{key: key, variables: object{"ids": ids}, out: &out,
		query: `mutation($ids: [ID!]) { createBundle(input: {name: "Large", linkIds: $ids, public: true}) { bundle { id } userErrors { message } } }`})
	d.requireLimit(d.flood(500, floodLength, func(int) reply {
		return d.browse(server, greedyAddress, "/-/b/"+out.CreateBundle.Bundle.ID, "")
	}), "limit of pages")
}
