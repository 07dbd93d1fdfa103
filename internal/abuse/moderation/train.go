package moderation

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/spam"
	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

const trainEvery = 6 * time.Hour

var classifierFilter = bson.M{"_id": "classifier"}

// Training is the outcome of the classifier's latest training.
type Training struct {
	spam.Evaluation `bson:"evaluation"`

	// Enabled says that the classifier is scoring links. Otherwise Shortfall says why not.
	Enabled bool `bson:"enabled"`
	// TrainedAt is zero before the first training.
	TrainedAt time.Time `bson:"trainedAt"`
}

type classifier struct {
	Training Training `bson:"training"`
	Model    []byte   `bson:"model,omitempty"`
}

// Classifier reports on the classifier. It needs [auth.Admin].
func (svc *Service) Classifier(ctx context.Context, caller auth.Caller) (Training, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Training{}, err
	}
	stored, err := svc.classifier(ctx)
	return stored.Training, err
}

func (svc *Service) classifier(ctx context.Context) (stored classifier, err error) {
	err = svc.progress.FindOne(ctx, classifierFilter).Decode(&stored)
	if errors.Is(err, mongo.ErrNoDocuments) {
		stored.Training.Shortfall, err = "It has not been trained yet.", nil
	}
	return stored, fault.Wrap(err, "read the classifier")
}

// model returns nil while the classifier is off.
func (svc *Service) model(ctx context.Context) (*spam.Model, error) {
	stored, err := svc.classifier(ctx)
	if err != nil || !stored.Training.Enabled {
		return nil, err
	}
	return spam.Decode(stored.Model)
}

// train replaces the classifier. If the new model is not good enough, the previous one is switched off
// too, because it was evaluated on older examples.
func (svc *Service) train(ctx context.Context) error {
	examples, err := svc.examples(ctx)
	if err != nil {
		return err
	}
	model, evaluation := spam.Train(examples)
	stored := classifier{Training: Training{Evaluation: evaluation, Enabled: model != nil, TrainedAt: svc.now()}}
	if model != nil {
		stored.Model = model.Encode()
	}
	_, err = svc.progress.ReplaceOne(ctx, classifierFilter, stored, options.Replace().SetUpsert(true))
	return fault.Wrap(err, "store the classifier")
}
