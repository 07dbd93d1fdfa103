package visitor

import "strings"

// browsers lists apps before the browsers that they embed, and those before their engines.
var browsers = []rule{
	named("Instagram", "instagram "),
	named("Threads", " barcelona "),
	named("Messenger", "fban/messenger", "fb_iab/messenger", "/orca-android"),
	named("Facebook", "fban/", "fbav/", "fb_iab/"),
	named("KakaoTalk", "kakaotalk"),
	named("WeChat", "micromessenger/"),
	named("LINE", " line/"),
	named("TikTok", "musical_ly", " trill_", "tiktok"),
	named("Snapchat", "snapchat/"),
	named("Pinterest", "[pinterest/"),
	named("LinkedIn", "linkedinapp"),
	named("X", "twitter for ", "twitterandroid"),
	named("Telegram", "telegram-android/"),
	named("WhatsApp", " wa4a/", " waios/"),
	named("Weibo", "__weibo__"),
	named("Naver", "naver(inapp"),
	named("Google App", " gsa/"),

	named("Edge", " edg/", " edge/", " edga/", " edgios/"),
	named("Opera Mini", "opera mini", " opios/"),
	named("Opera", " opr/", " opt/", " opx/", "opera/", "opera "),
	named("Samsung Internet", "samsungbrowser/"),
	named("Yandex Browser", "yabrowser/"),
	named("UC Browser", "ucbrowser", "uc browser", "ucweb"),
	named("QQ Browser", "qqbrowser/"),
	named("Huawei Browser", "huaweibrowser/"),
	named("Mi Browser", "miuibrowser/"),
	named("Vivo Browser", "vivobrowser/"),
	named("HeyTap Browser", "heytapbrowser/"),
	named("Whale", " whale/"),
	named("Coc Coc", "coc_coc_browser/"),
	named("Vivaldi", "vivaldi/"),
	named("Brave", " brave"),
	named("DuckDuckGo", "duckduckgo/", " ddg/"),
	named("Silk", " silk/"),

	named("Internet Explorer", "msie ", "trident/"),
	named("Firefox", "firefox/", "fxios/"),
	named("Android WebView", "; wv)"),
	named("Chrome", "chrome/", "crios/", "chromium/"),
}

// Brand returns the browser that a Sec-CH-UA header names, if its User-Agent would pass it off as
// Chrome. For any other it returns "".
func Brand(brands string) string {
	if strings.Contains(brands, `"Brave"`) {
		return "Brave"
	}
	return ""
}

func browserOf(text, system string) string {
	if name := firstMatch(browsers, text); name != "" {
		return name
	}
	// Nearly every browser says Safari, so the word counts only when nothing else has.
	saysSafari := strings.Contains(text, "safari/")
	switch {
	case saysSafari && (system == IOS || system == macOS):
		return "Safari"
	case saysSafari && system == Android:
		return "Android Browser"
	case system == IOS && strings.Contains(text, "applewebkit/"):
		return "iOS WebView"
	default:
		return ""
	}
}
