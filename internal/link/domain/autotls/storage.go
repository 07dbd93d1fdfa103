package autotls

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// filesName shards on ranges of _id, since a folder is one.
const filesName = "certificates"

// Schema holds the certificates, their keys and the ACME accounts.
var Schema = mongodb.Schema{Name: "autotls", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: filesName, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("expiresAt"), Options: options.Index().SetSparse(true)},
	}}),
}, ShardKeys: mongodb.ShardKeys{filesName: mongodb.Keys("_id")}}

// file is one of certmagic's values. Its key is a path with slashes.
type file struct {
	Key      string    `bson:"_id"`
	Value    []byte    `bson:"value"`
	Modified time.Time `bson:"modifiedAt"`
	// Only a certificate has these.
	Host      string    `bson:"host,omitempty"`
	ExpiresAt time.Time `bson:"expiresAt,omitempty"`
}

// storage is a [certmagic.Storage] in MongoDB.
type storage struct {
	files *mongo.Collection
	// releases has the function that gives up each lock which this process holds.
	releases sync.Map
}

func newStorage(db *mongo.Database) *storage { return &storage{files: db.Collection(filesName)} }

// under matches the keys in a folder, at any depth. "0" is the character after "/".
func under(folder string) bson.M {
	if folder == "" {
		return bson.M{}
	}
	return bson.M{"_id": bson.M{"$gt": folder + "/", "$lt": folder + "0"}}
}

func atOrUnder(key string) bson.M { return bson.M{"$or": bson.A{bson.M{"_id": key}, under(key)}} }

func (s *storage) Store(ctx context.Context, key string, value []byte) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	f := file{Key: key, Value: value, Modified: time.Now()}
	f.describe()
	_, err := s.files.ReplaceOne(ctx, bson.M{"_id": key}, f, options.Replace().SetUpsert(true))
	return failure("store", key, err)
}

func (s *storage) Load(ctx context.Context, key string) ([]byte, error) {
	f, err := s.find(ctx, bson.M{"_id": key})
	return f.Value, failure("load", key, err)
}

func (s *storage) Stat(ctx context.Context, key string) (certmagic.KeyInfo, error) {
	f, err := s.find(ctx, atOrUnder(key))
	if err != nil || f.Key != key {
		return certmagic.KeyInfo{Key: key}, failure("find", key, err)
	}
	return certmagic.KeyInfo{Key: key, Modified: f.Modified, Size: int64(len(f.Value)), IsTerminal: true}, nil
}

// Exists reports true when MongoDB does not answer, so that the load which follows fails. False
// would order a certificate that may already exist.
func (s *storage) Exists(ctx context.Context, key string) bool {
	_, err := s.Stat(ctx, key)
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *storage) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	_, err := s.files.DeleteMany(ctx, atOrUnder(key))
	return failure("delete", key, err)
}

// List returns files and folders, as a file system would.
func (s *storage) List(ctx context.Context, folder string, recursive bool) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	folder = strings.TrimSuffix(folder, "/")
	var keys []string
	err := mongodb.Each(ctx, s.files, under(folder), func(f *file) error {
		for end := len(folder) + 1; end <= len(f.Key); end++ {
			if end == len(f.Key) || f.Key[end] == '/' {
				keys = append(keys, f.Key[:end])
				if !recursive {
					break
				}
			}
		}
		return nil
	}, options.Find().SetProjection(bson.M{"_id": 1}))
	if err == nil && len(keys) == 0 {
		err = fs.ErrNotExist
	}
	slices.Sort(keys)
	return slices.Compact(keys), failure("list", folder, err)
}

// Lock takes a lease, which is renewed until Unlock and runs out soon after its holder dies.
func (s *storage) Lock(ctx context.Context, name string) error {
	// ctx bounds the wait for the lock, but not how long it is held.
	lease, end := context.WithCancel(context.WithoutCancel(ctx))
	held, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- mongodb.WithLease(lease, s.files.Database(), "tls "+name, func(ctx context.Context) error {
			close(held)
			<-ctx.Done()
			return context.Cause(ctx)
		})
	}()
	release := func() {
		end()
		<-ended
	}
	select {
	case <-held:
		s.releases.Store(name, release)
		return nil
	case err := <-ended:
		end()
		return failure("lock", name, err)
	case <-ctx.Done():
		release()
		return ctx.Err()
	}
}

func (s *storage) Unlock(_ context.Context, name string) error {
	held, _ := s.releases.LoadAndDelete(name)
	release, ok := held.(func())
	if !ok {
		return fmt.Errorf("unlock %s: it is not held", name)
	}
	release()
	return nil
}

func (s *storage) find(ctx context.Context, filter bson.M) (file, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return mongodb.FindOne[file](ctx, s.files, filter, fs.ErrNotExist)
}

func failure(verb, key string, err error) error {
	if err != nil {
		return fmt.Errorf("%s %s: %w", verb, key, err)
	}
	return nil
}
