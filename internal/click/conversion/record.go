package conversion

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// Window is how long after its click a conversion can be reported.
	Window = 90 * 24 * time.Hour
	// clockSlack is how far a caller's clock may be off.
	clockSlack = 5 * time.Minute
)

// Service records and lists conversions for a caller, and authorises each call. It is safe for concurrent use.
type Service struct {
	store *Store
	links *store.Store
	ids   *click.IDs
}

// NewService does no I/O.
func NewService(db *mongo.Database, links *store.Store, ids *click.IDs) *Service {
	return &Service{store: NewStore(db), links: links, ids: ids}
}

// Record stores a conversion. For a repeat it returns the one that was stored first, also once a new one would be too late.
// A link in the trash still takes conversions, since it may be recovered.
func (s *Service) Record(ctx context.Context, caller auth.Caller, in Input) (c *Conversion, created bool, err error) {
	if err := caller.Require(auth.RecordConversions); err != nil {
		return nil, false, err
	}
	if in, err = in.clean(); err != nil {
		return nil, false, err
	}
	from, ok := s.ids.Read(in.ClickID)
	if !ok {
		return nil, false, link.Invalid("clickId", "The click id is cut short or changed, or this installation did not make it. Send the %s parameter whole and unchanged.", routing.ClickParameter)
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	var clicked *link.Link
	if err := s.links.EachOf(ctx, []link.ID{from.Link}, func(l *link.Link) { clicked = l }); err != nil {
		return nil, false, err
	}
	if clicked != nil && clicked.Workspace != caller.Workspace {
		return nil, false, fault.New(fault.NotFound, "The click was on another workspace's link. Report it with a key of that workspace.").On("clickId")
	}
	from.Workspace = caller.Workspace
	c = New(&from, in)
	if moved, err := mongodb.FindOne[*Conversion](ctx, s.store.conversions, bson.M{"_id": c.spareID()}, nil); err != nil {
		return nil, false, err
	} else if moved != nil {
		c.ID = moved.ID // The insert then fails as for any repeat.
	}
	if clicked == nil {
		err = fault.New(fault.NotFound, "The link that was clicked has been erased, and takes no more conversions.").On("clickId")
	} else if err = c.setTime(mongodb.Storable(s.links.Now())); err == nil {
		err = s.insert(ctx, caller, c)
	}
	if err == nil {
		return c, true, nil
	}
	c, err = s.repeatOf(ctx, caller, c, err)
	return c, false, err
}

// repeatOf returns the conversion that was stored first under the id of one that was refused, or else the refusal.
// A caller who may only record gets it for its own click alone, or they could read any order by guessing its number.
func (s *Service) repeatOf(ctx context.Context, caller auth.Caller, c *Conversion, refusal error) (*Conversion, error) {
	duplicate := mongo.IsDuplicateKeyError(refusal)
	// After any other failure, a conversion that is found might not survive a failover.
	if fault.CodeOf(refusal) == fault.Internal && !duplicate {
		return nil, refusal
	}
	first, err := mongodb.FindOne[*Conversion](ctx, s.store.conversions, bson.M{"_id": c.ID}, refusal)
	switch {
	case err == nil && first.IsRefund() != c.IsRefund():
		return nil, link.Invalid("externalId", "A sale and its refund cannot share an external id. Give the refund one of its own, such as order-1041-refund.")
	case err != nil || bytes.Equal(first.Click, c.Click) || caller.Require(auth.ReadStats) == nil:
		return first, err
	case duplicate:
		return c, nil
	default:
		return nil, refusal
	}
}

// setTime checks the times of a new conversion, and puts its own between its click and now.
func (c *Conversion) setTime(now time.Time) error {
	switch c.At, c.UnsentSince = cmp.Or(c.At, now), now; {
	case now.Sub(c.ClickedAt) > Window:
		return link.Invalid("clickId", "The click id has expired: the click was on %s, and a conversion can be reported for 90 days.", c.ClickedAt.Format(time.DateOnly))
	case c.At.Before(c.ClickedAt.Add(-clockSlack)):
		return link.Invalid("at", "The time is before the click, which was at %s. Check its zone, or leave it out.", c.ClickedAt.Format(time.RFC3339))
	case c.At.After(now.Add(clockSlack)):
		return link.Invalid("at", "The time is in the future. Check its zone, or leave it out.")
	}
	if c.At.After(now) {
		c.At = now
	}
	if c.At.Before(c.ClickedAt) {
		c.At = c.ClickedAt
	}
	return nil
}

func (s *Service) insert(ctx context.Context, caller auth.Caller, c *Conversion) error {
	quota := s.links.ConversionQuota(caller)
	defer quota.ReleaseUnused(ctx)
	if err := s.links.DiskRoom(false); err != nil {
		return err
	}
	if err := quota.Reserve(ctx, 1); err != nil {
		return err
	}
	if _, err := s.store.conversions.InsertOne(ctx, c); err != nil {
		return fmt.Errorf("store a conversion: %w", err)
	}
	quota.Used++
	return nil
}
