package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
)

const trashPeriod = 30 * 24 * time.Hour

// erasureSite is an installation whose clock can be moved on, and whose stores can be searched.
type erasureSite struct {
	*server
	setup    *installation
	database *mongo.Database
	skip     func(time.Duration)
	// purged has the short URLs that the CDN was told to drop.
	purged sync.Map
}

func newErasureSite(t *testing.T) *erasureSite {
	t.Parallel()
	in := migrated(t)
	in.environ = []string{"HOPLINE_QUOTA_REGISTERED=10000"}
	site := &erasureSite{setup: in, database: in.db(), skip: in.setClock(time.Now())}
	cdn := standIn(t, func(_ http.ResponseWriter, r *http.Request) {
		shortURL, _ := io.ReadAll(r.Body)
		site.purged.Store(string(shortURL), true)
	})
	site.server = in.server(privateEgress, "--cdn-max-age=10m", "--cdn-purge-url", cdn, "--cdn-purge-body={url}")
	return site
}

// holding returns the collections that have one of the texts in any case, and "redis" if that has. It searches the
// bytes of each document, so also packed clicks and the chunks of files.
func (s *erasureSite) holding(texts ...string) (places []string) {
	s.t.Helper()
	has := func(stored []byte) bool {
		stored = bytes.ToLower(stored)
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(stored, []byte(strings.ToLower(text))) })
	}
	for _, name := range s.collections() {
		if slices.ContainsFunc(documentsIn(s.t, s.database, name, bson.M{}), func(d bson.Raw) bool { return has(d) }) {
			places = append(places, name)
		}
	}
	if has(s.redisContents()) {
		places = append(places, "redis")
	}
	return places
}

func (s *erasureSite) collections() []string {
	s.t.Helper()
	names, err := s.database.ListCollectionNames(s.t.Context(), bson.M{})
	require.NoError(s.t, err)
	return slices.Sorted(slices.Values(names))
}

// redisContents returns every key and value. DUMP would compress them.
func (s *erasureSite) redisContents() []byte {
	s.t.Helper()
	const readAll = `
		local all = {}
		for _, key in ipairs(redis.call('KEYS', '*')) do
			local read = ({string = {'MGET', key}, hash = {'HGETALL', key}, set = {'SMEMBERS', key},
				list = {'LRANGE', key, 0, -1}, zset = {'ZRANGE', key, 0, -1}})[redis.call('TYPE', key).ok]
			all[#all + 1] = {key, redis.call(unpack(read))}
		end
		return all`
	client := s.setup.redis.Client()
	all, err := client.Eval(s.t.Context(), readAll, nil).Result()
	require.NoError(s.t, err)
	return fmt.Append(nil, all)
}

func (s *erasureSite) count(collection string, filter bson.M) int {
	s.t.Helper()
	return len(documentsIn(s.t, s.database, collection, filter))
}

// hurry runs jobs that would otherwise sleep, since they cannot tell that the clock was moved.
func (s *erasureSite) hurry(jobs ...string) {
	for _, job := range jobs {
		s.attempt(fmt.Sprintf(`runJob(queue: %q)`, job))
	}
}

// awaitErased waits until a workspace or a user is no longer in its collection, which is the last step.
func (s *erasureSite) awaitErased(collection, id string) {
	s.t.Helper()
	// The wait is in stages, each of which waits for other jobs.
	for _, stage := range []struct {
		collection string
		left       bson.M
	}{
		{"links", bson.M{"workspace": id, "url": bson.M{"$exists": true}}}, {"links", bson.M{"workspace": id}}, {collection, bson.M{"_id": id}},
	} {
		testenv.EventuallyWithin(s.t, 2*time.Minute, id+" is erased from "+stage.collection, func() bool {
			s.hurry("erasure", "click-erasure")
			return s.count(stage.collection, stage.left) == 0
		})
	}
}

// awaitSweeps lets the time pass in which a finished erasure is repeated.
func (s *erasureSite) awaitSweeps() {
	s.t.Helper()
	testenv.Eventually(s.t, "the erasure is over", func() bool {
		s.skip(time.Hour)
		s.hurry("erasure")
		return s.count("erasures", bson.M{}) == 0
	})
}

// assertNowhere asserts that no collection has one of the texts now, and that Redis drops them as it does any changed link.
func (s *erasureSite) assertNowhere(texts ...string) {
	s.t.Helper()
	require.Subset(s.t, []string{"redis"}, s.holding(texts...))
	testenv.Eventually(s.t, "Redis has nothing either", func() bool { return len(s.holding(texts...)) == 0 })
}

// again signs a member in anew, as they must once the clock has been moved on.
func (s *erasureSite) again(m member) member {
	s.t.Helper()
	m.client = s.signedIn(s.signIn(m.Email, goodPassword)).in(m.Workspace)
	return m
}

func (c *client) uploadFile(text string) string {
	c.t.Helper()
	got := c.request(http.MethodPost, "/api/v1/imports", []byte(text), "Authorization", "Bearer "+c.key, "Content-Type", "text/csv")
	require.Equal(c.t, http.StatusCreated, got.status, got.body)
	var made struct{ ID string }
	require.NoError(c.t, json.Unmarshal([]byte(got.body), &made))
	return made.ID
}

func (c *client) runImport(id string, dryRun bool) {
	c.t.Helper()
	c.must(fmt.Sprintf(`startImport(id: %q, input: {dryRun: %t})`, id, dryRun))
	testenv.Eventually(c.t, "the import is done", func() bool {
		return slices.ContainsFunc(c.imports(), func(i importJob) bool { return i.ID == id && i.Status == "DONE" })
	})
}

// filled is a workspace in which every feature has been used.
type filled struct {
	member
	// mark is in every destination and in every other text that is to be erased. No code or host has it.
	mark, host              string
	plain, branded, blocked shortLink
	bundle                  linkBundle
	report                  sharedReport
	partner                 *partner
	// codes are all that were issued on the default domain, but for those of the bulk create.
	codes []string
}

// fill has a member use every feature. Their codes begin with name.
func (s *erasureSite) fill(m member, name string) *filled {
	s.t.Helper()
	f := &filled{member: m, mark: "private" + name, host: name + ".brand.example"}
	to := func(page string) string { return "https://" + f.mark + ".example.com/" + page }
	create := func(alias string, more vars) shortLink {
		input := vars{"url": to(alias), "alias": name + alias, "title": f.mark, "tags": []string{f.mark}}
		maps.Copy(input, more)
		f.codes = append(f.codes, name+alias)
		return m.mustCreate(input)
	}

	f.partner = m.partner("LINK_CREATED", "LINK_UPDATED", "CLICKS_RECORDED", "CONVERSION_RECORDED")
	m.partner("LINK_CREATED")
	deletedHook := m.newestHook().ID
	m.newKeyFrom(vars{"name": f.mark, "scopes": []string{"READ_LINKS"}})
	m.invite("EDITOR")
	m.must(fmt.Sprintf(`saveUtmTemplate(name: %q, utm: {source: %q})`, f.mark, f.mark))

	f.plain = create("-plain", vars{"url": to("former")})
	require.Empty(s.t, m.update(f.plain.ID, vars{"url": to("plain"), "alias": name + "-second"}).UserErrors)
	f.plain.URL, f.codes = to("plain"), append(f.codes, name+"-second")
	f.partner.await("link.updated")
	m.must(fmt.Sprintf(`deleteWebhook(id: %q)`, deletedHook))
	create("/prefixed", vars{
		"password": goodPassword, "maxClicks": 5, "fallbackUrl": to("fallback"), "metadata": vars{"note": f.mark}, "externalId": f.mark,
		"rules": []vars{{"url": to("rule"), "countries": []string{"DE"}}}, "card": vars{"title": f.mark},
	})
	tracked := create("-tracked", vars{"trackConversions": true, "utmTemplate": f.mark})
	ask[payload](m.client, `mutation($input: CreateLinkInput!) { it: createLink(input: $input, idempotencyKey: "`+f.mark+`") { `+payloadFields+` } }`,
		vars{"input": vars{"url": to("once")}})
	// Links that are made together share a set of words.
	m.createAll(slices.Repeat([]string{to("many/at/once")}, 100))

	domain := m.addDomain(f.host).ID
	s.must(fmt.Sprintf(`markDomainVerified(id: %q)`, domain))
	m.must(fmt.Sprintf(`updateDomain(id: %q, input: {rootUrl: %q, notFoundUrl: %q, assetLinks: "[]"})`, domain, to("root"), to("missing")))
	m.addDomain(f.mark + ".pending.example")
	f.branded = m.mustCreate(vars{"url": to("branded"), "alias": "sale", "domain": f.host})

	// This is more than a stream gathers before it has chunks and summaries.
	const visits = 2100
	for range visits {
		s.location(f.plain.Code, "Referer", "https://"+f.mark+".example.org/")
	}
	require.True(s.t, m.convert(s.clickID(tracked.Code), f.mark, f.mark, dollars(100)).Created)
	m.awaitVisits(f.plain.Code, visits)
	m.awaitVisits(tracked.Code, 1)
	f.partner.await("clicks.recorded")
	f.partner.await("conversion.recorded")

	f.bundle = m.createBundle(vars{"name": f.mark, "linkIds": []string{f.plain.ID}, "public": true})
	f.report = m.share(vars{"tag": f.mark}, vars{"name": f.mark})
	m.runImport(m.uploadFile("url,code\n"+to("imported")+","+name+"-imported\n"+f.mark+" is no URL,\n"), false)
	m.runImport(m.uploadFile("url\n"+to("rehearsed")+"\n"), true)
	m.runImport(m.uploadFile(fmt.Sprintf("date,referer,userAgent,shortCode\n%s,%s,,%s-imported\n", time.Now().Add(-48*time.Hour).Format(time.RFC3339), to("old"), name)), false)
	require.Equal(s.t, 1, m.stats(name+"-imported", "UTC").Clicks)
	f.codes = append(f.codes, name+"-imported")

	trashed, erased := create("-trashed", nil), create("-erased", nil)
	f.blocked = create("-blocked", nil)
	for _, l := range []shortLink{f.blocked, tracked, erased} {
		s.as("").must(fmt.Sprintf(`reportLink(input: {link: %q, contact: %q})`, l.ShortURL, m.Email))
	}
	s.must(fmt.Sprintf(`takeDown(subject: {linkId: %q}, reason: "Phishing")`, f.blocked.ID))
	s.must(fmt.Sprintf(`dismissReviewGroup(workspaceId: %q, host: %q)`, m.Workspace, f.mark+".example.com"))
	m.mustEach("deleteLinks", trashed.ID, erased.ID)
	m.mustEach("eraseLinks", erased.ID)
	return f
}

// answers returns the status of everything that the public can ask of a filled workspace.
func (s *erasureSite) answers(f *filled) map[string]int {
	s.t.Helper()
	all := map[string]int{}
	for name, path := range map[string]string{
		"link": "/" + f.plain.Code, "preview": "/" + f.plain.Code + "+", "QR code": "/qr/" + f.plain.Code, "blocked link": "/" + f.blocked.Code,
		"branded QR code": "/qr/sale?domain=" + f.host, "bundle": f.bundle.path(s.server),
	} {
		all[name] = s.request(http.MethodHead, path, nil).status
	}
	for name, path := range map[string]string{"branded link": "/sale", "root": "/", "unknown code": "/none", "app file": "/.well-known/assetlinks.json"} {
		all[name] = s.at(f.host).request(http.MethodHead, path, nil).status
	}
	all["report"] = map[string]int{"": http.StatusOK, "gone": http.StatusNotFound}[s.opening(f.report, nil)]
	return all
}

func (s *erasureSite) assertServed(f *filled) {
	s.t.Helper()
	assert.Equal(s.t, map[string]int{
		"link": 302, "preview": 200, "QR code": 200, "blocked link": 403, "branded QR code": 200, "bundle": 200,
		"branded link": 302, "root": 302, "unknown code": 302, "app file": 200, "report": 200,
	}, s.answers(f))
}

func (s *erasureSite) assertGone(f *filled) {
	s.t.Helper()
	assert.Equal(s.t, map[string]int{
		"link": 410, "preview": 410, "QR code": 410, "blocked link": 410, "branded QR code": 410, "bundle": 404,
		"branded link": 410, "root": 410, "unknown code": 410, "app file": 410, "report": 404,
	}, s.answers(f))
}

// inventory returns what a filled workspace's owner sees of it.
func (f *filled) inventory() string {
	f.t.Helper()
	return string(ask[json.RawMessage](f.client, `{ it: links(first: 100) { totalCount nodes { id url title tags codes status } } }`, nil)) +
		fmt.Sprint(f.deeds(f.plain.ID), f.stats(f.plain.Code, "UTC").Referrers, f.bundled(f.bundle), f.newestHook())
}
