package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"hopline/internal/dev/harness"
)

// nginxConfig answers from a static map and records nothing, which no shortener can beat.
// A map's keys ignore case, so two codes that differ only in case share an entry.
const nginxConfig = `
daemon off;
worker_processes auto;
pid nginx.pid;
error_log stderr error;
events {}
http {
	access_log off;
	keepalive_requests 1000000000;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	map_hash_max_size %d;
	map_hash_bucket_size 512;
	map $uri $destination {
%s	}
	server {
		listen %s;
		%s
		location = /readyz { return 200; }
		location / {
			if ($destination = "") { return 404; }
			return 302 $destination;
		}
	}
}
`

// startNginx returns the address of an nginx that redirects the same links.
func (r *testbed) startNginx(ctx context.Context, links []shortLink, directives ...string) string {
	address := must(harness.FreeAddress())
	var entries strings.Builder
	mapped := map[string]bool{}
	for _, l := range links {
		if key := strings.ToLower(l.code); !mapped[key] {
			mapped[key] = true
			fmt.Fprintf(&entries, "/%s %q;\n", key, l.url)
		}
	}
	dir := must(os.MkdirTemp(r.dir, "nginx"))
	config := filepath.Join(dir, "nginx.conf")
	check(os.WriteFile(config, fmt.Appendf(nil, nginxConfig, 4*len(links), entries.String(), address, strings.Join(directives, " ")), 0o600))
	r.start(ctx, plainOpenSSL(exec.Command("nginx", "-e", "stderr", "-p", dir, "-c", config)), address)
	return address
}
