package mongodb_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestInsertMissingSkipsTakenIDsAndReportsAnyOtherFailure(t *testing.T) {
	t.Parallel()
	things := testenv.Mongo(t).Collection("things")
	large := strings.Repeat("x", 6<<20) // Three are more than one command holds.
	require.NoError(t, mongodb.InsertMissing(t.Context(), things, []bson.M{{"_id": 2}}))
	require.NoError(t, mongodb.InsertMissing(t.Context(), things, []bson.M{{"_id": 1, "text": large}, {"_id": 2, "text": large}, {"_id": 3, "text": large}}))
	count, err := things.CountDocuments(t.Context(), bson.M{"text": bson.M{"$exists": true}})
	require.NoError(t, err)
	assert.EqualValues(t, 2, count)

	assert.Error(t, mongodb.InsertMissing(t.Context(), things, []bson.M{{"_id": 1}, {"_id": bson.A{"no id is an array"}}}))
}
