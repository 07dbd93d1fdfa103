package visitor

import (
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Site is who is behind a referrer.
type Site struct {
	Name    string
	Channel Channel
}

// sites lists each site's hosts and Android apps. A leading dot takes in the subdomains too, and a
// closing star stands for any country's ending, such as "com" or "co.kr". The most specific entry wins.
var sites = func() map[string]Site {
	byHost := map[string]Site{}
	for channel, named := range map[Channel]map[string]string{
		Search: {
			"Google":     "google.* news.google.* lens.google.* com.google.android.googlequicksearchbox",
			"Bing":       ".bing.com",
			"DuckDuckGo": ".duckduckgo.com",
			"Yahoo":      ".search.yahoo.* yahoo.*",
			"Yandex":     "yandex.* ya.ru",
			"Baidu":      "baidu.com m.baidu.com",
			"Naver":      "naver.com m.naver.com .search.naver.com com.nhn.android.search",
			"Daum":       "daum.net m.daum.net .search.daum.net",
			"Ecosia":     "ecosia.org",
			"Brave":      "search.brave.com",
			"Startpage":  "startpage.com",
			"Qwant":      "qwant.com",
			"Kagi":       "kagi.com",
			"Seznam":     "search.seznam.cz",
			"Sogou":      ".sogou.com",
		},
		Email: {
			"Gmail":       "mail.google.com com.google.android.gm",
			"Outlook":     "outlook.live.com outlook.office.com outlook.office365.com outlook.cloud.microsoft com.microsoft.office.outlook",
			"Yahoo Mail":  ".mail.yahoo.* com.yahoo.mobile.client.android.mail",
			"Proton Mail": "mail.proton.me",
			"Fastmail":    "app.fastmail.com",
			"Zoho Mail":   "mail.zoho.*",
			"AOL Mail":    "mail.aol.com",
			"Naver Mail":  ".mail.naver.com",
			"Daum Mail":   ".mail.daum.net",
			"Yandex Mail": "mail.yandex.*",
			"Mail.ru":     "e.mail.ru",
			"QQ Mail":     ".mail.qq.com",
		},
		Social: {
			"Facebook":    ".facebook.com fb.me com.facebook.katana com.facebook.lite",
			"Messenger":   ".messenger.com com.facebook.orca",
			"Instagram":   ".instagram.com com.instagram.android",
			"Threads":     ".threads.net .threads.com",
			"X":           "t.co .x.com .twitter.com com.twitter.android",
			"LinkedIn":    ".linkedin.com lnkd.in com.linkedin.android",
			"YouTube":     ".youtube.com youtu.be com.google.android.youtube",
			"TikTok":      ".tiktok.com com.zhiliaoapp.musically",
			"Reddit":      ".reddit.com com.reddit.frontpage",
			"Pinterest":   ".pinterest.* pin.it com.pinterest",
			"Snapchat":    ".snapchat.com com.snapchat.android",
			"Bluesky":     ".bsky.app",
			"Mastodon":    "mastodon.social",
			"Hacker News": "news.ycombinator.com",
			"WhatsApp":    ".whatsapp.com l.wl.co com.whatsapp",
			"Telegram":    "t.me .telegram.org org.telegram.messenger",
			"Discord":     ".discord.com com.discord",
			"Slack":       ".slack.com com.slack",
			"LINE":        ".line.me jp.naver.line.android",
			"KakaoTalk":   "pf.kakao.com open.kakao.com com.kakao.talk",
			"Naver Blog":  ".blog.naver.com",
			"Naver Cafe":  ".cafe.naver.com",
			"WeChat":      ".weixin.qq.com com.tencent.mm",
			"Weibo":       ".weibo.com .weibo.cn",
			"VK":          ".vk.com",
			"Quora":       ".quora.com",
			"Twitch":      ".twitch.tv",
		},
		SMS: {"Google Messages": "messages.google.com com.google.android.apps.messaging"},
		Referral: {
			"ChatGPT":    "chatgpt.com chat.openai.com",
			"Claude":     "claude.ai",
			"Gemini":     "gemini.google.com",
			"Perplexity": ".perplexity.ai",
			"GitHub":     ".github.com",
			"Wikipedia":  ".wikipedia.org",
		},
	} {
		for name, hosts := range named {
			for host := range strings.FieldsSeq(hosts) {
				byHost[host] = Site{name, channel}
			}
		}
	}
	return byHost
}()

// SiteOf names the site of a [Referrer] other than [Direct]. One that is not listed is a referral under its own host.
func SiteOf(referrer string) Site {
	forms := []string{referrer}
	// Anyone can take a name under a private suffix, such as google.github.io.
	if suffix, icann := publicsuffix.PublicSuffix(referrer); icann {
		forms = append(forms, strings.TrimSuffix(referrer, suffix)+"*")
	}
	for _, host := range forms {
		if site, listed := sites[host]; listed {
			return site
		}
		for more := true; more; _, host, more = strings.Cut(host, ".") {
			if site, listed := sites["."+host]; listed {
				return site
			}
		}
	}
	return Site{referrer, Referral}
}
