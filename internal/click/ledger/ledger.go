// Package ledger stores clicks, and the summaries that make them quick to count.
//
// Each link and each workspace has a stream: its clicks, numbered by position from 0. The fold moves
// clicks from the [click.Inbox] into the streams. Each [click.Partition] of the streams is folded in
// numbered rounds of its own, by any worker. A stream is stored as
//
//   - a [Head], with its totals and its tail, the newest clicks, so that a round writes one document for each link;
//   - chunks of packed clicks, which are cut from the tail when that has grown, so that none is tiny;
//   - blocks, which are chunks that have been merged and packed as columns, so that many clicks are quick to filter;
//   - a [Summary] of each UTC hour and day, once the stream has enough clicks to need them.
//
// Any step may be interrupted or repeated, and each click still counts once: a head records the last
// round that changed it, a chunk's id is its position in the stream, and a summary records the
// position up to which it has counted. While MongoDB is down the fold waits, and nothing is lost.
package ledger

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

// Rounds selects the writes that begin and end each round of the fold.
var Rounds = wake.Topic{Collection: "click_fold"}

// Options holds a [Ledger]'s parts and settings.
type Options struct {
	Inbox *click.Inbox
	Links *totals.Totals
	// Retention is how long single clicks are kept. Zero means for ever.
	Retention time.Duration
	Now       func() time.Time
	Logger    *slog.Logger
	Sizes     Sizes
	// Timed, unless it is nil, is told how long each task of the fold took.
	Timed func(time.Duration)
	// OnErase, unless it is nil, erases what else is kept of links whose clicks are being erased. It may be called again.
	OnErase func(context.Context, []link.ID) error
}

// Sizes trade the cost of writing against that of reading. A zero field takes its default.
// They may change at any time, because a round stores those that decide what it writes.
type Sizes struct {
	// Tail is the most clicks that a head holds.
	Tail int `bson:"tail"`
	// Chunk is the most clicks in a chunk.
	Chunk int `bson:"chunk"`
	// Unsummarised is how many chunked clicks a stream gathers before they are summarised.
	Unsummarised int `bson:"unsummarised"`
	// Page is how many streams one database call reads or writes.
	Page int `bson:"page"`
	// Round is the most clicks that a round takes, unless its first batch has more.
	Round int `bson:"-"`
	// Block is the most clicks in a block of several chunks.
	Block int `bson:"-"`
	// Copied is the most links whose copies of their totals a round updates itself.
	Copied int `bson:"-"`
}

// Ledger folds clicks into streams and reads them back.
type Ledger struct {
	Options

	// Conversions are read beside the clicks, and erased with them.
	Conversions                                     *conversion.Store
	db                                              *mongo.Database
	heads, chunks, summaries, backlog, state, moves *mongo.Collection
	moveTurn                                        moveTurn
}

// New does no I/O.
func New(db *mongo.Database, opts Options) *Ledger {
	opts.Sizes = Sizes{
		Tail:         cmp.Or(opts.Sizes.Tail, 128),
		Chunk:        cmp.Or(opts.Sizes.Chunk, 4096),
		Unsummarised: cmp.Or(opts.Sizes.Unsummarised, 2048),
		Page:         cmp.Or(opts.Sizes.Page, 500),
		Round:        cmp.Or(opts.Sizes.Round, 200_000),
		Block:        cmp.Or(opts.Sizes.Block, 16_384),
		Copied:       cmp.Or(opts.Sizes.Copied, 50),
	}
	return &Ledger{
		Options:     opts,
		Conversions: conversion.NewStore(db),
		db:          db,
		heads:       db.Collection("click_heads"),
		chunks:      db.Collection("click_chunks"),
		summaries:   db.Collection("click_summaries"),
		backlog:     db.Collection("click_backlog"),
		state:       db.Collection("click_fold"),
		moves:       db.Collection(movesName),
	}
}

// Snapshot runs read on the ledger, and the links, as they are at one moment.
func (l *Ledger) Snapshot(ctx context.Context, read func(context.Context) error) error {
	return mongodb.Snapshot(ctx, l.db, read)
}

// Jobs returns the fold, whose tasks come from [Ledger.Run], and the periodic maintenance.
func (l *Ledger) Jobs() []queue.Job {
	return []queue.Job{
		l.foldJob(click.Quiet),
		l.foldJob(click.Busy),
		queue.Periodic("click-merge", 5*time.Second, l.Merge, Rounds),
		queue.Periodic("click-summaries", 5*time.Second, l.SummariseImported, Rounds),
		queue.Periodic("click-ranking", 2*time.Second, l.CopyBacklog, wake.Topic{Collection: l.backlog.Name()}),
		queue.Periodic("click-moves", time.Second, l.MoveClicks, store.Writes, moveRecords),
		queue.Periodic("click-erasure", 5*time.Second, l.EraseDeleted, store.Writes, moveRecords),
		queue.Periodic("click-retention", time.Hour, l.Expire),
	}
}

// Leases keep two workers from doing the same work. Maintenance (merging, moves, erasure, retention and rebuilding)
// rewrites and deletes chunks and summaries, which the fold only adds to. To avoid a deadlock, the
// holder of maintenanceLease may take a partition's lease, but never the other way round.
const (
	maintenanceLease = "click-upkeep"
	rankingLease     = "click-ranking"
	importLease      = "click-import"
)

func leaseOf(partition click.Partition) string { return fmt.Sprint("click-fold-", int(partition)) }

var unordered = options.BulkWrite().SetOrdered(false)

func idIn[T any](ids []T) bson.M { return bson.M{"_id": bson.M{"$in": ids}} }
