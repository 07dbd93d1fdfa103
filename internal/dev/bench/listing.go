package main

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/dev/harness"
)

// listings times the first page in each order with each filter, on the two servers by turns,
// and reports the pair that grew most.
func (r *testbed) listings(ctx context.Context, large, small *server) {
	const query = `query($filter: LinkFilter, $order: LinkOrder!) { links(filter: $filter, orderBy: $order) { nodes { code url title } pageInfo { endCursor } } }`
	filters := []object{
		{}, {"tag": "sms"}, {"tag": "none"}, {"domain": "127.0.0.1"}, {"externalId": "customer-7777"},
		{"status": "ACTIVE"}, {"status": "EXPIRED"}, {"clicked": true}, {"clicked": false},
		{"search": "orders"}, {"search": "vouch"}, {"search": "77777"}, {"search": "nothing"},
	}
	var worst float64
	var worstCase string
	var slowest time.Duration
	for _, filter := range filters {
		for _, order := range []string{"NEWEST", "OLDEST", "MOST_CLICKED"} {
			var times [2][]time.Duration
			for range 15 {
				for i, s := range []*server{large, small} {
					if filter["domain"] != nil {
						filter["domain"] = s.address
					}
					times[i] = append(times[i], s.call(ctx, query, object{"filter": filter, "order": order}, nil))
				}
			}
			ofLarge, ofSmall := median(times[0]), median(times[1])
			text := fmt.Sprintf("%s %v, %s against %s", order, filter, ms(ofLarge), ms(ofSmall))
			harness.Progress("    %s", text)
			if ratio := ofLarge.Seconds() / ofSmall.Seconds(); ratio > worst {
				worst, worstCase = ratio, text
			}
			slowest = max(slowest, ofLarge)
		}
	}
	r.results.add("First page of `links`, 1M links against 100,000", "at most twice the time", worst <= 2,
		"at worst %.1f times (%s); slowest page %s", worst, worstCase, ms(slowest))
}
