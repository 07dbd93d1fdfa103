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
	"hopline/internal/platform/mongodb"
)

const (
	// scoreLag keeps the scorer behind writes that are under way, and a server's slow clock.
	scoreLag = 10 * time.Second
	// A pause after each page leaves MongoDB to visitors and callers while a backlog is worked off.
	// It is scoreRest times as long as the page took, so it grows when the machine is busy.
	scoreRest                   = 8
	shortestPause, longestPause = 100 * time.Millisecond, time.Second
)

var theScorer = bson.M{"_id": "scorer"}

// score queues the suspicious ones among the links that were made or redirected since it last ran.
func (d *Desk) score(ctx context.Context) error {
	position, err := mongodb.FindOne[struct {
		After link.Mark `bson:"after"`
	}](ctx, d.progress, theScorer, nil)
	if err != nil {
		return err
	}
	model, err := d.model(ctx)
	if err != nil {
		return err
	}
	until := link.MarkAt(d.now().Add(-scoreLag))
	for {
		began := time.Now()
		links, err := d.options.Links.Fresh(ctx, position.After, sweepPage)
		links = slices.DeleteFunc(links, func(l *link.Link) bool { return l.Mark > until })
		if err != nil || len(links) == 0 {
			return err
		}
		if err := d.scorePage(ctx, links, model); err != nil {
			return err
		}
		position.After = links[len(links)-1].Mark
		if _, err := d.progress.UpdateOne(ctx, theScorer, bson.M{"$max": position}, options.UpdateOne().SetUpsert(true)); err != nil {
			return failure("record the scorer's position", err)
		}
		if len(links) < sweepPage {
			return nil
		}
		if err := mongodb.Pause(ctx, min(max(scoreRest*time.Since(began), shortestPause), longestPause)); err != nil {
			return err
		}
	}
}

func (d *Desk) scorePage(ctx context.Context, links []*link.Link, model *spam.Model) error {
	bursting, err := d.findBursts(ctx, links)
	if err != nil {
		return err
	}
	if err := d.follow(ctx, bson.M{"_id": bson.M{"$in": idsOf(links)}, "state": waiting}); err != nil {
		return err
	}
	for _, l := range links {
		worst, signals := d.judge(l, model, bursting[l.ID])
		if l.Blocked || len(signals) == 0 {
			continue
		}
		if err := d.enqueue(ctx, l, worst, signals, 0); err != nil {
			return err
		}
	}
	return nil
}

// judge returns the link's most suspicious destination, and its signals. model may be nil.
func (d *Desk) judge(l *link.Link, model *spam.Model, bursting bool) (worst destination.Destination, found []spam.Signal) {
	for _, to := range l.Destinations() {
		if d.options.Lists.Allows(to) {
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
	ids := make([]link.ID, len(links))
	for i, l := range links {
		ids[i] = l.ID
	}
	return ids
}
