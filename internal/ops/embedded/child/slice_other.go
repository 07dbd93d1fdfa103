//go:build !linux

package child

func shortenSlice(int) {}
