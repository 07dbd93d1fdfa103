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

// errDeferred ends a round that has used up its budget or time. It is not reported as a failure.
var errDeferred = errors.New("the rest must wait")

// A priority is the share of the daily budget up to which one kind of check may spend, at the start and at the end
// of the day. The share rises linearly between the two, so that a backlog cannot use up the budget in the morning.
type priority struct{ first, last float64 }

var (
	priorityBlocked = priority{1, 1}
	priorityNew     = priority{0.25, 0.9}
	priorityBusy    = priority{0.1, 0.7}
	priorityOther   = priority{0.05, 0.5}
)

func (p priority) ceiling(budget int, now time.Time) int {
	elapsed := float64(now.Sub(now.Truncate(day))) / float64(day)
	return int(math.Ceil(float64(budget) * (p.first + (p.last-p.first)*elapsed)))
}

func (p Provider) budgetID(now time.Time) string { return p.job() + now.UTC().Format("/2006-01-02") }

// spend counts one request, before it is made, or returns errDeferred.
func (c *Checker) spend(ctx context.Context, provider Provider, priority priority) error {
	now := c.opts.Now()
	ceiling := priority.ceiling(provider.DailyBudget, now)
	if ceiling <= 0 {
		return errDeferred
	}
	_, err := c.budgets.UpdateOne(ctx, bson.M{"_id": provider.budgetID(now), "used": bson.M{"$lt": ceiling}},
		bson.M{"$inc": bson.M{"used": 1}, "$setOnInsert": bson.M{"expiresAt": now.Add(7 * day)}}, options.UpdateOne().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		return errDeferred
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

// Budgets returns [Checker.ProviderStats] to an admin of the installation.
func (c *Checker) Budgets(ctx context.Context, caller auth.Caller) ([]Budget, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	return c.ProviderStats(ctx)
}

// ProviderStats returns each provider's state, for metrics.
func (c *Checker) ProviderStats(ctx context.Context) ([]Budget, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	now := c.opts.Now()
	budgets := make([]Budget, len(c.opts.Providers))
	for i, provider := range c.opts.Providers {
		today, err := mongodb.FindOne[struct {
			Used int `bson:"used"`
		}](ctx, c.budgets, bson.M{"_id": provider.budgetID(now)}, nil)
		if err != nil {
			return nil, err
		}
		var at screenProgress
		if err := c.loadProgress(ctx, provider.job(), &at); err != nil {
			return nil, err
		}
		at.begin(now)
		waiting, err := c.opts.Links.CountScreenedAfter(ctx, at.New)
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
