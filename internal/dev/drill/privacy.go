package main

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/mongodb"
)

// testVisitors are in the ranges kept for documentation. Every visit claims to come from one.
var testVisitors = []netip.Addr{
	netip.MustParseAddr("203.0.113.177"),
	netip.MustParseAddr("2001:db8:51c7:9e3a:7b1d:c4f2:86a5:d3e9"),
}

func anyVisitor() string { return testVisitors[rand.IntN(len(testVisitors))].String() }

// revealsVisitor looks for the addresses as text, in hexadecimal and as 16 bytes. The 4 bytes of
// an IPv4 address alone would turn up by chance.
func revealsVisitor(data []byte) bool {
	for _, address := range testVisitors {
		raw := address.As16()
		for _, form := range []string{address.String(), url.QueryEscape(address.String()), hex.EncodeToString(raw[:]), string(raw[:])} {
			if bytes.Contains(data, []byte(form)) {
				return true
			}
		}
	}
	return false
}

// collector takes traces over OTLP, and searches them as they come.
type collector struct {
	*httptest.Server
	size                   atomic.Int64
	readable, showsVisitor atomic.Bool
}

func startCollector() *collector {
	c := &collector{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		spans, _ := io.ReadAll(r.Body) // A killed process sends half, which is searched too.
		c.size.Add(int64(len(spans)))
		if bytes.Contains(spans, []byte("service.name")) {
			c.readable.Store(true)
		}
		if revealsVisitor(spans) {
			c.showsVisitor.Store(true)
		}
	}))
	return c
}

// searchFiles searches the traces, and the processes' folders with their logs and spools.
func (d *drill) searchFiles() {
	d.require(!d.traces.showsVisitor.Load(), "a visitor's address is in a trace")
	for _, p := range []*process{d.servers[0], d.servers[1], d.worker} {
		d.searchFolder(p.dir)
	}
}

// searchFolder searches a folder's files for visitors' addresses. readable is true if it found a
// link's destination or a visit's referrer, which shows that it could find an address too.
func (d *drill) searchFolder(dir string) (size int, readable bool) {
	d.ok(filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		var data []byte
		if err == nil && file.Type().IsRegular() {
			data, err = os.ReadFile(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // Its owner is running.
		}
		d.require(!revealsVisitor(data), "a visitor's address is in %s", path)
		size += len(data)
		readable = readable || bytes.Contains(data, []byte(destinationHost)) || bytes.Contains(data, []byte(newsletter))
		return err
	}))
	return size, readable
}

// searchStores searches everything twice: while clicks wait in the spools and in Redis, and once
// they are counted.
func searchStores(d *drill) {
	d.ok(d.worker.running.Stop())
	// These are limited by address, which a visit to a link is not.
	for range 20 {
		for _, path := range []string{"/no-such-code", "/api/v1/links", "/graphql?query=%7B__typename%7D"} {
			d.get(d.anyServer(), path, newsletter)
		}
	}
	d.await("batches wait in Redis", func() bool { return d.redis.LLen(d.ctx, waitingBatches).Val() >= 2 })
	_, readable := d.searchFolder(filepath.Join(d.servers[0].dir, "spool"))
	d.require(readable, "the search cannot read the spool")
	d.searchRedis()

	d.start(d.worker)
	d.noteCatchingUp()
	d.searchRedis()
	documents := d.searchMongo()
	d.await("traces arrive", d.traces.readable.Load)
	d.load.stop() // Reading the stores' files is heavy enough to slow the servers.
	size, _ := d.searchFolder(d.dir)
	d.load = startLoad(d)
	d.note("in none of %d documents, %d MB of files and %d KB of traces", documents, size>>20, d.traces.size.Load()>>10)
}

func (d *drill) searchRedis() {
	d.ok(d.redis.ConfigSet(d.ctx, "rdbcompression", "no").Err())
	d.ok(d.redis.Save(d.ctx).Err())
	dir := d.redis.ConfigGet(d.ctx, "dir").Val()["dir"]
	if d.ctx.Err() == nil {
		_, readable := d.searchFolder(dir)
		d.require(readable, "the search cannot read Redis's file")
	}
}

// searchMongo reads every document, since MongoDB compresses its files. The oplog has those that
// were changed or deleted.
func (d *drill) searchMongo() (documents int) {
	readable := false
	search := func(db, collection string) {
		d.ok(mongodb.Each(d.ctx, d.db.Client().Database(db).Collection(collection), bson.M{}, func(document *bson.Raw) error {
			d.require(!revealsVisitor(*document), "a visitor's address is in the collection %s", collection)
			readable = readable || bytes.Contains(*document, []byte(destinationHost))
			documents++
			return nil
		}))
	}
	collections, err := d.db.ListCollectionNames(d.ctx, bson.M{})
	d.ok(err)
	for _, collection := range collections {
		search(d.db.Name(), collection)
	}
	d.require(readable, "the search cannot read MongoDB")
	search("local", "oplog.rs")
	return documents
}
