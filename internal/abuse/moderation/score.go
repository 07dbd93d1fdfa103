package moderation

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/spam"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

const (
	// scoreLag is how far the scorer stays behind the present, to allow for writes in flight and slow clocks.
	scoreLag = 10 * time.Second
	// The scorer pauses after each page, so that a backlog does not take MongoDB from requests. The pause
	// is pauseFactor times as long as the page took, so it grows when the machine is busy.
	pauseFactor                 = 8
	shortestPause, longestPause = 100 * time.Millisecond, time.Second
)

var scorerFilter = bson.M{"_id": "scorer"}

// score opens a case for each suspicious link that was created, or got a new destination, since the last run.
func (svc *Service) score(ctx context.Context) error {
	position, err := mongodb.FindOne[struct {
		After link.Stamp `bson:"after"`
	}](ctx, svc.progress, scorerFilter, nil)
	if err != nil {
		return err
	}
	model, err := svc.model(ctx)
	if err != nil {
		return err
	}
	until := link.StampAt(svc.now().Add(-scoreLag))
	for {
		began := time.Now()
		links, err := svc.options.Links.ScreenedAfter(ctx, position.After, pageSize)
		links = slices.DeleteFunc(links, func(l *link.Link) bool { return l.ScreenedAt > until })
		if err != nil || len(links) == 0 {
			return err
		}
		if err := svc.scorePage(ctx, links, model); err != nil {
			return err
		}
		position.After = links[len(links)-1].ScreenedAt
		if _, err := svc.progress.UpdateOne(ctx, scorerFilter, bson.M{"$max": position}, options.UpdateOne().SetUpsert(true)); err != nil {
			return fault.Wrap(err, "record the scorer's position")
		}
		if len(links) < pageSize {
			return nil
		}
		if err := mongodb.Pause(ctx, min(max(pauseFactor*time.Since(began), shortestPause), longestPause)); err != nil {
			return err
		}
	}
}

func (svc *Service) scorePage(ctx context.Context, links []*link.Link, model *spam.Model) error {
	bursting, err := svc.findBursts(ctx, links)
	if err != nil {
		return err
	}
	if err := svc.refreshCases(ctx, bson.M{"_id": bson.M{"$in": idsOf(links)}, "state": waiting}); err != nil {
		return err
	}
	for _, l := range links {
		worst, signals := svc.signalsOf(l, model, bursting[l.ID])
		if len(l.Blocks) > 0 || len(signals) == 0 {
			continue
		}
		if err := svc.enqueue(ctx, l, worst, signals, 0); err != nil {
			return err
		}
	}
	return nil
}

// signalsOf returns the link's most suspicious destination, and its signals. model may be nil.
func (svc *Service) signalsOf(l *link.Link, model *spam.Model, bursting bool) (worst destination.Destination, found []spam.Signal) {
	for _, to := range l.Destinations() {
		if svc.options.Lists.Allows(to) {
			continue
		}
		signals := spam.HostSignals(to.Host)
		if bursting {
			signals = append(signals, spam.Burst)
		}
		if model != nil && model.Suspects(to.URL) {
			signals = append(signals, spam.Classifier)
		}
		if spam.Score(signals) > spam.Score(found) {
			worst, found = to, signals
		}
	}
	return worst, found
}

func idsOf(links []*link.Link) []link.ID {
	return sliceutil.Map(links, func(l *link.Link) link.ID { return l.ID })
}
