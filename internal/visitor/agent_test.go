package visitor

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	onWindows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36"
	onMac     = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	onIPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	onAndroid = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
	inWebView = "Mozilla/5.0 (Linux; Android 14; Pixel 8 Build/AP2A.240605.024; wv) AppleWebKit/537.36 (KHTML, like Gecko) " +
		"Version/4.0 Chrome/126.0.6478.71 Mobile Safari/537.36"
)

func TestBrowsersAreNamed(t *testing.T) {
	t.Parallel()
	agents := NewAgents()
	for _, c := range [][4]string{
		{desktop, "Chrome", "Windows", onWindows},
		{desktop, "Edge", "Windows", onWindows + " Edg/126.0.0.0"},
		{desktop, "Opera", "Windows", onWindows + " OPR/111.0.0.0"},
		{desktop, "Internet Explorer", "Windows", "Mozilla/5.0 (Windows NT 6.1; Trident/7.0; Tablet PC 2.0; rv:11.0) like Gecko"},
		{desktop, "Safari", "macOS", onMac + "Version/17.5 Safari/605.1.15"},
		{desktop, "Firefox", "Linux", "Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:127.0) Gecko/20100101 Firefox/127.0"},
		{desktop, "Chrome", "ChromeOS", strings.Replace(onWindows, "Windows NT 10.0; Win64; x64", "X11; CrOS x86_64 14541.0.0", 1)},
		{mobile, "Safari", "iOS", onIPhone + "Version/17.5 Mobile/15E148 Safari/604.1"},
		{mobile, "Chrome", "iOS", onIPhone + "CriOS/126.0.6478.54 Mobile/15E148 Safari/604.1"},
		{mobile, "iOS WebView", "iOS", onIPhone + "Mobile/15E148"},
		{mobile, "Chrome", "Android", onAndroid + "Chrome/126.0.0.0 Mobile Safari/537.36"},
		{mobile, "Samsung Internet", "Android", onAndroid + "SamsungBrowser/25.0 Chrome/121.0.0.0 Mobile Safari/537.36"},
		{mobile, "Android WebView", "Android", inWebView},
		{tablet, "Chrome", "Android", onAndroid + "Chrome/126.0.0.0 Safari/537.36"},
		{tablet, "Firefox", "Android", "Mozilla/5.0 (Android 14; Tablet; rv:127.0) Gecko/127.0 Firefox/127.0"},
		{tablet, "Safari", "iOS", strings.ReplaceAll(onIPhone, "iPhone", "iPad") + "Version/17.5 Mobile/15E148 Safari/604.1"},
		{tablet, "Chrome", "iOS", onMac + "CriOS/126 Version/11.1.1 Safari/605.1.15"},
		{"", "Samsung Internet", "Tizen", "Mozilla/5.0 (SMART-TV; Linux; Tizen 6.0) AppleWebKit/537.36 SamsungBrowser/4.0 TV Safari/537.36"},
	} {
		want := Agent{Device: c[0], Browser: c[1], OS: c[2]}
		assert.Equal(t, want, agents.Parse(c[3]), c[3])
		assert.Equal(t, want, agents.Parse(c[3]), "from the cache")
	}
}

func TestInAppBrowsersArePeople(t *testing.T) {
	t.Parallel()
	agents := NewAgents()
	for app, suffixes := range map[string][]string{
		"Instagram": {
			" Instagram 337.0.0.35.102 Android (34/14; 420dpi; 1080x2400; Google/google; Pixel 8; shiba; shiba; en_US; 614834011)",
			" Instagram 337.0.0.35.102 Android (33/13; 320dpi; 720x1600; CUBOT/CUBOT; P80; P80; mt8788; de_DE; 614834011)",
		},
		"Facebook":  {" [FB_IAB/FB4A;FBAV/469.0.0.51.80;]", " [FBAN/FB4A;FBAV/469.0;FBCR/Google Fi;FBMF/Google;FBBD/google;FBOP/1]"},
		"KakaoTalk": {" KAKAOTALK/10.8.3 (INAPP)", ";KAKAOTALK 2610830"},
		"WeChat":    {" MMWEBID/1 MicroMessenger/8.0.2.1860(0x2800023B) Process/toolsmp WeChat/arm64 NetType/WIFI Language/zh_CN"},
		"LINE":      {" Line/14.9.1/IAB", " Safari Line/14.9.0"},
		"TikTok":    {" trill_350103 JsSdk/1.0 NetType/WIFI Channel/googleplay AppName/musical_ly app_version/35.1.3"},
		"Snapchat":  {" Snapchat/12.91.0.40 (like Safari/8618.2.12.10.9, panda)"},
	} {
		for _, suffix := range suffixes {
			assert.Equal(t, Agent{Device: mobile, Browser: app, OS: Android}, agents.Parse(inWebView+suffix), suffix)
			assert.False(t, agents.Parse(onIPhone+"Mobile/15E148"+suffix).Bot, suffix)
		}
	}
}

func TestPreviewFetchersAndScriptsAreBots(t *testing.T) {
	t.Parallel()
	agents := NewAgents()
	for _, userAgent := range []string{
		"", "  ", "WhatsApp/2.23.20.0", "curl/8.5.0", "Go-http-client/1.1", "TelegramBot (like TwitterBot)",
		"facebookexternalhit/1.1", "facebookexternalhit/1.1;line-poker/1.0", "kakaotalk-scrap/1.0",
		onWindows + " facebookexternalhit/1.1", inWebView + " kakaotalk-scrap/1.0",
		inWebView + " MicroMessenger/7.0.14 Process/tools wechatdevtools",
		strings.Replace(onWindows, "Chrome", "HeadlessChrome", 1), strings.Repeat("\xff", 5000),
	} {
		assert.Equal(t, Agent{Bot: true}, agents.Parse(userAgent), "%q", userAgent)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	t.Parallel()
	agents := NewAgents()
	for i := range 2 * cachedAgents {
		agents.Parse("facebookexternalhit/" + strconv.Itoa(i))
	}
	assert.LessOrEqual(t, agents.cache.Len(), cachedAgents)
}

func BenchmarkAgent(b *testing.B) {
	agents := NewAgents()
	b.Run("cached", func(b *testing.B) {
		for b.Loop() {
			agents.Parse(inWebView)
		}
	})
	b.Run("uncached", func(b *testing.B) {
		for b.Loop() {
			parseAgent(inWebView)
		}
	})
}
