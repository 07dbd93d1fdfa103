package shortcode

import (
	"crypto/aes"
	"crypto/cipher"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func distinct(codes []string) int { return len(slices.Compact(slices.Sorted(slices.Values(codes)))) }

func TestEachStyleHasItsShape(t *testing.T) {
	t.Parallel()
	g := NewGenerator(testenv.Mongo(t), nil, 0)
	for style, shape := range map[Style]string{
		Random: `^[0-9A-Za-z]{7}$`, Compact: `^[0-9A-Za-z]{6}$`, Readable: `^[2-9a-hjkmnp-z]{8}$`, Secret: `^[0-9A-Za-z]{22}$`,
	} {
		codes, err := g.Generate(t.Context(), style, 200)
		require.NoError(t, err)
		assert.Equal(t, 200, distinct(codes))
		for _, code := range codes {
			require.Regexp(t, shape, code)
		}
	}
}

func TestThePermutationHitsEveryValueOnce(t *testing.T) {
	t.Parallel()
	key, err := aes.NewCipher(make([]byte, 32))
	require.NoError(t, err)
	var in, out []int64
	for n := range int64(62 * 62) {
		in, out = append(in, n), append(out, permute(key, n, 62))
	}
	assert.NotEqual(t, in, out)
	slices.Sort(out)
	assert.Equal(t, in, out)
}

func TestProcessesNeverShareACompactCode(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	require.NoError(t, mongodb.Migrate(t.Context(), db, Schema))
	generators := []*Generator{NewGenerator(db, nil, 0), NewGenerator(db, nil, 0), NewGenerator(db, nil, 0)}
	taken := make([][]string, 6)
	var all sync.WaitGroup
	for i := range taken {
		all.Go(func() {
			var err error
			taken[i], err = generators[i%3].Generate(t.Context(), Compact, 700)
			assert.NoError(t, err)
		})
	}
	all.Wait()
	assert.Equal(t, 4200, distinct(slices.Concat(taken...)))

	var counted struct{ Leased int }
	require.NoError(t, db.Collection(counters).FindOne(t.Context(), bson.M{}).Decode(&counted))
	assert.Equal(t, 6000, counted.Leased, "two blocks for each process")
}

func TestACompactCodeThatSpellsAReservedWordIsSkipped(t *testing.T) {
	t.Parallel()
	key, err := aes.NewCipher(make([]byte, 32))
	require.NoError(t, err)
	n := unpermute(key, "LogOut")
	require.Equal(t, "LogOut", formatCompact(permute(key, n, halfSpace)))
	c := &counter{lock: make(chan struct{}, 1), key: key, next: n, end: n + 2}
	codes, err := c.take(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, []string{formatCompact(permute(key, n+1, halfSpace))}, codes)
}

func unpermute(key cipher.Block, code string) (n int64) {
	for _, c := range slices.Backward([]byte(code)) {
		n = n*62 + int64(strings.IndexByte(base62, c))
	}
	left, right := n/halfSpace, n%halfSpace
	for round := rounds - 1; round >= 0; round-- {
		left, right = (right+halfSpace-int64(roundFunction(key, round, left)%halfSpace))%halfSpace, left
	}
	return left*halfSpace + right
}

func TestTheEndOfTheCompactSpaceIsAClearRefusal(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	_, err := db.Collection(counters).InsertOne(t.Context(), bson.M{"_id": Compact, "leased": int64(compactSpace - 3)})
	require.NoError(t, err)
	g := NewGenerator(db, nil, 0)
	_, err = g.Generate(t.Context(), Compact, 3)
	require.NoError(t, err)
	_, err = g.Generate(t.Context(), Compact, 1)
	assert.Equal(t, fault.LimitExceeded, fault.CodeOf(err))
}

func TestThePoolIsRefilledAtATenth(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), testenv.Redis(t).Client()
	g := NewGenerator(nil, client, 2500)
	afterJob := func() int64 {
		require.NoError(t, g.PoolJob().Run(ctx, nil))
		return client.SCard(ctx, PoolKey).Val()
	}
	require.EqualValues(t, 2500, afterJob())

	pooled := client.SMembersMap(ctx, PoolKey).Val()
	testenv.Eventually(t, "a code from the pool", func() bool {
		codes, err := g.Generate(ctx, Random, 1)
		require.NoError(t, err)
		_, found := pooled[codes[0]]
		return found
	})
	client.SPopN(ctx, PoolKey, client.SCard(ctx, PoolKey).Val()-251)
	assert.EqualValues(t, 251, afterJob())
	client.SPop(ctx, PoolKey)
	assert.EqualValues(t, 2500, afterJob())
}

func TestThePoolShrinksToItsShareOfAFullRedis(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), testenv.Redis(t).Client()
	g := NewGenerator(nil, client, DefaultPoolSize)
	for range 200 {
		require.NoError(t, client.SAdd(ctx, PoolKey, Random.draw(1000)).Err())
	}
	require.NoError(t, client.ConfigSet(ctx, "maxmemory", "4mb").Err())
	require.ErrorContains(t, client.Set(ctx, "task", 1, 0).Err(), "OOM")

	testenv.Eventually(t, "Redis takes writes", func() bool { return g.pool.trim(ctx) == nil && client.Set(ctx, "task", 1, 0).Err() == nil })
	testenv.Eventually(t, "the pool is filled", func() bool { return g.PoolJob().Run(ctx, nil) == nil })
	require.NoError(t, g.pool.trim(ctx))
	assert.EqualValues(t, 8192, client.SCard(ctx, PoolKey).Val())
	assert.Less(t, client.MemoryUsage(ctx, PoolKey).Val(), int64(1<<20))
}

func TestAnInterruptedFillIsFinishedByTheNextRun(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t).Client()
	g := NewGenerator(nil, client, 5000)
	_, err := g.pool.(*pool).add(t.Context(), fillStep)
	require.NoError(t, err)
	require.NoError(t, g.PoolJob().Run(t.Context(), nil))
	assert.EqualValues(t, 5000, client.SCard(t.Context(), PoolKey).Val())
}

func TestRandomCodesDoNotNeedThePool(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	g := NewGenerator(nil, server.Client(), 10)
	require.NoError(t, g.PoolJob().Run(t.Context(), nil))
	for _, next := range []func(){func() {}, server.Freeze, server.Thaw, server.Kill} {
		next()
		codes, err := g.Generate(t.Context(), Random, 25)
		require.NoError(t, err)
		assert.Equal(t, 25, distinct(codes))
	}
	assert.NoError(t, NewGenerator(nil, server.Client(), 0).PoolJob().Run(t.Context(), nil), "a pool that is off")
}

func TestADerivedCodeDependsOnlyOnItsSeedAndNumber(t *testing.T) {
	t.Parallel()
	seed := []byte("seed")
	assert.Equal(t, Random.Derive(seed, 1), Compact.Derive(seed, 1))
	assert.Equal(t, 3, distinct([]string{Random.Derive(seed, 1), Random.Derive(seed, 2), Random.Derive([]byte("other"), 1)}))
	assert.Regexp(t, "^[2-9a-z]{8}$", Readable.Derive(seed, 1))
}
