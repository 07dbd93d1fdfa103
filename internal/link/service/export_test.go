package service

import (
	"time"

	"hopline/internal/auth"
)

const MaxPasswords = maxPasswords

type IdempotencyRecord = idempotencyRecord

func RecordID(caller auth.Caller, key string) []byte {
	return newRecord(caller, key, nil, callPasswords{}, time.Time{}).ID
}
