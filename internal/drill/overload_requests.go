package main

import (
	"fmt"
	"strings"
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
