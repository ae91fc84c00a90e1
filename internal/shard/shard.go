// Package shard splits a run's cases into parts.
package shard

import (
	"crypto/sha256"
	"encoding/binary"
)

// Holds reports whether a case belongs to part number of count, from 1. With no count there is one part.
// Only the id decides, so every machine agrees, also about a case that no longer exists.
func Holds(number, count int, id string) bool {
	if count < 1 {
		return true
	}
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])%uint64(count) == uint64(number-1)
}
