package backup

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

func FuzzAChangedBackupIsRefusedOrGivesWhatWasWritten(f *testing.F) {
	var file bytes.Buffer
	w, err := newWriter(&file)
	require.NoError(f, err)
	require.NoError(f, w.encode(kindHeader, header{Schemas: []schemaVersion{{"link", 1}}}))
	require.NoError(f, w.encode(kindCollection, section{"links"}))
	require.NoError(f, w.encode(kindDocument, bson.M{"_id": "sale"}))
	require.NoError(f, w.finish())

	f.Add(uint8(0), uint8(0), []byte{})
	f.Add(uint8(40), uint8(1), []byte{0})
	f.Fuzz(func(t *testing.T, at, cut uint8, inserted []byte) {
		from := min(int(at), file.Len())
		changed := slices.Concat(file.Bytes()[:from], inserted, file.Bytes()[min(from+int(cut), file.Len()):])
		var read []string
		found, err := scan(bytes.NewReader(changed), func(collection string, document bson.Raw) error {
			read = append(read, collection+" "+document.String())
			return nil
		})
		if err != nil {
			require.NotEqual(t, file.Bytes(), changed, err)
			require.ErrorContains(t, err, "backup")
			return
		}
		require.Equal(t, []string{`links {"_id": "sale"}`}, read)
		require.Equal(t, []schemaVersion{{"link", 1}}, found.Schemas)
	})
}
