package shortcode

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Schema holds the COMPACT counter. Its collection has one document and stays unsharded.
var Schema = mongodb.Schema{Name: "shortcode", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: counters}),
}}

const (
	counters  = "code_counters"
	blockSize = 1000
	// orderSecret names the key of the permutation.
	orderSecret = "compact-codes"
	// halfSpace is how many values three base62 characters have.
	halfSpace    = 62 * 62 * 62
	compactSpace = halfSpace * halfSpace
	rounds       = 10
)

// count is the stored counter.
type count struct {
	Leased int64 `bson:"leased"`
}

// counter issues COMPACT codes from blocks of numbers that no other process has.
// What is left of a block when the process ends is never issued.
type counter struct {
	db *mongo.Database
	// lock guards the fields below. Unlike a mutex, it lets a waiting caller give up when its context ends.
	lock      chan struct{}
	key       cipher.Block
	next, end int64
}

func (c *counter) take(ctx context.Context, n int) ([]string, error) {
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return nil, fmt.Errorf("wait for a block of codes: %w", ctx.Err())
	}
	if err := c.loadKey(ctx); err != nil {
		return nil, err
	}
	codes := make([]string, 0, n)
	for len(codes) < n {
		if c.next == c.end {
			if err := c.lease(ctx); err != nil {
				return nil, err
			}
		}
		if code := formatCompact(permute(c.key, c.next, halfSpace)); !reserved(code) {
			codes = append(codes, code)
		}
		c.next++
	}
	return codes, nil
}

func (c *counter) loadKey(ctx context.Context) error {
	if c.key != nil {
		return nil
	}
	secret, err := mongodb.Secret(ctx, c.db, orderSecret)
	if err != nil {
		return err
	}
	if c.key, err = aes.NewCipher(secret); err != nil {
		return fmt.Errorf("use the permutation key: %w", err)
	}
	return nil
}

func (c *counter) lease(ctx context.Context) error {
	counted, err := mongodb.Upsert[count](ctx, c.db.Collection(counters), Compact, bson.M{"$inc": count{blockSize}})
	if err != nil {
		return fmt.Errorf("lease a block of codes: %w", err)
	}
	start := counted.Leased - blockSize
	if start >= compactSpace {
		return fault.New(fault.LimitExceeded, "Every COMPACT code has been issued. Choose another code style.").On("codeStyle")
	}
	c.next, c.end = start, min(counted.Leased, compactSpace)
	return nil
}

// permute maps [0, half²) onto itself with a Feistel network, so that codes never repeat and
// one gives no hint of the next. A change to it would make new codes collide with issued ones.
func permute(key cipher.Block, n, half int64) int64 {
	left, right := n/half, n%half
	for round := range rounds {
		left, right = right, (left+int64(roundFunction(key, round, right)%uint64(half)))%half
	}
	return left*half + right
}

func roundFunction(key cipher.Block, round int, value int64) uint64 {
	block := [aes.BlockSize]byte{byte(round)}
	binary.BigEndian.PutUint64(block[8:], uint64(value))
	key.Encrypt(block[:], block[:])
	return binary.BigEndian.Uint64(block[:])
}

func formatCompact(n int64) string {
	code := make([]byte, Compact.length())
	for i := range code {
		code[i] = base62[n%62]
		n /= 62
	}
	return string(code)
}

func leased(ctx context.Context, db *mongo.Database) (int64, error) {
	counted, err := mongodb.FindOne[count](ctx, db.Collection(counters), bson.M{"_id": Compact}, nil)
	return counted.Leased, err
}

// CompactUsed returns the share of the COMPACT codes that can no longer be issued, from 0 to 1.
func CompactUsed(ctx context.Context, db *mongo.Database) (float64, error) {
	used, err := leased(ctx, db)
	return min(float64(used)/compactSpace, 1), err
}
