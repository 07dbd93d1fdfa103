package provider

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// searchReply is Safe Browsing's SearchHashesResponse, which comes as JSON or as protobuf.
type searchReply struct {
	FullHashes    []listedHash `json:"fullHashes"`
	CacheDuration string       `json:"cacheDuration"`
	ttl           time.Duration
}

type listedHash struct {
	FullHash []byte   `json:"fullHash"`
	Details  []detail `json:"fullHashDetails"`
}

type detail struct {
	// ThreatType is a name, or a number as a float64.
	ThreatType any   `json:"threatType"`
	Attributes []any `json:"attributes"`
}

var threatTypes = map[float64]string{1: "MALWARE", 2: "SOCIAL_ENGINEERING", 3: "UNWANTED_SOFTWARE", 4: "POTENTIALLY_HARMFUL_APPLICATION"}

// reason returns the first threat that should be enforced, if any. A detail with any attribute is ignored: CANARY
// is not for enforcement, FRAME_ONLY does not apply to a redirect, and the API says to disregard unknown values.
func (h listedHash) reason() string {
	for _, d := range h.Details {
		name, _ := d.ThreatType.(string)
		if number, ok := d.ThreatType.(float64); ok {
			name = threatTypes[number]
		}
		if reasons[name] != "" && len(d.Attributes) == 0 {
			return reasons[name]
		}
	}
	return ""
}

func readSearchReply(body []byte, contentType string) (searchReply, error) {
	var reply searchReply
	var ok bool
	if strings.Contains(contentType, "protobuf") || strings.Contains(contentType, "octet-stream") {
		ok = reply.readProtobuf(body)
	} else {
		ok = reply.readJSON(body)
	}
	for _, listed := range reply.FullHashes {
		ok = ok && len(listed.FullHash) == sha256.Size
	}
	if !ok {
		return searchReply{}, errMalformed
	}
	return reply, nil
}

func (r *searchReply) readJSON(body []byte) bool {
	if !readObject(body, r) {
		return false
	}
	if r.CacheDuration == "" {
		return true
	}
	var err error
	r.ttl, err = time.ParseDuration(r.CacheDuration)
	return err == nil
}

// readObject decodes body, and reports false unless it is a JSON object with no "error" key, so that
// an error is not a miss.
func readObject(body []byte, into any) bool {
	var report struct {
		Error any `json:"error"`
	}
	return bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) &&
		json.Unmarshal(body, &report) == nil && report.Error == nil && json.Unmarshal(body, into) == nil
}

func (r *searchReply) readProtobuf(message []byte) bool {
	return eachField(message, func(field protowire.Number, _ uint64, nested []byte) bool {
		switch field {
		case 1:
			r.FullHashes = append(r.FullHashes, listedHash{})
			return r.FullHashes[len(r.FullHashes)-1].readProtobuf(nested)
		case 2:
			return eachField(nested, func(field protowire.Number, seconds uint64, _ []byte) bool {
				if field == 1 {
					r.ttl = time.Duration(seconds) * time.Second
				}
				return true
			})
		}
		return true
	})
}

func (h *listedHash) readProtobuf(message []byte) bool {
	return eachField(message, func(field protowire.Number, _ uint64, nested []byte) bool {
		switch field {
		case 1:
			h.FullHash = nested
		case 2:
			h.Details = append(h.Details, detail{})
			return h.Details[len(h.Details)-1].readProtobuf(nested)
		}
		return true
	})
}

func (d *detail) readProtobuf(message []byte) bool {
	return eachField(message, func(field protowire.Number, number uint64, packed []byte) bool {
		switch {
		case field == 1:
			d.ThreatType = float64(number)
		case field == 2 && (packed == nil || len(packed) > 0):
			// Only the presence of an attribute matters, so packed values are not decoded.
			d.Attributes = append(d.Attributes, number)
		}
		return true
	})
}

// eachField calls visit with each protobuf field's varint or bytes, and reports whether the message was well formed.
func eachField(message []byte, visit func(field protowire.Number, number uint64, nested []byte) bool) bool {
	for len(message) > 0 {
		field, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return false
		}
		_, _, tagLength := protowire.ConsumeTag(message)
		var number uint64
		var nested []byte
		switch kind {
		case protowire.VarintType:
			number, _ = protowire.ConsumeVarint(message[tagLength:])
		case protowire.BytesType:
			nested, _ = protowire.ConsumeBytes(message[tagLength:])
		}
		if !visit(field, number, nested) {
			return false
		}
		message = message[length:]
	}
	return true
}
