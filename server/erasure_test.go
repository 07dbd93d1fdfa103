package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
)

// Every collection must be in one of these lists. If a new one holds anything of a workspace or a user, give it an
// eraser in internal/app/erasure.go, use its feature in [erasureSite.fill], and put it in the first.
var (
	// erasedCollections get something of a workspace from fill, and have none of it after the erasure.
	erasedCollections = []string{
		"apiKeys", "audit", "bundles", "click_chunks", "click_heads", "click_summaries", "conversions", "domains", "import_pieces",
		"import_reports", "imports", "invitations", "link_history", "link_rehearsals", "link_utm_templates", "link_word_sets", "links",
		"members", "moderation_cases", "moderation_reports", "moderation_takedowns", "shared_reports", "webhook_deliveries", "webhooks", "workspaces",
	}
	// erasedElsewhere are hard to fill through the API, or hold a user's account. Their packages' tests erase them.
	erasedElsewhere = []string{
		"certificates", "link_tag_changes", "moderation_bursts", "patrol_failures", "patrol_hits",
		"sessions", "unknown_codes", "userClaims", "users", "vouchedUsers",
	}
	// passingCollections hold work under way, or codes and hashes, and empty themselves.
	passingCollections = []string{"captcha_solved", "click_backlog", "click_batches", "click_fold", "click_moves", "erasures", "leases", "link_plans", "purges", "signOns"}
	// keptCollections hold only what is the installation's, and the prefixes that stay taken.
	keptCollections = []string{
		"backups", "click_salts", "click_servers", "code_counters", "domainVersions", "installation", "link_prefixes", "link_rechecks",
		"listChanges", "listChunks", "listEntries", "listSources", "moderation_progress", "notices", "patrol_budgets", "patrol_progress", "schemas", "secrets",
	}
)

// keepItsID are the only places that still have the id of an erased workspace.
var keepItsID = []string{"audit", "click_heads", "domains", "link_prefixes", "moderation_takedowns", "redis"}

func TestErasureKnowsEveryCollection(t *testing.T) {
	t.Parallel()
	names, err := migrated(t).db().ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	known := slices.Concat(erasedCollections, erasedElsewhere, passingCollections, keptCollections)
	assert.Empty(t, slices.DeleteFunc(names, func(name string) bool { return slices.Contains(known, name) }))
}

func withID(mutation, id string) string { return fmt.Sprintf(`%s(id: %q)`, mutation, id) }

func TestADeletedWorkspaceStopsAtOnceComesBackWholeAndIsErasedInTheEnd(t *testing.T) {
	s := newErasureSite(t)
	gone, kept := s.fill(s.owner("gone@example.com"), "gone"), s.fill(s.owner("kept@example.com"), "kept")
	before, neighbour := gone.inventory(), kept.inventory()
	require.Subset(t, s.holding(gone.mark, gone.Workspace), append(erasedCollections, "redis"))
	s.assertServed(gone)
	s.must(`takeDown(subject: {host: "harmful.example"}, reason: "Malware")`)

	gone.must(withID("deleteWorkspace", gone.Workspace))
	s.assertGone(gone)
	s.assertServed(kept)
	assert.Equal(t, "NOT_FOUND input.link", s.report(gone.plain.ShortURL))
	testenv.Eventually(t, "the CDN drops its links", func() bool {
		_, purged := s.purged.Load(gone.branded.ShortURL)
		return purged
	})

	gone.in("").must(withID("recoverWorkspace", gone.Workspace))
	s.assertServed(gone)
	assert.Equal(t, before, gone.inventory())

	gone.must(withID("deleteWorkspace", gone.Workspace))
	s.skip(trashPeriod + time.Minute)
	s.awaitErased("workspaces", gone.Workspace)
	s.assertNowhere(gone.mark)
	s.assertGone(gone)
	s.awaitSweeps()
	assert.Subset(t, keepItsID, s.holding(gone.Workspace))

	kept.member = s.again(kept.member)
	s.assertServed(kept)
	assert.Equal(t, neighbour, kept.inventory())
	for _, code := range append(gone.codes, "gone/new") {
		assert.Equal(t, "ALIAS_TAKEN input.alias", kept.create(vars{"url": "https://example.com/", "alias": code}).problems(), code)
	}
	kept.runImport(kept.uploadFile("url,code\nhttps://example.com/,"+gone.plain.Code+"\n"), false)
	assert.Equal(t, importCounts{Skipped: 1}, kept.imports()[0].Counts)

	// Its domain is free for another workspace, but the codes on it are not.
	s.must(withID("markDomainVerified", kept.addDomain(gone.host).ID))
	assert.Equal(t, "ALIAS_TAKEN input.alias", kept.create(vars{"url": "https://example.com/", "alias": "sale", "domain": gone.host}).problems())
	assert.Equal(t, http.StatusGone, s.at(gone.host).get("/sale").status)

	takedowns := ask[struct{ Nodes []struct{ Reason string } }](s.client, `{ it: takedowns { nodes { reason shortUrl workspaceName } } }`, nil)
	assert.Len(t, takedowns.Nodes, 3, "an erasure ends no takedown")
	assert.Empty(t, s.refusal(`{ installationAuditLog(first: 100) { nodes { targetName workspaceName } } allDomains { nodes { workspaceName } } }`, nil))
	require.NoError(t, s.setup.run("rebuild-stats"))
	assert.NotEmpty(t, kept.create(vars{"url": "https://harmful.example/"}).problems())
}

func TestAnOwnerHasAWorkspaceErasedNowAndClicksOnTheirWayBringNothingBack(t *testing.T) {
	s := newErasureSite(t)
	gone := s.fill(s.owner("gone@example.com"), "gone")
	unclicked := gone.mustCreate(vars{"url": "https://example.com/" + gone.mark})
	s.must(`pauseQueue(queue: "clicks")`)
	for _, code := range []string{gone.plain.Code, unclicked.Code} {
		s.location(code, "Referer", "https://"+gone.mark+".example.org/")
	}
	// The deletion also finds a change of a tag under way.
	s.must(`pauseQueue(queue: "tag-changes")`)
	for range 3 {
		inputs := slices.Repeat([]vars{{"url": "https://example.com/", "tags": []string{gone.mark}}}, 200)
		ask[struct{}](gone.client, `mutation($inputs: [CreateLinkInput!]!) { it: createLinks(inputs: $inputs) { `+userErrors+` } }`, vars{"inputs": inputs})
	}
	gone.must(fmt.Sprintf(`removeTag(tag: %q)`, gone.mark))
	require.Contains(t, s.holding(gone.mark), "link_tag_changes")

	gone.must(withID("deleteWorkspace", gone.Workspace))
	gone.in("").must(withID("eraseWorkspace", gone.Workspace))
	s.awaitErased("workspaces", gone.Workspace)
	s.assertGone(gone)

	s.must(`resumeQueue(queue: "clicks")`)
	// Clicks are stored in the order of their batches, so the late ones are before this.
	later := s.mustCreate(vars{"url": "https://example.com/"})
	s.location(later.Code)
	s.awaitVisits(later.Code, 1)
	testenv.Eventually(t, "the inbox is empty", func() bool { return s.count("click_batches", bson.M{"pendingSince": bson.M{"$exists": true}}) == 0 })
	s.assertNowhere(gone.mark)
	for _, collection := range []string{"click_chunks", "click_summaries", "import_pieces", "import_reports", "link_history", "webhook_deliveries"} {
		assert.Zero(t, s.count(collection, bson.M{}), collection)
	}
}

func TestNoWebhookIsSentWhileItsWorkspaceIsDeleted(t *testing.T) {
	s := newErasureSite(t)
	boss := s.owner("boss@example.com")
	own, other := boss.partner("LINK_CREATED"), s.partner("LINK_CREATED")
	testenv.Eventually(t, "the relay can be paused", func() bool { return s.attempt(`pauseQueue(queue: "link-events")`) == "" })
	boss.mustCreate(vars{"url": "https://example.com/"})
	boss.must(withID("deleteWorkspace", boss.Workspace))
	s.must(`resumeQueue(queue: "link-events")`)

	testenv.Eventually(t, "the delivery is recorded", func() bool { return s.count("webhook_deliveries", bson.M{}) == 1 })
	s.mustCreate(vars{"url": "https://example.com/"})
	other.await("link.created")
	assert.Empty(t, own.received())

	boss.in("").must(withID("recoverWorkspace", boss.Workspace))
	own.await("link.created")
}

func TestALinkThatMovedOutOutlivesItsFormerWorkspace(t *testing.T) {
	s := newErasureSite(t)
	boss := s.owner("boss@example.com")
	next := ask[struct{ Workspace struct{ ID string } }](boss.client, `mutation { it: createWorkspace(name: "Next") { workspace { id } } }`, nil).Workspace.ID
	moved := boss.mustCreate(vars{"url": "https://example.com/moved", "trackConversions": true})
	require.True(t, boss.convert(s.clickID(moved.Code), "sale", "1", dollars(100)).Created)
	boss.awaitVisits(moved.Code, 1)
	require.Empty(t, s.report(moved.ShortURL))

	// The erasure begins before the link's clicks have followed it, and ends before the last is even stored.
	s.must(`pauseQueue(queue: "clicks")`)
	s.location(moved.Code)
	s.must(`pauseQueue(queue: "click-moves")`)
	boss.must(fmt.Sprintf(`moveLinks(ids: [%q], toWorkspaceId: %q)`, moved.ID, next))
	boss.must(withID("deleteWorkspace", boss.Workspace))
	boss.in(next).must(withID("eraseWorkspace", boss.Workspace))
	testenv.Eventually(t, "the erasure has had turns", func() bool { return s.count("erasures", bson.M{"turns": bson.M{"$gt": 4}}) == 1 })
	s.must(`resumeQueue(queue: "click-moves")`)
	s.awaitErased("workspaces", boss.Workspace)

	assert.Equal(t, 1, boss.in(next).awaitVisits(moved.Code, 1).Clicks)
	s.must(`resumeQueue(queue: "clicks")`)
	testenv.Eventually(t, "the link counts the late click, and no move is left", func() bool {
		return boss.in(next).stats(moved.Code, "UTC").Clicks == 2 && s.count("click_batches", bson.M{"pendingSince": bson.M{"$exists": true}}) == 0 &&
			s.count("click_moves", bson.M{}) == 0
	})
	assert.Equal(t, 1, s.count("conversions", bson.M{"workspace": next}))
	assert.Equal(t, 1, s.count("moderation_cases", bson.M{"workspace": next, "state": "waiting"}), "the report is not shaken off")
}

func TestAnErasedUserIsNamedNowhereAndTheirLinksStay(t *testing.T) {
	const name = "Ada Quillfeather"
	s := newErasureSite(t)
	boss, former := s.owner("boss@example.com"), s.owner("former@example.com")
	ada := s.join(boss.client, "ada@leaver.example", "OWNER")
	ada.must(fmt.Sprintf(`renameUser(name: %q)`, name))
	work := s.fill(ada, "work")

	// She has also worked in a workspace that she left, on a link of somebody else's.
	ada.must(fmt.Sprintf(`acceptInvitation(token: %q)`, former.invite("OWNER")))
	there, theirs := ada.in(former.Workspace), former.mustCreate(vars{"url": "https://example.com/"})
	require.Empty(t, there.update(theirs.ID, vars{"title": "Edited"}).UserErrors)
	there.mustEach("deleteLinks", former.mustCreate(vars{"url": "https://example.com/"}).ID)
	there.partner("LINK_CREATED")
	there.uploadFile("url,owner\nhttps://example.com/," + name + "\n")
	there.must(`leaveWorkspace`)

	// Her address is in a colleague's file, and in a delivery about a link that no longer has it.
	boss.uploadFile("url,created by\nhttps://example.com/,ADA@leaver.example\n")
	unrelated := boss.uploadFile("url,created by\nhttps://example.com/,boss@example.com\n")
	about := boss.mustCreate(vars{"url": "https://example.com/", "title": "For " + ada.Email})
	boss.mustEach("deleteLinks", about.ID)
	boss.mustEach("eraseLinks", about.ID)
	testenv.Eventually(t, "the events are relayed", func() bool { return s.count("links", bson.M{"outbox": bson.M{"$exists": true}}) == 0 })
	require.Subset(t, s.holding(ada.Email, name), []string{
		"audit", "import_pieces", "imports", "link_history", "link_rehearsals", "links", "moderation_reports", "shared_reports", "users", "webhook_deliveries", "webhooks",
	})

	ada.must(withID("deleteUser", ada.ID))
	assert.NotEmpty(t, ada.refusal(countLinks, nil))
	assert.Equal(t, "gone", s.opening(work.report, nil))
	s.must(withID("recoverUser", ada.ID))
	ada = s.again(ada)
	s.assertServed(work)

	// Her last edit is still waiting in its link when the erasure begins.
	s.must(`pauseQueue(queue: "link-events")`)
	require.Empty(t, ada.update(work.plain.ID, vars{"title": "Last"}).UserErrors)
	ada.must(fmt.Sprintf(`deleteUser(id: %q, eraseNow: true)`, ada.ID))
	testenv.Eventually(t, "the erasure has had turns", func() bool { return s.count("erasures", bson.M{"turns": bson.M{"$gt": 4}}) == 1 })
	s.must(`resumeQueue(queue: "link-events")`)
	s.awaitErased("users", ada.ID)
	s.assertNowhere(ada.Email, name)

	assert.Equal(t, work.plain.URL, s.location(work.plain.Code))
	assert.Equal(t, []string{"[CREATED]Erased user", "[UPDATED]Erased user", "[UPDATED]Erased user"}, boss.deeds(work.plain.ID))
	assert.Equal(t, []string{"[CREATED]former@example.com", "[UPDATED]Erased user"}, former.deeds(theirs.ID))
	assert.Equal(t, "Erased user", former.trash()[0].ActorName)
	require.Len(t, boss.imports(), 1)
	assert.Equal(t, unrelated, boss.imports()[0].ID)

	// Her webhook waits to be taken over, and holds up no events meanwhile. The restart empties the cache of her quota.
	require.NoError(t, s.stop())
	s.server = s.setup.server(privateEgress)
	boss.client = boss.on(s.server)
	hook := boss.newestHook()
	after := boss.mustCreate(vars{"url": "https://example.com/after"})
	testenv.Eventually(t, "the event is relayed", func() bool {
		return s.count("webhook_deliveries", bson.M{"payload": bson.Regex{Pattern: after.URL}}) == 1
	})
	boss.must(withID("takeOverWebhook", hook.ID))
	testenv.Eventually(t, "the event arrives", func() bool {
		return slices.ContainsFunc(work.partner.received(), func(e event) bool { return strings.HasSuffix(e.Data.Link.URL, "/after") })
	})
}

func TestAUserIsErasedWhenThePeriodIsOverAndWhatIsWrittenLateIsSwept(t *testing.T) {
	s := newErasureSite(t)
	ada := s.join(s.client, "ada@leaver.example", "EDITOR")
	made := ada.mustCreate(vars{"url": "https://example.com/"})
	stored := documentsIn(t, s.database, "links", bson.M{})[0]
	s.must(withID("deleteUser", ada.ID))
	s.skip(trashPeriod + time.Minute)
	s.awaitErased("users", ada.ID)
	s.assertNowhere(ada.Email)

	// This is what a server does that was paused in the middle of her request.
	_, err := s.database.Collection("links").ReplaceOne(t.Context(), bson.M{}, stored)
	require.NoError(t, err)
	s.awaitSweeps()
	s.assertNowhere(ada.Email)
	assert.Equal(t, []string{"[CREATED]Erased user"}, s.deeds(made.ID))
}

func TestWhatEveryReleaseStoredCanBeErased(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(in *installation, folder string, _ *release) {
		s := &erasureSite{setup: in, database: in.db()}
		loadDatabase(in.t, s.database, folder)
		s.server = in.server(noWorker)
		idOf := func(collection string, filter bson.M) string {
			return documentsIn(in.t, s.database, collection, filter)[0].Lookup("_id").StringValue()
		}
		shop, owner := idOf("workspaces", bson.M{"name": "Shop"}), idOf("users", bson.M{"email": "owner@example.com"})

		s.must(withID("deleteWorkspace", shop))
		s.must(withID("eraseWorkspace", shop))
		s.must(fmt.Sprintf(`deleteUser(id: %q, eraseNow: true)`, owner))
		in.worker() // It starts only now, so that it sends nothing to the release's webhook.
		s.awaitErased("workspaces", shop)
		s.awaitErased("users", owner)
		s.assertNowhere("owner@example.com")
		assert.Subset(in.t, append([]string{"erasures", "click_batches", "click_fold"}, keepItsID...), s.holding(shop))
	})
}
