package recheck

import (
	"context"
	"errors"
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

const day = 24 * time.Hour

// errLater ends a round that is out of budget or time. It is no failure.
var errLater = errors.New("the rest must wait")

// A priority says how far one kind of check may run up the day's count, at midnight and by the
// day's end. The ceiling rises evenly between the two, so a backlog cannot leave the evening unchecked.
type priority struct{ first, last float64 }

var (
	forBlocked = priority{1, 1}
	forNew     = priority{0.25, 0.9}
	forBusy    = priority{0.1, 0.7}
	forOthers  = priority{0.05, 0.5}
)

func (p priority) ceiling(budget int, now time.Time) int {
	elapsed := float64(now.Sub(now.Truncate(day))) / float64(day)
	return int(math.Ceil(float64(budget) * (p.first + (p.last-p.first)*elapsed)))
}

func (p Provider) budgetID(now time.Time) string { return p.job() + now.UTC().Format("/2006-01-02") }

// spend counts one request, before it is made, or returns errLater.
func (p *Patrol) spend(ctx context.Context, provider Provider, priority priority) error {
	now := p.now()
	ceiling := priority.ceiling(provider.DailyBudget, now)
	if ceiling <= 0 {
		return errLater
	}
	_, err := p.budgets.UpdateOne(ctx, bson.M{"_id": provider.budgetID(now), "used": bson.M{"$lt": ceiling}},
		bson.M{"$inc": bson.M{"used": 1}, "$setOnInsert": bson.M{"expiresAt": now.Add(7 * day)}}, options.UpdateOne().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		return errLater
	}
	return err
}

// Budget is a provider's state today.
type Budget struct {
	Provider    string
	Limit, Used int
	// Backlog counts the new and edited links that wait for their first check, up to link.MaxCount.
	Backlog int
	// LastError is empty once the provider has answered again.
	LastError string
	ResetsAt  time.Time
}

// Budgets returns [Patrol.Figures] to an admin of the installation.
func (p *Patrol) Budgets(ctx context.Context, caller auth.Caller) ([]Budget, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return p.Figures(ctx)
}

// Figures returns each provider's state, for metrics.
func (p *Patrol) Figures(ctx context.Context) ([]Budget, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Patience)
	defer cancel()
	now := p.now()
	budgets := make([]Budget, len(p.providers))
	for i, provider := range p.providers {
		today, err := mongodb.FindOne[struct {
			Used int `bson:"used"`
		}](ctx, p.budgets, bson.M{"_id": provider.budgetID(now)}, nil)
		if err != nil {
			return nil, err
		}
		var at screening
		if err := p.load(ctx, provider.job(), &at); err != nil {
			return nil, err
		}
		at.begin(now)
		waiting, err := p.links.CountFresh(ctx, at.New)
		if err != nil {
			return nil, err
		}
		budgets[i] = Budget{
			Provider: provider.Name(), Limit: provider.DailyBudget, Used: today.Used,
			Backlog: max(0, waiting-len(at.Ahead)), LastError: at.Error, ResetsAt: now.UTC().Truncate(day).Add(day),
		}
	}
	return budgets, nil
}
