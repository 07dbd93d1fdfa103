package main

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// batchesInFlight is how many batches a server sends before it waits. With no worker, the file
// after them stays open, and is the only copy of its clicks.
const batchesInFlight = 4

// spoolFull stops the worker, so that only the server can store what its spool has no room for.
func spoolFull(d *drill) {
	server, e := d.servers[0], d.create(object{})
	defer d.watchLog(server, "the spool takes no clicks")()
	d.restart(server, "HOPLINE_SPOOL_SIZE=1MB")
	d.ok(d.worker.running.Stop())
	d.await("the server stores clicks itself", func() bool {
		for range 250 {
			d.visitFrom(server, e, newsletter+strings.Repeat(rand.Text(), 18))
		}
		return d.metric(server, "hopline_clicks_stored_total") > 0
	})
	d.awaitService()
	d.start(d.worker)
	d.noteCatchingUp()
	d.restart(server)
}

func spoolCut(d *drill) {
	d.corruptSpool(func(file []byte) []byte { return file[:len(file)-5] })
}

func spoolDamaged(d *drill) {
	d.corruptSpool(func(file []byte) []byte {
		file[len(file)/2] ^= 0xff
		return file
	})
}

// corruptSpool changes the newest file of a killed server. That may lose one record, and no more.
func (d *drill) corruptSpool(corrupt func([]byte) []byte) {
	server := d.servers[0]
	defer d.watchLog(server, "a spool file is damaged")()
	d.killWithBacklog(func(files []string) {
		newest := slices.MaxFunc(files, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
		file, err := os.ReadFile(newest)
		if d.ok(err) {
			d.ok(os.WriteFile(newest, corrupt(file), 0o600))
		}
		// A record holds one flush, which covers no more time than a kill may lose.
		busiest, served := 0, d.history.servedBy(server.name)
		for _, t := range served {
			busiest = max(busiest, countBetween(served, t, t.Add(killLoss)))
		}
		d.mayLose += busiest
	})
}

// watchLog returns a function that waits until the server has logged the message once more.
func (d *drill) watchLog(server *process, message string) (await func()) {
	count := func() int {
		log, err := server.log()
		d.ok(err)
		return bytes.Count(log, []byte(message))
	}
	before := count()
	return func() { d.await(server.name+" logs that "+message, func() bool { return count() > before }) }
}
