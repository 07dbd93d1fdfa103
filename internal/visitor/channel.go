package visitor

import (
	"slices"
	"strings"
	"unicode"
)

// Channel is the kind of way by which a visit came. The values are part of the public API.
type Channel string

// The channels.
const (
	Paid     Channel = "paid"
	Email    Channel = "email"
	SMS      Channel = "sms"
	Social   Channel = "social"
	Search   Channel = "search"
	QR       Channel = "qr"
	Referral Channel = "referral"
	// NoChannel is that of a direct visit, about which nothing tells.
	NoChannel Channel = ""
)

// IsChannel reports whether a text names a channel, in any case.
func IsChannel(text string) bool {
	return slices.Contains([]Channel{Paid, Email, SMS, Social, Search, QR, Referral, NoChannel}, Channel(strings.ToLower(text)))
}

// mediums has the usual values of utm_medium, in lower case and with only their letters.
var mediums = func() map[string]Channel {
	byMedium := map[string]Channel{}
	for channel, names := range map[Channel]string{
		Paid:     "cpc ppc cpm cpv cpa sem ad ads banner display retargeting remarketing sponsored",
		Email:    "email mail newsletter edm",
		SMS:      "sms mms lms rcs text",
		Social:   "social socialmedia socialnetwork organicsocial socialorganic sns",
		Search:   "search organic organicsearch seo",
		QR:       "qr qrcode",
		Referral: "referral affiliate partner",
	} {
		for name := range strings.FieldsSeq(names) {
			byMedium[name] = channel
		}
	}
	return byMedium
}()

// ChannelOfMedium returns the channel that a UTM medium names, such as "E-mail" or "paid_social", or [NoChannel].
func ChannelOfMedium(medium string) Channel {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, medium)
	if strings.HasPrefix(letters, "paid") || letters == "socialpaid" {
		return Paid
	}
	return mediums[letters]
}
