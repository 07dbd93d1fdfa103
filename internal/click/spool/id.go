package spool

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"time"
)

// BatchID names a batch among those of all processes. It begins with the time of the batch's
// first record, as four big-endian bytes of Unix seconds.
type BatchID [12]byte

// String returns the id in hexadecimal.
func (id BatchID) String() string { return hex.EncodeToString(id[:]) }

// Time returns the second in which the batch's first record was appended.
func (id BatchID) Time() time.Time { return time.Unix(int64(binary.BigEndian.Uint32(id[:])), 0) }

// ParseBatchID is the inverse of [BatchID.String].
func ParseBatchID(text string) (BatchID, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(BatchID{}) {
		return BatchID{}, fmt.Errorf("%q is not a batch id, which has 24 hexadecimal digits", text)
	}
	return BatchID(raw), nil
}

// idSource counts up from a random 63-bit number, so that one process's ids sort in order
// within a second and do not collide with another's.
type idSource struct{ last uint64 }

func newIDSource() idSource {
	var seed [8]byte
	_, _ = rand.Read(seed[:]) // It never fails.
	return idSource{last: binary.BigEndian.Uint64(seed[:]) >> 1}
}

func (s *idSource) next(now time.Time) BatchID {
	s.last++
	var id BatchID
	binary.BigEndian.PutUint32(id[:], uint32(now.Unix()))
	binary.BigEndian.PutUint64(id[4:], s.last)
	return id
}
