package embedded

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/ops/embedded/child"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// MongoDB's error codes.
const (
	codeUserNotFound      = 11
	codeNotYetInitialized = 94
)

// await brings a running mongod, from whatever state it was left in, to be the primary of its
// own replica set, with Hopline's user. It signs in as a member of the set, which needs no user.
func (m *mongoStore) await(ctx context.Context, server *child.Process, at endpoint) error {
	host := child.Address(at.Port)
	var client *mongo.Client
	defer func() {
		if client != nil {
			_ = client.Disconnect(ctx) // It only ends sessions, which expire anyway.
		}
	}()
	return server.Await(ctx, at.Port, func(ctx context.Context) (err error) {
		// A client made before the server listens would not look again for half a second.
		if client == nil {
			member := options.Credential{AuthMechanism: "SCRAM-SHA-256", AuthSource: "local", Username: "__system", Password: m.key}
			client, err = mongodb.NewClient(options.Client().SetHosts([]string{host}).SetDirect(true).SetAuth(member))
			if err != nil {
				return err
			}
		}
		admin := client.Database("admin")
		if err := becomePrimary(ctx, admin, host); err != nil {
			return err
		}
		return setUser(ctx, admin, at.Password)
	})
}

// becomePrimary takes the next step towards being the primary, and returns nil once there.
func becomePrimary(ctx context.Context, admin *mongo.Database, host string) error {
	var hello struct {
		Primary bool `bson:"isWritablePrimary"`
	}
	if err := admin.RunCommand(ctx, command("hello", 1)).Decode(&hello); err != nil || hello.Primary {
		return fault.Wrap(err, "ask for the server's state")
	}

	var current struct {
		Config struct {
			Members []struct{ Host string }
		}
	}
	wanted := bson.M{"_id": replicaSetName, "version": 1, "members": bson.A{bson.M{"_id": 0, "host": host}}}
	err := admin.RunCommand(ctx, command("replSetGetConfig", 1)).Decode(&current)
	switch members := current.Config.Members; {
	case mongodb.HasCode(err, codeNotYetInitialized):
		err = admin.RunCommand(ctx, command("replSetInitiate", wanted)).Err()
	case err == nil && (len(members) != 1 || members[0].Host != host):
		// The port has changed. A server that is not in its own replica set accepts only a forced change. mongod
		// first checks whether the old port is itself, which takes 30 s if the program there does not answer.
		err = admin.RunCommand(ctx, append(command("replSetReconfig", wanted), bson.E{Key: "force", Value: true})).Err()
	}
	if err != nil {
		return fmt.Errorf("configure the replica set: %w", err)
	}
	return errors.New("the replica set has no primary yet")
}

// setUser gives Hopline's user its password, and creates the user if need be.
func setUser(ctx context.Context, admin *mongo.Database, password string) error {
	user := bson.D{
		{Key: "pwd", Value: password},
		{Key: "roles", Value: bson.A{"root"}},
		{Key: "mechanisms", Value: bson.A{"SCRAM-SHA-256"}},
		{Key: "writeConcern", Value: bson.M{"w": "majority"}},
	}
	err := admin.RunCommand(ctx, append(command("updateUser", mongoUser), user...)).Err()
	if mongodb.HasCode(err, codeUserNotFound) {
		err = admin.RunCommand(ctx, append(command("createUser", mongoUser), user...)).Err()
	}
	return fault.Wrap(err, "set the user's password")
}

func command(name string, value any) bson.D {
	return bson.D{{Key: name, Value: value}}
}
