package embedded

// shareOfMemory returns one part in parts of the machine's memory, in bytes, kept between least
// and most. The stores' own defaults assume that each has the machine to itself.
func shareOfMemory(parts, least, most uint64) uint64 {
	return min(max(totalMemory()/parts, least), most)
}
