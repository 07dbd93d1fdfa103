package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"strconv"
	"time"

	"hopline/internal/dev/harness"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/disk"
)

const (
	importsPath = "/api/v1/imports"
	// importWait bounds how long a newcomer's small import takes beside long ones.
	importWait = 5 * time.Second
)

// noFiles is a command prefix, given after a server's settings, that leaves it unable to write a
// byte to any file.
var noFiles = []string{"sh", "-c", `ulimit -f 0 && exec "$0"`}

// uploadFlood sets the reserve a little under the free space, so that the disk need not be filled.
func uploadFlood(d *drill) {
	before, err := disk.OfMongo(d.ctx, d.db, 0)
	d.ok(err)
	spare := min(600<<20, before.Room()/4)
	overloaded(func(d *drill, server *process) {
		keys := d.newKeys(server, d.signUp(server, "PREMIUM"), 10)
		upload := func(file []byte) func(int) reply {
			return func(client int) reply {
				return d.send(server, call{key: keys[client%len(keys)], path: importsPath, body: file})
			}
		}
		large := upload(fileOf(150_000))
		first := large(0)
		d.require(first.refusal == "", "an upload with room was refused: %s", first.refusal)
		// These are refused partway, so the time to their answer is that of the upload.
		d.flood(30, floodLength, large)
		small := upload(fileOf(2000))
		d.await("the reserve is reached", func() bool { return small(0).refusal == disk.ErrLow.Message })
		d.requireLimit(d.flood(30, floodLength/2, small), "HOPLINE_DISK_RESERVE", "under way", "requests a minute")

		pieces, err := d.db.Collection("import_pieces").EstimatedDocumentCount(d.ctx)
		d.ok(err)
		d.require(pieces<<20 < spare, "%d pieces of files were stored, with %d MB to spare", pieces, spare>>20)
		d.note("%d pieces of files kept, with %d MB to spare", pieces, spare>>20)
	}, fmt.Sprintf("HOPLINE_DISK_RESERVE=%dKB", (before.Room()-spare)>>10))(d)
}

func diskFull(d *drill, server *process) {
	e := d.create(object{})
	visits := d.flood(16, floodLength, func(int) reply {
		d.visit(server, e)
		return reply{}
	})
	d.require(d.metric(server, "hopline_spool_bytes") == 0, "the spool could be written")
	d.note("%d more visits", visits.served)
	d.noteCatchingUp()
}

// smallRedis lowers the limit under a pool that is too large for it, and then fills Redis with what it cannot evict.
func smallRedis(d *drill, server *process) {
	const limit, foreignKey = 30 << 20, "drill:foreign"
	configure := func(name, value string) { d.ok(d.redis.ConfigSet(d.ctx, name, value).Err()) }
	for name, value := range map[string]string{"maxmemory": "0", "maxmemory-policy": "volatile-lru"} {
		defer configure(name, d.redis.ConfigGet(d.ctx, name).Val()[name])
		configure(name, value)
	}
	pooled := func() int { return int(d.redis.SCard(d.ctx, shortcode.PoolKey).Val()) }
	for pooled() < 700_000 && d.ctx.Err() == nil {
		codes, err := shortcode.NewGenerator(nil, nil, 0).Generate(d.ctx, shortcode.Random, 2000)
		d.ok(cmp.Or(err, d.redis.SAdd(d.ctx, shortcode.PoolKey, codes).Err()))
	}

	d.during(redisDB, func() {
		configure("maxmemory", strconv.Itoa(limit))
		d.await("the pool has shrunk and is full", func() bool {
			target, err := harness.Metric(d.ctx, server.ops, "hopline_key_pool_target_codes")
			n := float64(pooled())
			return err == nil && target/2 < n && n <= target
		})
		d.note("the pool holds %d codes", pooled())
	})
	d.awaitService()
	d.during(redisDB, func() {
		d.ok(d.redis.SetRange(d.ctx, foreignKey, limit, "x").Err())
		d.sleep(outageLength)
		d.noteCatchingUp()
		d.ok(d.redis.Del(d.ctx, foreignKey).Err())
	})
}

// dryRunFlood has one user start 30 dry runs in ten workspaces, and three more accounts one each.
func dryRunFlood(d *drill, server *process) {
	greedy := d.newKeys(server, d.signUp(server, "PREMIUM"), 10)
	var runs []call
	for i, file := 0, fileOf(50_000); i < 30; i++ {
		runs = append(runs, d.upload(server, greedy[i%len(greedy)], file))
	}
	for file := fileOf(400_000); len(runs) < 33; {
		runs = append(runs, d.upload(server, d.signUp(server, "PREMIUM").token, file))
	}
	small := d.upload(server, d.signUp(server, "REGISTERED").token, fileOf(5))
	for _, run := range runs {
		d.must(server, run.to("/start", `{"dry_run": true}`))
	}
	d.sleep(time.Second)

	began := time.Now()
	d.must(server, small.to("/start", "{}"))
	d.await("the newcomer's import is done", func() bool { return d.newestImport(server, small.key).Status == "DONE" })
	took := time.Since(began)
	d.require(!d.timed || took < importWait, "a newcomer's import took %s", took)
	d.note("a newcomer's import is done in %s", seconds(took))
	for _, run := range runs {
		d.must(server, run.to("/cancel", "{}"))
	}
}

// fileOf returns a list of URLs that compresses badly.
func fileOf(rows int) []byte {
	var file bytes.Buffer
	for range rows {
		fmt.Fprintf(&file, "https://%s/%s\n", destinationHost, rand.Text())
	}
	return file.Bytes()
}

// upload returns a call to the new import's path.
func (d *drill) upload(on *process, key string, file []byte) call {
	d.must(on, call{key: key, path: importsPath, body: file})
	return call{key: key, path: importsPath + "/" + d.newestImport(on, key).ID}
}

func (c call) to(action, body string) call {
	return call{key: c.key, path: c.path + action, body: []byte(body)}
}

type importState struct{ ID, Status string }

func (d *drill) newestImport(on *process, key string) importState {
	var out struct {
		Imports struct{ Nodes [1]importState }
	}
	d.must(on, call{key: key, query: `{ imports(first: 1) { nodes { id status } } }`, out: &out})
	return out.Imports.Nodes[0]
}

func (d *drill) metric(of *process, name string) int {
	value, err := harness.Metric(d.ctx, of.ops, name)
	d.ok(err)
	return int(value)
}
