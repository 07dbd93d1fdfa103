package password

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

const (
	phcPrefix  = "$argon2id$v=19$"
	costFormat = "m=%d,t=%d,p=%d"

	// A damaged hash must not ask for all of the memory or time, or be so short that a guess matches.
	maxMemoryKiB = 1 << 20
	maxPasses    = 64
	minKeySize   = 16
)

var errDamaged = errors.New("the stored password hash is not a usable Argon2id PHC string")

// phc is a hash in the parts of its stored form, $argon2id$v=19$m=19456,t=2,p=1$salt$key.
type phc struct {
	cost      Cost
	salt, key []byte
}

func (p phc) String() string {
	return phcPrefix + fmt.Sprintf(costFormat, p.cost.MemoryKiB, p.cost.Passes, p.cost.Lanes) +
		"$" + base64.RawStdEncoding.EncodeToString(p.salt) + "$" + base64.RawStdEncoding.EncodeToString(p.key)
}

func parsePHC(hash string) (phc, error) {
	rest, ok := strings.CutPrefix(hash, phcPrefix)
	parts := strings.Split(rest, "$")
	if !ok || len(parts) != 3 {
		return phc{}, errDamaged
	}
	var cost Cost
	_, costErr := fmt.Sscanf(parts[0], costFormat, &cost.MemoryKiB, &cost.Passes, &cost.Lanes)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[1])
	key, keyErr := base64.RawStdEncoding.DecodeString(parts[2])
	if errors.Join(costErr, saltErr, keyErr) != nil || len(key) < minKeySize ||
		cost.MemoryKiB > maxMemoryKiB || cost.Passes == 0 || cost.Passes > maxPasses || cost.Lanes == 0 {
		return phc{}, errDamaged
	}
	return phc{cost: cost, salt: salt, key: key}, nil
}
