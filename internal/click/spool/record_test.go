package spool

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sampleID = BatchID{0x6b, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8}

// sampleRecords has an empty record, and one that holds a framed record of another batch.
var sampleRecords = [][]byte{[]byte("first"), {}, encodeRecord(BatchID{1}, []byte("inner")), []byte(marker + "last")}

// sampleFile returns the file of sampleRecords, and the record that each of its bytes belongs to.
func sampleFile() (file []byte, owner []int) {
	for i, record := range sampleRecords {
		frame := encodeRecord(sampleID, record)
		file = append(file, frame...)
		owner = append(owner, slices.Repeat([]int{i}, len(frame))...)
	}
	return file, owner
}

func TestVersionOneFilesStayReadable(t *testing.T) {
	t.Parallel()
	file, err := hex.DecodeString("f5484c0100000005275862f1c3785f25636c69636b")
	require.NoError(t, err)
	records, damaged, err := decodeRecords(sampleID, file)
	require.NoError(t, err)
	assert.Zero(t, damaged)
	assert.Equal(t, [][]byte{[]byte("click")}, records)
}

func TestAnyDamagedByteLosesOnlyItsRecord(t *testing.T) {
	t.Parallel()
	file, owner := sampleFile()
	for at, lost := range owner {
		broken := bytes.Clone(file)
		broken[at] ^= 0x40
		records, damaged, err := decodeRecords(sampleID, broken)
		require.NoError(t, err)
		assert.Equal(t, 1, damaged, "byte %d", at)
		assert.Equal(t, slices.Delete(slices.Clone(sampleRecords), lost, lost+1), records, "byte %d", at)
	}
}

func TestATornTailLosesOnlyItsRecord(t *testing.T) {
	t.Parallel()
	file, owner := sampleFile()
	for cut := slices.Index(owner, 1); cut < len(file); cut++ {
		records, damaged, err := decodeRecords(sampleID, file[:cut])
		require.NoError(t, err)
		assert.Equal(t, sampleRecords[:owner[cut]], records, "cut at %d", cut)
		assert.Equal(t, owner[cut] == owner[cut-1], damaged == 1, "cut at %d", cut)
	}
}

func TestALaterFormatIsNotTakenForDamage(t *testing.T) {
	t.Parallel()
	file := encodeRecord(sampleID, []byte("click"))
	file[versionAt]++
	binary.BigEndian.PutUint32(file[headerSumAt:], headerSum(sampleID, file))
	_, _, err := decodeRecords(sampleID, file)
	assert.ErrorIs(t, err, ErrVersion)
}

func FuzzReaderReturnsOnlyWhatWasWritten(f *testing.F) {
	file, _ := sampleFile()
	f.Add(file, []byte("click"))
	f.Add(file[:len(file)-3], []byte{})
	f.Add(make([]byte, 64), file)
	f.Add([]byte(marker+marker), []byte(marker))
	f.Fuzz(func(t *testing.T, data, record []byte) {
		records, damaged, err := decodeRecords(sampleID, data)
		if err != nil {
			require.ErrorIs(t, err, ErrVersion)
		}
		read := 0
		for _, found := range records {
			require.True(t, bytes.Contains(data, encodeRecord(sampleID, found)))
			read += headerBytes + len(found)
		}
		require.Equal(t, err == nil && read < len(data), damaged > 0)

		// To another batch the same bytes are noise, which hides no record after it.
		other := BatchID{2}
		records, _, err = decodeRecords(other, slices.Concat(data, encodeRecord(other, record)))
		require.NoError(t, err)
		require.Len(t, records, 1)
		require.True(t, bytes.Equal(record, records[0]))
	})
}
