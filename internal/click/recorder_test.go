package click_test

import (
	"context"
	"io/fs"
	"maps"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
	"hopline/internal/visitor"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"

var agents = visitor.NewAgents()

// pipeline is the path from a server to the inbox, with a MongoDB that can be cut off.
type pipeline struct {
	t        *testing.T
	now      func() time.Time
	folder   string
	mongo    *testenv.StoreProxy
	redis    *testenv.RedisServer
	db       *mongo.Database
	queue    *queue.Queue
	inbox    *click.Inbox
	enricher *click.Enricher
}

func newPipeline(t *testing.T, now func() time.Time) *pipeline {
	t.Parallel()
	p := &pipeline{t: t, now: now, folder: t.TempDir(), mongo: testenv.Proxy(t, testenv.MigratedMongoURL(t, click.Schema)), redis: testenv.Redis(t)}
	var err error
	p.db, err = mongodb.Connect(p.mongo.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.db.Client().Disconnect(context.Background()) })
	p.queue, err = queue.Connect(p.redis.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.queue.Close() })
	geo, err := visitor.OpenGeo("")
	require.NoError(t, err)
	p.inbox, p.enricher = click.NewInbox(p.db, now), click.NewEnricher(agents, geo)
	return p
}

// background runs work until the returned function is called, or the test ends.
func (p *pipeline) background(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() { cancel(); running.Wait() }
	p.t.Cleanup(stop)
	return stop
}

type server struct {
	*click.Recorder
	stop func()
}

func (p *pipeline) startServer(spoolBytes int64) server {
	disk, err := spool.Open(p.folder, spool.Options{MaxBytes: spoolBytes, BatchBytes: click.BatchBytes, Now: p.now, Logger: testenv.Logger(p.t)})
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = disk.Close() })
	r := click.NewRecorder(click.RecorderOptions{
		Spool: disk, Queue: p.queue, Inbox: p.inbox, Enricher: p.enricher, Now: p.now, Logger: testenv.Logger(p.t),
	})
	return server{r, p.background(r.Run)}
}

func (p *pipeline) startWorker(job queue.Job) {
	p.background(func(ctx context.Context) {
		assert.NoError(p.t, p.queue.Work(ctx, new(wake.Stream), testenv.Logger(p.t), job))
	})
}

func (p *pipeline) visit() click.Visit {
	return click.Visit{
		Time: p.now(), Link: " docs", Workspace: "acme", Code: "docs",
		Client: netip.MustParseAddr("81.2.69.142"), UserAgent: iPhone, Referer: "https://WWW.Example.org/a?b=c",
	}
}

func (p *pipeline) record(s server, n int) {
	recorded, dropped := s.Counts()
	for range n {
		s.Record(p.visit())
	}
	testenv.Eventually(p.t, "the buffer is flushed", func() bool {
		r, d := s.Counts()
		return r+d == recorded+dropped+int64(n)
	})
}

// stored returns the clicks that wait for their links' partitions.
func (p *pipeline) stored() (clicks []click.Click) {
	for _, share := range p.ready() {
		list, err := p.inbox.Load(p.t.Context(), share)
		require.NoError(p.t, err)
		for c := range list.All {
			clicks = append(clicks, *c)
		}
	}
	return clicks
}

func (p *pipeline) ready() (all []click.Share) {
	for _, lane := range click.Lanes {
		shares, err := p.inbox.Ready(p.t.Context(), lane, math.MaxInt, true)
		require.NoError(p.t, err)
		all = slices.AppendSeq(all, maps.Values(shares))
	}
	return all
}

func (p *pipeline) markAllFolded() {
	for ready := p.ready(); len(ready) > 0; ready = p.ready() {
		require.NoError(p.t, p.inbox.MarkFolded(p.t.Context(), ready[0]))
	}
}

func (p *pipeline) awaitEmptySpool(s server) {
	testenv.Eventually(p.t, "the spool is empty", func() bool { return s.Spool.Size() == 0 })
}

func (p *pipeline) awaitTask() {
	testenv.Eventually(p.t, "a batch is queued", func() bool {
		return p.redis.Client().LLen(p.t.Context(), "asynq:{clicks}:pending").Val() > 0
	})
}

func TestAVisitBecomesAClickAndLeavesNoAddress(t *testing.T) {
	p := newPipeline(t, time.Now)
	s := p.startServer(1 << 20)
	v := p.visit()
	v.Code, v.Referer = "manual", v.Referer+strings.Repeat("x", 3000)
	s.Record(v)
	p.awaitTask()

	var onDisk []byte
	require.NoError(t, filepath.WalkDir(p.folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			onDisk = append(onDisk, content...)
		}
		return err
	}))
	assert.Contains(t, string(onDisk), iPhone, "this is the spool")
	assert.NotContains(t, string(onDisk), v.Client.String())
	assert.NotContains(t, string(onDisk), string(v.Client.AsSlice()))
	assert.NotContains(t, string(onDisk), strings.Repeat("x", 512))

	p.startWorker(p.enricher.Job(p.inbox))
	p.awaitEmptySpool(s)
	clicks := p.stored()
	require.Len(t, clicks, 1)
	assert.Equal(t, click.Click{
		At: v.Time.UnixMilli(), Visitor: clicks[0].Visitor, Link: " docs", Workspace: "acme", Alias: "manual",
		Traits: click.Traits{"example.org", "mobile", "Safari", "iOS", "GB", click.Site: "example.org", click.Channel: "referral"},
	}, clicks[0])
}

func TestAClickKeepsItsVariantAndThatItWasAScan(t *testing.T) {
	p := newPipeline(t, time.Now)
	s := p.startServer(1 << 20)
	s.stop()
	split, scan := p.visit(), p.visit()
	split.Variant, scan.Query = "blue", "qr=1"
	for _, v := range []click.Visit{split, scan, p.visit()} {
		s.Record(v)
	}
	require.NoError(t, s.Close(t.Context()))

	var got [][2]string
	for _, c := range p.stored() {
		got = append(got, [2]string{c.Traits[click.Variant], c.Traits[click.Source]})
	}
	assert.Equal(t, [][2]string{{"blue", ""}, {"", "qr"}, {"", ""}}, got)
}

func TestServersRecogniseAVisitorForOneDay(t *testing.T) {
	tonight := time.Now().UTC().Truncate(24 * time.Hour).Add(47 * time.Hour)
	p := newPipeline(t, testenv.NewClock(tonight).Now)
	for range 2 {
		s := p.startServer(1 << 20)
		testenv.Eventually(t, "the server has the shared salts", s.HasSharedSalts)
		same, neighbour, tomorrow := p.visit(), p.visit(), p.visit()
		neighbour.Client, tomorrow.Time = same.Client.Next(), tonight.Add(2*time.Hour)
		for _, v := range []click.Visit{same, neighbour, tomorrow} {
			s.Record(v)
		}
		s.stop()
		require.NoError(t, s.Close(t.Context()))
	}
	visits := map[uint64]int{}
	for _, c := range p.stored() {
		visits[c.Visitor]++
	}
	require.Len(t, visits, 3)
	for _, n := range visits {
		assert.Equal(t, 2, n)
	}
}

func TestABatchDeliveredTwiceIsStoredOnce(t *testing.T) {
	p := newPipeline(t, time.Now)
	job := p.enricher.Job(p.inbox)
	payloads := make(chan []byte, 100)
	p.startWorker(queue.Job{Name: job.Name, Run: func(ctx context.Context, payload []byte) error {
		payloads <- payload
		return job.Run(ctx, payload)
	}})
	s := p.startServer(1 << 20)
	p.record(s, 5000)
	p.awaitEmptySpool(s)
	payload := <-payloads
	require.NoError(t, job.Run(t.Context(), payload))
	require.Len(t, p.stored(), 5000)

	p.markAllFolded()
	require.NoError(t, job.Run(t.Context(), payload))
	assert.Empty(t, p.stored(), "the marker outlives the fold")
}

func TestAWipedRedisLosesNoClick(t *testing.T) {
	p := newPipeline(t, time.Now)
	s := p.startServer(1 << 20)
	p.record(s, 3)
	p.awaitTask()
	p.redis.Kill()
	p.record(s, 4)
	p.redis.Start()
	p.startWorker(p.enricher.Job(p.inbox))
	p.awaitEmptySpool(s)
	assert.Len(t, p.stored(), 7)
}

func TestABatchWhoseWorkerHangsIsSentAgain(t *testing.T) {
	p := newPipeline(t, time.Now)
	job := p.enricher.Job(p.inbox)
	first := make(chan struct{}, 1)
	p.startWorker(queue.Job{Name: job.Name, Concurrency: 2, Run: func(ctx context.Context, payload []byte) error {
		select {
		case first <- struct{}{}:
			<-ctx.Done()
			return ctx.Err()
		default:
			return job.Run(ctx, payload)
		}
	}})
	s := p.startServer(1 << 20)
	p.record(s, 2)
	p.awaitEmptySpool(s)
	assert.Len(t, p.stored(), 2)
}

func TestAStopWithMongoDBDownLeavesTheClicksForTheNextServer(t *testing.T) {
	p := newPipeline(t, time.Now)
	first := p.startServer(1 << 20)
	p.mongo.Cut()
	p.record(first, 3)
	first.stop()
	first.Record(p.visit())
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	require.ErrorContains(t, first.Close(ctx), "clicks stay in the spool")
	require.NoError(t, first.Spool.Close())

	p.mongo.Restore()
	p.startWorker(p.enricher.Job(p.inbox))
	p.awaitEmptySpool(p.startServer(1 << 20))
	assert.Len(t, p.stored(), 4)
}

func TestProgressWaitsForAnAdoptedClick(t *testing.T) {
	clock := testenv.NewClock(time.Now())
	p := newPipeline(t, clock.Now)
	first, clicked := p.startServer(1<<20), clock.Now()
	p.record(first, 1)
	first.stop()
	require.NoError(t, first.Spool.Close())

	clock.Advance(time.Hour)
	p.startServer(1 << 20)
	testenv.Eventually(t, "the next server reports", func() bool {
		return p.db.Collection("click_servers").FindOne(t.Context(), bson.M{"seenAt": clock.Now()}).Err() == nil
	})
	through, err := p.inbox.FoldedThrough(t.Context())
	require.NoError(t, err)
	assert.WithinDuration(t, clicked, through, time.Minute)
}

func TestClicksThatTheSpoolRefusesAreStoredOnceThroughAnOutage(t *testing.T) {
	p := newPipeline(t, time.Now)
	s := p.startServer(1)
	p.record(s, 5000)
	testenv.Eventually(t, "the clicks are stored", func() bool { return len(p.stored()) == 5000 })

	p.mongo.Cut()
	p.record(s, 30)
	p.record(s, 4)
	p.mongo.Restore()
	s.stop()
	s.Record(p.visit())
	testenv.Eventually(t, "the server stores the rest", func() bool { return s.Close(t.Context()) == nil })
	assert.Len(t, p.stored(), 5035)
}

func TestClicksAreStoredWhileRedisIsOutOfMemory(t *testing.T) {
	p := newPipeline(t, time.Now)
	s := p.startServer(1 << 20)
	p.record(s, 3)
	p.awaitTask()
	require.NoError(t, p.redis.Client().ConfigSet(t.Context(), "maxmemory", "1").Err())
	p.record(s, 4)
	p.awaitEmptySpool(s)
	assert.Len(t, p.stored(), 7)
	assert.Zero(t, p.redis.Client().LLen(t.Context(), "asynq:{clicks}:pending").Val())
}

func TestWithSpoolAndMemoryFullClicksAreDroppedAndCounted(t *testing.T) {
	p := newPipeline(t, time.Now)
	s := p.startServer(2000)
	s.LimitOverflow(500)
	p.record(s, 10)
	p.record(s, 5000)
	recorded, dropped := s.Counts()
	assert.Greater(t, dropped, int64(4000))

	s.stop()
	require.NoError(t, s.Close(t.Context()))
	assert.Len(t, p.stored(), int(recorded))
}

func TestProgressWaitsForASpooledClick(t *testing.T) {
	start := time.Now().Truncate(time.Second)
	clock := testenv.NewClock(start)
	p := newPipeline(t, clock.Now)
	s := p.startServer(1 << 20)
	p.record(s, 1)
	clock.Advance(5 * time.Second)
	through := func() time.Time {
		through, err := p.inbox.FoldedThrough(t.Context())
		require.NoError(t, err)
		return through
	}
	testenv.Eventually(t, "the server reports again", func() bool {
		return p.db.Collection("click_servers").FindOne(t.Context(), bson.M{"seenAt": clock.Now()}).Err() == nil
	})
	assert.False(t, through().After(start), "no worker has taken the click")
	testenv.Eventually(t, "the lag is the click's age", func() bool { return s.Lag() == 5*time.Second })

	p.startWorker(p.enricher.Job(p.inbox))
	p.awaitEmptySpool(s)
	assert.False(t, through().After(start), "the click is not folded")
	assert.Zero(t, s.Lag())

	p.markAllFolded()
	testenv.Eventually(t, "progress passes the click", func() bool { return through().After(start) })
}
