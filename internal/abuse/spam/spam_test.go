package spam

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/idna"
)

func TestHostSignals(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]Signal{
		"example.com": nil, "203.0.113.9": {AddressHost}, "2001:db8::1": {AddressHost}, "192.168.1.4": nil, "::1": nil,
		"bit.ly": {Shortener}, "www.tinyurl.com": {Shortener}, "rabbit.ly": nil,
		"exаmple.com": {LookAlike}, "login.exαmple.com": {LookAlike}, "аррӏе.example": {LookAlike}, "loɡin.example": {LookAlike},
		"пример.com": nil, "оса.рф": nil, "оса.ru": nil, "bücher.example": nil, "日本語abc.jp": nil, "ελλάδα.gr": nil,
	} {
		host, err := idna.Punycode.ToASCII(name)
		require.NoError(t, err)
		assert.Equal(t, want, HostSignals(host), name)
	}
}

func TestEachSignalRaisesTheScore(t *testing.T) {
	t.Parallel()
	assert.Zero(t, Score(nil))
	all := []Signal{AddressHost, LookAlike, Shortener, Burst, Classifier}
	for i := range all {
		assert.Greater(t, Score(all[:i+1]), Score(all[:i]))
	}
	assert.Less(t, Score(all), 1.0)
}

// examples returns n made-up sites with random names, and a page on each for every path.
func examples(seed uint64, n int, bad bool, paths ...string) []Example {
	random := rand.New(rand.NewPCG(seed, 0))
	var made []Example
	for range n {
		host := fmt.Sprintf("%x.example", random.Uint64())
		for _, path := range paths {
			made = append(made, Example{URL: "https://" + host + path, Host: host, Bad: bad})
		}
	}
	return made
}

func TestAModelLearnsAPatternAndSurvivesStorage(t *testing.T) {
	t.Parallel()
	model, result := Train(append(examples(1, 300, true, "/verify-account.php"), examples(2, 300, false, "/blog/recipes")...))
	require.Empty(t, result.Shortfall)
	assert.Greater(t, result.Recall, 0.9)
	assert.InDelta(t, 120, result.HeldOut, 40)

	stored, err := Decode(model.Encode())
	require.NoError(t, err)
	assert.True(t, stored.Suspects("http://unseen.example/VERIFY-ACCOUNT.php"))
	assert.False(t, stored.Suspects("https://unseen.example/blog/recipes"))
	_, err = Decode([]byte("short"))
	assert.Error(t, err)
}

func TestAModelStaysOff(t *testing.T) {
	t.Parallel()
	var campaign []Example
	for i := range 1000 {
		host := fmt.Sprintf("s%d.campaign.example", i)
		campaign = append(campaign, Example{URL: host + "/verify", Host: host, Bad: true})
	}
	good := func() []Example { return examples(2, 400, false, "/blog") }
	for name, c := range map[string]struct {
		examples []Example
		why      string
	}{
		"with nothing":                      {nil, "has 0 and 0"},
		"with too few examples":             {append(good(), examples(1, 199, true, "/verify")...), "has 199 and 400"},
		"when one site is all that is bad":  {append(good(), campaign...), "has 5 and 400"},
		"when it can only memorise sites":   {append(examples(1, 400, true, "/a", "/b", "/c"), examples(2, 400, false, "/a", "/b", "/c")...), ""},
		"when bad ones merely lack a path":  {append(good(), examples(1, 400, true, "")...), ""},
		"when bad ones are merely numerous": {append(good(), examples(1, 8000, true, "/blog")...), ""},
		"when its alarms are often wrong": {append(append(good(), examples(3, 100, false, "/verify")...),
			examples(1, 500, true, "/verify")...), "precision"},
	} {
		model, result := Train(c.examples)
		assert.Nil(t, model, name)
		assert.NotEmpty(t, result.Shortfall, name)
		assert.Contains(t, result.Shortfall, c.why, name)
	}
}
