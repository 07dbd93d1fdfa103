package spool

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// A file is a run of records, each behind this big-endian header. There is no file header,
// whose loss would cost every record.
//
//	0   3  marker
//	3   1  format version
//	4   4  length of the record
//	8   4  CRC-32C of the record
//	12  4  CRC-32C of the batch id and the 12 bytes above
//
// After damage the reader searches for the next header. Because the last checksum covers the batch id,
// it cannot mistake a record's content, or a stale disk block from another batch, for one.
const (
	marker        = "\xf5HL"
	formatVersion = 1

	versionAt   = 3
	lengthAt    = 4
	recordSumAt = 8
	headerSumAt = 12
	headerBytes = 16
)

// ErrVersion means that a batch is in the format of a later release, which can still read it.
var ErrVersion = errors.New("the batch was written by a newer version of Hopline")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func encodeRecord(id BatchID, record []byte) []byte {
	frame := make([]byte, 0, headerBytes+len(record))
	frame = append(frame, marker...)
	frame = append(frame, formatVersion)
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(record)))
	frame = binary.BigEndian.AppendUint32(frame, crc32.Checksum(record, castagnoli))
	frame = binary.BigEndian.AppendUint32(frame, headerSum(id, frame))
	return append(frame, record...)
}

// decodeRecords returns the intact records of a file, as slices of data.
func decodeRecords(id BatchID, data []byte) (records [][]byte, damaged int, err error) {
	for len(data) > 0 {
		if !hasHeader(id, data) {
			damaged++
			data = nextHeader(id, data)
			continue
		}
		if data[versionAt] != formatVersion {
			return nil, 0, ErrVersion
		}
		end := headerBytes + int64(binary.BigEndian.Uint32(data[lengthAt:]))
		if end > int64(len(data)) {
			return records, damaged + 1, nil
		}
		record := data[headerBytes:end:end]
		if crc32.Checksum(record, castagnoli) == binary.BigEndian.Uint32(data[recordSumAt:]) {
			records = append(records, record)
		} else {
			damaged++
		}
		data = data[end:]
	}
	return records, damaged, nil
}

// nextHeader returns data from the first valid header after its start, or nil.
func nextHeader(id BatchID, data []byte) []byte {
	for {
		skip := bytes.Index(data[1:], []byte(marker))
		if skip < 0 {
			return nil
		}
		if data = data[1+skip:]; hasHeader(id, data) {
			return data
		}
	}
}

func hasHeader(id BatchID, data []byte) bool {
	return len(data) >= headerBytes && string(data[:versionAt]) == marker &&
		binary.BigEndian.Uint32(data[headerSumAt:]) == headerSum(id, data)
}

func headerSum(id BatchID, header []byte) uint32 {
	return crc32.Update(crc32.Checksum(id[:], castagnoli), castagnoli, header[:headerSumAt])
}
