package account_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/access"
	"hopline/internal/account"
	"hopline/internal/database"
	"hopline/internal/fault"
	"hopline/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var configuredKey = strings.Repeat("k", 32)

func migrated(t *testing.T) *mongo.Database {
	t.Helper()
	db := testenv.Mongo(t)
	require.NoError(t, database.Migrate(t.Context(), db, account.Schema))
	return db
}

func open(t *testing.T, db *mongo.Database, adminKey string) *account.Accounts {
	t.Helper()
	accounts, err := account.Open(t.Context(), db, adminKey, time.Now)
	require.NoError(t, err)
	return accounts
}

func offer(t *testing.T, accounts *account.Accounts, key string) bool {
	t.Helper()
	taken, err := accounts.OfferAdminKey(t.Context(), key)
	require.NoError(t, err)
	return taken
}

func accepts(accounts *account.Accounts, key string) bool {
	_, err := accounts.Authenticate(context.Background(), key)
	return err == nil
}

func TestProcessesThatStartTogetherShareOneWorkspaceAndOneKey(t *testing.T) {
	t.Parallel()
	db := migrated(t)
	all := make([]*account.Accounts, 10)
	var shown atomic.Pointer[string]
	var starting sync.WaitGroup
	for i := range all {
		starting.Go(func() {
			all[i] = open(t, db, "")
			if key := account.NewKey(); offer(t, all[i], key) {
				assert.Nil(t, shown.Swap(&key), "only one process shows a key")
			}
		})
	}
	starting.Wait()

	workspaces, err := database.FindAll[account.Workspace](t.Context(), db.Collection("workspaces"), bson.M{})
	require.NoError(t, err)
	require.Len(t, workspaces, 1)
	assert.Regexp(t, `^[A-Za-z0-9]+$`, workspaces[0].ID)
	for _, accounts := range all {
		caller, err := accounts.Authenticate(t.Context(), *shown.Load())
		require.NoError(t, err)
		assert.Equal(t, access.Caller{ID: "admin", Workspace: workspaces[0].ID, Scopes: access.AllScopes()}, caller)
	}
}

func TestTheWorkspaceKeepsItsCreationTime(t *testing.T) {
	t.Parallel()
	db := migrated(t)
	clock := testenv.NewClock(time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC))
	_, err := account.Open(t.Context(), db, "", clock.Now)
	require.NoError(t, err)

	later := open(t, db, configuredKey)
	caller, err := later.Authenticate(t.Context(), configuredKey)
	require.NoError(t, err)
	workspace, found := later.Workspace(caller.Workspace)
	require.True(t, found)
	assert.Equal(t, clock.Now(), workspace.CreatedAt)
	_, found = later.Workspace("another")
	assert.False(t, found)
}

func TestOnlyTheKeyItselfAuthenticates(t *testing.T) {
	t.Parallel()
	db := migrated(t)
	accounts := open(t, db, "")
	assert.False(t, accepts(accounts, ""), "with no key yet")

	key := account.NewKey()
	require.True(t, offer(t, accounts, key))
	assert.GreaterOrEqual(t, len(key), 32)
	assert.True(t, offer(t, accounts, key), "an offer whose answer was lost can be repeated")
	for _, wrong := range []string{"", key[:len(key)-1], key + "x", strings.ToUpper(key)} {
		_, err := accounts.Authenticate(t.Context(), wrong)
		assert.Equal(t, fault.Unauthenticated, fault.CodeOf(err), wrong)
	}

	stored, err := database.FindAll[bson.Raw](t.Context(), db.Collection("installation"), bson.M{})
	require.NoError(t, err)
	for _, document := range stored {
		assert.NotContains(t, string(document), key)
	}

	require.NoError(t, db.Drop(t.Context()))
	assert.True(t, accepts(accounts, key), "checking a key reads no store")
}

func TestAConfiguredKeyTakesThePlaceOfTheGeneratedOne(t *testing.T) {
	t.Parallel()
	db := migrated(t)
	generated := account.NewKey()
	assert.False(t, offer(t, open(t, db, configuredKey), generated), "none is generated beside it")
	require.True(t, offer(t, open(t, db, ""), generated))

	configured := open(t, db, configuredKey)
	assert.True(t, accepts(configured, configuredKey))
	assert.False(t, accepts(configured, generated))
	assert.True(t, accepts(open(t, db, ""), generated), "it works again once the setting is gone")
}

func TestAReplacedKeyReachesARunningServer(t *testing.T) {
	t.Parallel()
	db := migrated(t)
	accounts, lost := open(t, db, ""), account.NewKey()
	require.True(t, offer(t, accounts, lost))
	var watching sync.WaitGroup
	watching.Go(func() { accounts.Watch(t.Context(), testenv.Logger(t)) })
	t.Cleanup(watching.Wait)

	fresh, err := account.ReplaceAdminKey(t.Context(), db)
	require.NoError(t, err)

	testenv.Eventually(t, "the new key works", func() bool { return accepts(accounts, fresh) })
	assert.False(t, accepts(accounts, lost))
}
