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
)

const trainEvery = 6 * time.Hour

var theClassifier = bson.M{"_id": "classifier"}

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
func (d *Desk) Classifier(ctx context.Context, caller auth.Caller) (Training, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Training{}, err
	}
	stored, err := d.classifier(ctx)
	return stored.Training, err
}

func (d *Desk) classifier(ctx context.Context) (stored classifier, err error) {
	err = d.progress.FindOne(ctx, theClassifier).Decode(&stored)
	if errors.Is(err, mongo.ErrNoDocuments) {
		stored.Training.Shortfall, err = "It has not been trained yet.", nil
	}
	return stored, failure("read the classifier", err)
}

// model returns nil while the classifier is off.
func (d *Desk) model(ctx context.Context) (*spam.Model, error) {
	stored, err := d.classifier(ctx)
	if err != nil || !stored.Training.Enabled {
		return nil, err
	}
	return spam.Decode(stored.Model)
}

// train replaces the classifier. One that falls short switches the last one off: the examples
// that it failed on are newer than those which that one passed.
func (d *Desk) train(ctx context.Context) error {
	examples, err := d.examples(ctx)
	if err != nil {
		return err
	}
	model, evaluation := spam.Train(examples)
	stored := classifier{Training: Training{Evaluation: evaluation, Enabled: model != nil, TrainedAt: d.now()}}
	if model != nil {
		stored.Model = model.Encode()
	}
	_, err = d.progress.ReplaceOne(ctx, theClassifier, stored, options.Replace().SetUpsert(true))
	return failure("store the classifier", err)
}
