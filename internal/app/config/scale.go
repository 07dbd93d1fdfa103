package config

func scaleSettings(c *Config) []setting {
	return []setting{
		{
			name: "DRAIN_DELAY", defaultValue: "0", serverOnly: true, read: into(&c.DrainDelay, duration),
			help: "How long a stopping server goes on serving after `/readyz` has turned to 503. Make it longer than your load balancer takes to notice.",
		},
		{
			name: "WARM_LINKS", defaultValue: "10000", serverOnly: true, read: into(&c.WarmLinks, count),
			help: "How many of the busiest links a server loads into memory and Redis, at its start and after an outage. 0 loads none.",
		},
		{
			name: "NEARBY_READS", defaultValue: "false", toggle: true, serverOnly: true, read: into(&c.NearbyReads, boolean),
			help: "Whether redirects may read the nearest member of the replica set. Unknown codes and links just edited are still read from the primary.",
		},
	}
}
