package link

import "time"

// Source says who blocked a link. The values are part of the public API.
type Source string

// The sources.
const (
	// SourceList is a block list. Such blocks follow the lists, and nobody sets or lifts one by hand.
	SourceList         Source = "LIST"
	SourceAdmin        Source = "ADMIN"
	SourceSafeBrowsing Source = "SAFE_BROWSING"
	SourceWebRisk      Source = "WEB_RISK"
)

// Block is one reason for which a link is blocked. A link has at most one for each Source and Key.
type Block struct {
	Source Source `bson:"source"`
	// Key tells a source's blocks apart, so that each is lifted by itself: a list's name, or a takedown's id.
	Key string `bson:"key,omitempty"`
	// Reason is shown to the link's owner.
	Reason string `bson:"reason,omitempty"`
	// Until is when the block lapses unless it is set again, or zero for never.
	Until time.Time `bson:"until,omitempty"`
}

// Lapsed reports whether the block's time has run out.
func (b Block) Lapsed(now time.Time) bool { return !b.Until.IsZero() && !now.Before(b.Until) }

// Outlasts reports whether the block lapses later than the other.
func (b Block) Outlasts(other Block) bool {
	return !other.Until.IsZero() && (b.Until.IsZero() || b.Until.After(other.Until))
}

// lastingBlock returns the block that will hold longest, or nil.
func (s *State) lastingBlock() *Block {
	if len(s.Blocks) == 0 {
		return nil
	}
	lasting := s.Blocks[0]
	for _, b := range s.Blocks[1:] {
		if b.Outlasts(lasting) {
			lasting = b
		}
	}
	return &lasting
}
