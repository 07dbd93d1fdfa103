package ledger

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/axiomhq/hyperloglog"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

// Period is one UTC hour or day of a stream.
type Period struct {
	Stream Stream `bson:"stream"`
	Start  int64  `bson:"start"`
	// Length is [Hour] or [Day].
	Length int64 `bson:"length"`
}

// PeriodAt returns the stream's hour or day in which t lies.
func PeriodAt(stream Stream, t, length int64) Period {
	return Period{Stream: stream, Start: Floor(t, length), Length: length}
}

func (p Period) id() string {
	kind := "|h"
	if p.Length == Day {
		kind = "|d"
	}
	return string(p.Stream) + kind + strconv.FormatInt(p.Start/p.Length, 10)
}

// Summary counts a period's clicks. It counts each quarter-hour separately, because every time zone's
// hours and days begin on a quarter-hour.
type Summary struct {
	ID     string `bson:"_id"`
	Period `bson:",inline"`
	// Workspace had the stream when the summary was written. A link may have moved since.
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Through is the position up to which the stream's clicks have been counted here.
	Through  int64  `bson:"through"`
	Quarters Series `bson:"quarters"`
	// Minutes is set only for an hour, and only until retention removes the hour's clicks.
	Minutes    Series     `bson:"minutes,omitempty"`
	Breakdowns Breakdowns `bson:"breakdowns,omitempty"`
	// Complete is false for a summary that the first release began, whose Breakdowns lack the [click.Derived] dimensions.
	Complete bool `bson:"complete,omitempty"`
	// Sketches is set only for an hour. It has a HyperLogLog of the visitors in each quarter.
	Sketches [][]byte `bson:"sketches,omitempty"`
	// Splits is set only for a day, once a later day has been summarised.
	Splits Splits `bson:"splits,omitempty"`
}

// Parts says which of a summary's larger fields to read.
type Parts struct{ Breakdowns, Visitors bool }

var allParts = Parts{Breakdowns: true, Visitors: true}

// ScanSummaries calls visit with the summary of each period that has one, in no particular order.
// It holds only a few in memory.
func (l *Ledger) ScanSummaries(ctx context.Context, periods []Period, parts Parts, visit func(*Summary) error) error {
	unwanted := bson.M{"workspace": 0}
	if !parts.Breakdowns {
		unwanted["breakdowns"] = 0
	}
	if !parts.Visitors {
		unwanted["sketches"], unwanted["splits"] = 0, 0
	}
	for some := range slices.Chunk(periods, 20_000) {
		ids := make([]string, len(some))
		for i, p := range some {
			ids[i] = p.id()
		}
		err := mongodb.Each(ctx, l.summaries, idIn(ids), visit, options.Find().SetProjection(unwanted).SetBatchSize(int32(len(ids)+1)))
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) readSummaries(ctx context.Context, periods []Period, parts Parts) (map[Period]*Summary, error) {
	summaries := make(map[Period]*Summary, len(periods))
	return summaries, l.ScanSummaries(ctx, periods, parts, func(s *Summary) error {
		summaries[s.Period] = s
		return nil
	})
}

// clicks sums the summary's clicks. A nil summary has none.
func (s *Summary) clicks() (sum Slot) {
	if s == nil {
		return sum
	}
	for slot := range s.Quarters.All {
		sum.People, sum.Bots = sum.People+slot.People, sum.Bots+slot.Bots
	}
	return sum
}

// Hours returns the hours of a day in which it has clicks.
func (s *Summary) Hours() []Period {
	var hours []Period
	for slot := range s.Quarters.All {
		hours = append(hours, PeriodAt(s.Stream, s.Start+slot.Index*Quarter, Hour))
	}
	return slices.Compact(hours)
}

// Visitors returns the sketch of an hour's quarter, from 0 to 3, or nil if no person clicked in it.
func (s *Summary) Visitors(quarter int64) (*hyperloglog.Sketch, error) {
	if quarter >= int64(len(s.Sketches)) || len(s.Sketches[quarter]) == 0 {
		return nil, nil
	}
	var sketch hyperloglog.Sketch
	if err := sketch.UnmarshalBinary(s.Sketches[quarter]); err != nil {
		return nil, fmt.Errorf("summary %s: %w", s.ID, err)
	}
	return &sketch, nil
}

// AddVisitor adds a click's visitor to a sketch that can be merged with the summaries'.
func AddVisitor(sketch *hyperloglog.Sketch, visitor uint64) {
	// A visitor is 48 random bits. Multiplying by an odd number spreads them over all 64.
	sketch.InsertHash(visitor * 0x9e3779b97f4a7c15)
}
