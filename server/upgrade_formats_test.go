package main

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

const upgradingPage = "../docs/upgrading.md"

func TestTheManualHasTheVersionOfEachFormat(t *testing.T) {
	t.Parallel()
	rows := regexp.MustCompile("(?m)^\\| (.+) \\| (\\d+) \\| `(\\w+)` in `(.+?)` \\|").FindAllStringSubmatch(contents(t, upgradingPage), -1)
	require.GreaterOrEqual(t, len(rows), 5)
	for _, row := range rows {
		format, stated, constant, file := row[1], row[2], row[3], row[4]
		set := regexp.MustCompile(`\b` + constant + ` += [^\d\n]*(\d+)`).FindStringSubmatch(contents(t, "../"+file))
		require.NotNil(t, set, "%s has no %s", file, constant)
		assert.Equal(t, set[1], stated, format)
	}
}

func TestTheManualHasTheVersionOfEachSchema(t *testing.T) {
	t.Parallel()
	stated, stored := map[string]string{}, map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| (`.+`) \\| (\\d+) \\|$").FindAllStringSubmatch(contents(t, upgradingPage), -1) {
		for _, name := range regexp.MustCompile(`[\w-]+`).FindAllString(row[1], -1) {
			stated[name] = row[2]
		}
	}

	in := install(t)
	require.NoError(t, in.run("migrate"))
	for _, schema := range documentsIn(t, in.db(), "schemas", bson.M{}) {
		stored[schema.Lookup("_id").StringValue()] = strconv.FormatInt(schema.Lookup("version").AsInt64(), 10)
	}

	assert.Equal(t, stored, stated)
}
