package main

import (
	"encoding/json"
	"net/http"

	"github.com/stretchr/testify/require"
)

// accessFlags turn on every feature, and turn off the limits that so many calls would meet.
var accessFlags = []string{behindProxy, "--open-signup=true", "--anonymous-links=true", "--request-rate=0", "--quota-registered=0"}

// things make what the placeholders of a rule stand for.
var things = map[string]func(*guarded) string{
	"link":        func(g *guarded) string { return g.newLink().ID },
	"code":        func(g *guarded) string { return g.newLink().Code },
	"trashed":     func(g *guarded) string { return g.deletedLink().ID },
	"trashedCode": func(g *guarded) string { return g.deletedLink().Code },
	"bundled": func(g *guarded) string {
		l := g.newLink()
		id := ask[struct{ Bundle struct{ ID string } }](g.owner.client, `mutation { it: createBundle(input: {name: "`+g.unique()+`", linkIds: ["`+l.ID+`"]}) { bundle { id } } }`, nil).Bundle.ID
		return `id: "` + id + `", linkId: "` + l.ID + `"`
	},
	"key":       func(g *guarded) string { return g.owner.newKeyFrom(vars{"name": g.unique(), "scopes": manage}).ID },
	"member":    func(g *guarded) string { return g.join(g.owner.client, g.unique()+"@example.com", "VIEWER").ID },
	"token":     func(g *guarded) string { return g.owner.invite("VIEWER") },
	"workspace": func(g *guarded) string { return g.owner.Workspace },
	"ownerId":   func(g *guarded) string { return g.owner.ID },
	"deletedUser": func(g *guarded) string {
		m := g.join(g.owner.client, g.unique()+"@example.com", "VIEWER")
		m.must(`deleteUser(id: "` + m.ID + `")`)
		return m.ID
	},
	"secondWorkspace": (*guarded).newWorkspace,
	"deletedWorkspace": func(g *guarded) string {
		id := g.newWorkspace()
		g.owner.must(`deleteWorkspace(id: "` + id + `")`)
		return id
	},
	"session": func(g *guarded) string {
		again := g.signedIn(g.signIn(g.owner.Email, goodPassword))
		return ask[struct{ Nodes []struct{ ID string } }](again.client, `{ it: sessions(first: 1) { nodes { id } } }`, nil).Nodes[0].ID
	},
	"invitation": func(g *guarded) string {
		return ask[struct{ Invitation struct{ ID string } }](g.owner.client, `mutation { it: createInvitation(role: VIEWER) { invitation { id } } }`, nil).Invitation.ID
	},
	"bundle": func(g *guarded) string {
		return ask[struct{ Bundle struct{ ID string } }](g.owner.client, `mutation { it: createBundle(input: {name: "`+g.unique()+`"}) { bundle { id } } }`, nil).Bundle.ID
	},
	"domain": func(g *guarded) string {
		return ask[struct{ Domain struct{ ID string } }](g.owner.client, `mutation { it: addDomain(host: "`+g.unique()+`.example.com") { domain { id } } }`, nil).Domain.ID
	},
	"split": func(g *guarded) string {
		variants := []vars{{"id": "a", "url": "https://example.com/a"}, {"id": "b", "url": "https://example.com/b"}}
		return g.owner.mustCreate(vars{"url": "https://example.com/" + g.unique(), "variants": variants}).ID
	},
	"template": func(g *guarded) string {
		name := g.unique()
		g.owner.must(`saveUtmTemplate(name: "` + name + `", utm: {source: "mail"})`)
		return name
	},
	"click": func(g *guarded) string {
		return g.owner.clickID(g.owner.mustCreate(vars{"url": "https://example.com/" + g.unique(), "trackConversions": true}).Code)
	},
	"report": func(g *guarded) string {
		return g.owner.share(vars{"linkId": g.newLink().ID}, vars{"name": g.unique()}).ID
	},
	"reportToken": func(g *guarded) string { return g.owner.share(vars{"linkId": g.newLink().ID}, nil).token() },
	"import":      (*guarded).newImport,
	"webhook":     (*guarded).newWebhook,
	"delivery": func(g *guarded) string {
		return ask[struct{ Delivery struct{ ID string } }](g.owner.client, `mutation { it: testWebhook(id: "`+g.newWebhook()+`") { delivery { id } } }`, nil).Delivery.ID
	},
	"tag": func(g *guarded) string {
		tag := g.unique()
		g.owner.mustCreate(vars{"url": "https://example.com/", "tags": []string{tag}})
		return tag
	},
	"host": func(g *guarded) string {
		host := g.unique() + ".example.com"
		id := ask[struct{ Domain struct{ ID string } }](g.owner.client, `mutation { it: addDomain(host: "`+host+`") { domain { id } } }`, nil).Domain.ID
		g.must(withID("markDomainVerified", id))
		return host
	},
	"name": func(g *guarded) string { return "new" + g.unique()[len(confidential):] },
}

// ownerless lists the things that belong to no workspace.
var ownerless = []string{"name"}

func (g *guarded) newLink() shortLink {
	return g.owner.mustCreate(vars{"url": "https://example.com/" + g.unique(), "tags": []string{confidential}})
}

func (g *guarded) deletedLink() shortLink {
	l := g.newLink()
	g.owner.must(`deleteLink(id: "` + l.ID + `")`)
	return l
}

// newWorkspace makes another workspace with the same people.
func (g *guarded) newWorkspace() string {
	id := ask[struct{ Workspace struct{ ID string } }](g.owner.client, `mutation { it: createWorkspace(name: "`+g.unique()+`") { workspace { id } } }`, nil).Workspace.ID
	for role, colleague := range g.colleagues {
		colleague.must(`acceptInvitation(token: "` + g.owner.in(id).invite(role) + `")`)
	}
	return id
}

// newImport deletes the one before, since a workspace may keep few.
func (g *guarded) newImport() string {
	for _, old := range ask[struct{ Nodes []struct{ ID string } }](g.owner.client, `{ it: imports { nodes { id } } }`, nil).Nodes {
		g.owner.must(`deleteImport(id: "` + old.ID + `")`)
	}
	got := g.owner.rest(http.MethodPost, "/api/v1/imports", []byte("url\nhttps://example.com/"+g.unique()), "Content-Type", "text/csv")
	var uploaded struct{ ID string }
	require.NoError(g.t, json.Unmarshal([]byte(got.body), &uploaded), got.body)
	require.NotEmpty(g.t, uploaded.ID, got.body)
	return uploaded.ID
}

// newWebhook deletes the one before, since a workspace may have few. It points at the server itself.
func (g *guarded) newWebhook() string {
	for _, old := range ask[struct{ Nodes []struct{ ID string } }](g.owner.client, `{ it: webhooks { nodes { id } } }`, nil).Nodes {
		g.owner.must(`deleteWebhook(id: "` + old.ID + `")`)
	}
	return ask[struct{ Webhook struct{ ID string } }](g.owner.client,
		`mutation { it: createWebhook(input: {url: "`+g.base+`/healthz?`+g.unique()+`", events: [LINK_BROKEN]}) { webhook { id } } }`, nil).Webhook.ID
}

var (
	anyone     []string
	anyCaller  = []string{credentials}
	users      = []string{signedIn}
	admins     = []string{admin}
	creators   = []string{"CREATE_LINKS"}
	readers    = []string{"READ_LINKS"}
	changers   = []string{"CHANGE_LINKS"}
	curators   = []string{"READ_LINKS", "CHANGE_LINKS"}
	onlookers  = []string{"READ_LINKS|MANAGE"}
	analysts   = []string{"READ_STATS"}
	reporters  = []string{"READ_LINKS", "READ_STATS"}
	shops      = []string{"RECORD_CONVERSIONS"}
	sharers    = []string{"READ_LINKS", "CHANGE_LINKS", "READ_STATS"}
	manage     = []string{"MANAGE"}
	owners     = []string{signedIn, "MANAGE"}
	members    = []string{"MANAGE|" + signedIn}
	keyMakers  = []string{"MANAGE|" + anEditor}
	importers  = []string{"CREATE_LINKS", "READ_LINKS"}
	upserters  = []string{"CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS"}
	listeners  = []string{"MANAGE", "READ_LINKS"}
	inspectors = []string{"MANAGE", "READ_LINKS", "READ_STATS"}
)

const (
	// problems is all that most rules ask of a payload.
	problems = `{ userErrors { code } }`
	external = `{"long_url": "https://example.com/", "external_id": "<name>"}`
	longURL  = `{"long_url": "https://example.com/"}`
)

// rules has an entry for every root field and route.
var rules = map[string]rule{
	"Query.link":           {needs: readers, call: `(id: "<link>") { url }`},
	"Query.links":          {needs: readers, call: `{ nodes { url } }`},
	"Query.stats":          {needs: analysts, call: `{ clicks }`},
	"Query.topLinks":       {needs: reporters, call: `{ entries { link { url } } }`},
	"Query.clicks":         {needs: analysts, call: `(linkId: "<link>") { nodes { code } }`, missing: "BAD_REQUEST"},
	"Mutation.createLink":  {needs: creators, call: `(input: {url: "https://example.com/"})` + problems},
	"Mutation.createLinks": {needs: creators, call: `(inputs: [{url: "https://example.com/"}])` + problems},
	"Mutation.updateLink":  {needs: changers, call: `(id: "<link>", input: {title: "New"})` + problems},
	"Mutation.deleteLink":  {needs: changers, call: `(id: "<link>")` + problems},

	"Query.trashedLinks":    {needs: readers, call: `{ nodes { url } }`},
	"Mutation.recoverLinks": {needs: changers, call: `(ids: ["<trashed>"]) { results ` + problems + ` }`},
	"Mutation.eraseLinks":   {needs: manage, call: `(ids: ["<trashed>"]) { results ` + problems + ` }`},

	"Query.explainVisit":         {needs: readers, call: `(linkId: "<link>") { url }`},
	"Query.linkHistory":          {needs: readers, call: `(linkId: "<link>") { nodes { link { url } } }`},
	"Query.tags":                 {needs: readers, call: `{ nodes { name } }`},
	"Query.runningTagChange":     {needs: readers, call: `{ tag }`, ends: "NOT_FOUND"},
	"Query.utmTemplates":         {needs: readers, call: `{ name }`},
	"Mutation.updateLinks":       {needs: changers, call: `(ids: ["<link>"], input: {disabled: true}) { results ` + problems + ` }`},
	"Mutation.deleteLinks":       {needs: changers, call: `(ids: ["<link>"]) { results ` + problems + ` }`},
	"Mutation.promoteVariant":    {needs: changers, call: `(id: "<split>", variantId: "b")` + problems},
	"Mutation.restoreLink":       {needs: curators, call: `(id: "<link>", revision: 1)` + problems},
	"Mutation.upsertLink":        {needs: upserters, call: `(input: {url: "https://example.com/", externalId: "<name>"})` + problems},
	"Mutation.upsertLinks":       {needs: upserters, call: `(inputs: [{url: "https://example.com/", externalId: "<name>"}])` + problems},
	"Mutation.renameTag":         {needs: changers, call: `(tag: "<name>", to: "other")` + problems},
	"Mutation.removeTag":         {needs: changers, call: `(tag: "<name>")` + problems},
	"Mutation.saveUtmTemplate":   {needs: changers, call: `(name: "<name>", utm: {source: "mail"})` + problems},
	"Mutation.deleteUtmTemplate": {needs: changers, call: `(name: "<template>")` + problems},

	"Query.bundle":                {needs: readers, call: `(id: "<bundle>") { name }`},
	"Query.bundles":               {needs: readers, call: `{ nodes { name } }`},
	"Mutation.createBundle":       {needs: curators, call: `(input: {name: "<name>", linkIds: ["<link>"]})` + problems},
	"Mutation.updateBundle":       {needs: curators, call: `(id: "<bundle>", input: {public: true})` + problems},
	"Mutation.addBundleLinks":     {needs: curators, call: `(id: "<bundle>", linkIds: ["<link>"])` + problems},
	"Mutation.removeBundleLinks":  {needs: curators, call: `(id: "<bundle>", linkIds: ["<link>"])` + problems},
	"Mutation.setBundleLinkShown": {needs: curators, call: `(<bundled>, shown: true)` + problems},
	"Mutation.deleteBundle":       {needs: curators, call: `(id: "<bundle>")` + problems},

	"Mutation.recordConversion":   {needs: shops, call: `(input: {clickId: "<click>", name: "sale", externalId: "<name>"})` + problems},
	"Mutation.shareReport":        {needs: sharers, call: `(input: {name: "<name>", subject: {linkId: "<link>"}})` + problems},
	"Mutation.revokeSharedReport": {needs: changers, call: `(id: "<report>")` + problems},
	"Query.sharedReports":         {needs: reporters, call: `{ nodes { name url } }`},
	"Query.openReport":            {needs: anyone, call: `(token: "<reportToken>") { name stats { clicks } links { url } }`, shared: true},

	"Query.domain":                {needs: onlookers, call: `(id: "<domain>") { host }`},
	"Query.unknownCodes":          {needs: reporters, call: `(domainId: "<domain>") { code }`, missing: "BAD_REQUEST"},
	"Query.domains":               {needs: onlookers, call: `{ nodes { host } }`},
	"Query.allDomains":            {needs: admins, call: `{ nodes { host } }`},
	"Mutation.addDomain":          {needs: manage, call: `(host: "<name>.example.com")` + problems},
	"Mutation.updateDomain":       {needs: manage, call: `(id: "<domain>", input: {rootUrl: "https://example.com/"})` + problems},
	"Mutation.checkDomain":        {needs: manage, call: `(id: "<domain>")` + problems},
	"Mutation.removeDomain":       {needs: manage, call: `(id: "<domain>")` + problems},
	"Mutation.markDomainVerified": {needs: admins, call: `(id: "<domain>")` + problems},

	"Subscription.clicks": {needs: analysts, call: `(linkId: "<link>", after: "wrong") { node { code } }`, missing: "BAD_REQUEST"},

	"Query.import":          {needs: importers, call: `(id: "<import>") { preview { rows } }`},
	"Query.imports":         {needs: importers, call: `{ nodes { preview { rows } } }`},
	"Query.importPreview":   {needs: importers, call: `(importId: "<import>", encoding: "utf-8") { columns }`},
	"Query.importProblems":  {needs: importers, call: `(importId: "<import>") { nodes { message } }`},
	"Mutation.startImport":  {needs: importers, call: `(id: "<import>", input: {dryRun: true})` + problems},
	"Mutation.cancelImport": {needs: importers, call: `(id: "<import>")` + problems, ends: "INVALID"},
	"Mutation.deleteImport": {needs: importers, call: `(id: "<import>")` + problems},

	"Query.webhook":                  {needs: manage, call: `(id: "<webhook>") { url }`},
	"Query.webhooks":                 {needs: manage, call: `{ nodes { url } }`},
	"Query.webhookDeliveries":        {needs: inspectors, call: `(webhookId: "<webhook>") { nodes { payload } }`},
	"Mutation.createWebhook":         {needs: listeners, call: `(input: {url: "", events: [LINK_BROKEN]})` + problems, ends: "INVALID_URL"},
	"Mutation.updateWebhook":         {needs: listeners, call: `(id: "<webhook>", input: {enabled: false})` + problems},
	"Mutation.takeOverWebhook":       {needs: listeners, call: `(id: "<webhook>")` + problems},
	"Mutation.deleteWebhook":         {needs: manage, call: `(id: "<webhook>")` + problems},
	"Mutation.rotateWebhookSecret":   {needs: manage, call: `(id: "<webhook>")` + problems},
	"Mutation.testWebhook":           {needs: manage, call: `(id: "<webhook>")` + problems},
	"Mutation.replayWebhookDelivery": {needs: inspectors, call: `(id: "<delivery>")` + problems},

	"Query.installation":           {needs: anyone, call: `{ openSignUp }`},
	"Query.challenge":              {needs: anyone},
	"Query.quota":                  {needs: anyone, call: `{ remaining }`, ends: "FORBIDDEN"},
	"Mutation.createAnonymousLink": {needs: anyone, call: `(url: "https://example.com/", solution: "wrong")` + problems, ends: "INVALID"},

	"Query.viewer":                  {needs: anyCaller, call: `{ user { email } workspace { name } }`},
	"Mutation.signUp":               {needs: anyone, call: `(input: {email: "<name>@example.com", password: "` + goodPassword + `"})` + problems},
	"Mutation.signIn":               {needs: anyone, call: `(input: {email: "other@example.com", password: "` + goodPassword + `"})` + problems},
	"Mutation.refreshSession":       {needs: anyone, call: `(refreshToken: "wrong")` + problems, ends: "UNAUTHENTICATED"},
	"Mutation.signOut":              {needs: anyone, call: `(refreshToken: "wrong")` + problems, last: true},
	"Mutation.changePassword":       {needs: users, call: `(currentPassword: "wrong", newPassword: "` + goodPassword + `")` + problems, ends: "INVALID"},
	"Mutation.requestPasswordReset": {needs: anyone, call: `(email: "<name>@example.com")` + problems, ends: "INVALID"},
	"Mutation.resetPassword":        {needs: anyone, call: `(token: "wrong", newPassword: "` + goodPassword + `")` + problems, ends: "INVALID"},
	"Mutation.renameUser":           {needs: users, call: `(name: "<name>")` + problems},
	"Mutation.changeEmail":          {needs: users, call: `(email: "<name>@example.com", password: "wrong")` + problems, ends: "INVALID"},
	"Mutation.confirmEmail":         {needs: anyone, call: `(token: "wrong")` + problems, ends: "INVALID"},

	"GET /-/sso/start":          {needs: anyone},
	"GET /-/sso/callback":       {needs: anyone, ends: "400"},
	"Mutation.startSignOn":      {needs: anyone, call: problems},
	"Mutation.finishSignIn":     {needs: anyone, call: `(token: "wrong")` + problems, ends: "INVALID"},
	"Mutation.disconnectSignOn": {needs: users, call: problems, ends: "INVALID"},

	"Query.sessions":                   {needs: users, call: `{ nodes { id } }`},
	"Mutation.endSession":              {needs: users, call: `(id: "<session>")` + problems, ends: "NOT_FOUND"},
	"Mutation.endOtherSessions":        {needs: users, call: problems},
	"Mutation.setUpSecondFactor":       {needs: users, call: `(password: "` + goodPassword + `")` + problems},
	"Mutation.confirmSecondFactor":     {needs: users, call: `(code: "wrong")` + problems, ends: "INVALID"},
	"Mutation.replaceRecoveryCodes":    {needs: users, call: `(code: "wrong")` + problems, ends: "INVALID"},
	"Mutation.removeSecondFactor":      {needs: users, call: `(code: "wrong")` + problems, ends: "INVALID"},
	"Mutation.setSecondFactorRequired": {needs: owners, call: `(required: false)` + problems},

	"Mutation.moveLinks":        {needs: owners, call: `(ids: ["<link>"], toWorkspaceId: "<secondWorkspace>") { userErrors { code } results ` + problems + ` }`},
	"Query.deletedWorkspaces":   {needs: users, call: `{ nodes { name } }`},
	"Mutation.deleteWorkspace":  {needs: owners, call: `(id: "<secondWorkspace>")` + problems},
	"Mutation.recoverWorkspace": {needs: owners, call: `(id: "<deletedWorkspace>")` + problems},
	"Mutation.eraseWorkspace":   {needs: owners, call: `(id: "<deletedWorkspace>")` + problems},
	"Mutation.deleteUser":       {needs: admins, call: `(id: "<member>")` + problems}, // A user may also delete themselves.
	"Mutation.recoverUser":      {needs: admins, call: `(id: "<deletedUser>")` + problems},
	"Mutation.eraseUser":        {needs: admins, call: `(id: "<deletedUser>")` + problems},

	"Query.memberships":         {needs: users, call: `{ nodes { workspace { name } } }`},
	"Query.members":             {needs: manage, call: `{ nodes { email } }`},
	"Query.invitations":         {needs: manage, call: `{ nodes { id } }`},
	"Query.invitation":          {needs: anyone, call: `(token: "<token>") { role }`, shared: true},
	"Query.apiKeys":             {needs: members, call: `{ nodes { name } }`},
	"Query.auditLog":            {needs: manage, call: `{ nodes { actorName details } }`},
	"Mutation.createWorkspace":  {needs: users, call: `(name: "<name>")` + problems},
	"Mutation.renameWorkspace":  {needs: manage, call: `(name: "<name>")` + problems},
	"Mutation.leaveWorkspace":   {needs: users, call: problems, ends: "INVALID", last: true},
	"Mutation.setMemberRole":    {needs: manage, call: `(userId: "<member>", role: VIEWER)` + problems, ends: "INVALID"},
	"Mutation.removeMember":     {needs: manage, call: `(userId: "<member>")` + problems},
	"Mutation.createInvitation": {needs: manage, call: `(role: VIEWER)` + problems, ends: "INVALID"},
	"Mutation.revokeInvitation": {needs: manage, call: `(id: "<invitation>")` + problems},
	"Mutation.acceptInvitation": {needs: users, call: `(token: "wrong")` + problems, ends: "INVALID"},
	"Mutation.createApiKey":     {needs: keyMakers, call: `(input: {name: "<name>", scopes: [MANAGE]})` + problems, ends: "INVALID"},
	"Mutation.revokeApiKey":     {needs: members, call: `(id: "<key>")` + problems, ends: "NOT_FOUND"},

	"Query.allUsers":                 {needs: admins, call: `{ nodes { email } }`},
	"Query.allWorkspaces":            {needs: admins, call: `{ nodes { name } }`},
	"Query.installationAuditLog":     {needs: admins, call: `{ nodes { details } }`},
	"Query.anonymousWorkspace":       {needs: admins, call: `{ id }`},
	"Mutation.setUserAdmin":          {needs: admins, call: `(userId: "<member>", admin: true)` + problems},
	"Mutation.takeOverWorkspace":     {needs: admins, call: `(workspaceId: "<workspace>", userId: "<member>")` + problems, ends: "INVALID"},
	"Mutation.setUserSuspended":      {needs: admins, call: `(userId: "<ownerId>", suspended: false)` + problems},
	"Mutation.setUserPlan":           {needs: admins, call: `(userId: "<ownerId>", plan: REGISTERED)` + problems},
	"Mutation.setWorkspaceSuspended": {needs: admins, call: `(workspaceId: "<workspace>", suspended: false)` + problems},
	"Mutation.setWorkspacePlan":      {needs: admins, call: `(workspaceId: "<workspace>", plan: UNLIMITED)` + problems},

	"Mutation.reportLink":          {needs: anyone, call: `(input: {link: "<code>", category: SPAM})` + problems, shared: true},
	"Query.reviewGroups":           {needs: admins, call: `{ nodes { host } }`},
	"Query.reviewQueue":            {needs: admins, call: `{ nodes { url } }`},
	"Query.abuseReports":           {needs: admins, call: `(linkId: "<link>") { nodes { details } }`},
	"Query.inspectLink":            {needs: admins, call: `(shortUrl: "<code>") { destinations }`},
	"Query.takedowns":              {needs: admins, call: `{ nodes { reason } }`},
	"Query.spamClassifier":         {needs: admins, call: `{ active }`},
	"Mutation.dismissReview":       {needs: admins, call: `(linkId: "<link>")` + problems, ends: "NOT_FOUND"},
	"Mutation.dismissReviewGroup":  {needs: admins, call: `(workspaceId: "<workspace>", host: "example.com")` + problems},
	"Mutation.takeDown":            {needs: admins, call: `(subject: {linkId: "<link>"}, reason: "Phishing")` + problems},
	"Mutation.takeDownReviewGroup": {needs: admins, call: `(workspaceId: "<workspace>", host: "example.com", reason: "Phishing")` + problems},
	"Mutation.undoTakedown":        {needs: admins, call: `(subject: {linkId: "<link>"})` + problems, ends: "NOT_FOUND"},

	"Query.listEntries":         {needs: admins, call: `(list: BLOCK) { nodes { value } }`},
	"Query.listSources":         {needs: admins, call: `{ name }`},
	"Query.providerBudgets":     {needs: admins, call: `{ used }`},
	"Mutation.addListEntry":     {needs: admins, call: `(list: BLOCK, entry: "<name>.example")` + problems},
	"Mutation.removeListEntry":  {needs: admins, call: `(list: BLOCK, entry: "<name>.example")` + problems, ends: "NOT_FOUND"},
	"Mutation.removeListSource": {needs: admins, call: `(id: "<name>")` + problems, ends: "NOT_FOUND"},

	"Query.untrustedProxySeenAt": {needs: admins, ends: "NOT_FOUND"},

	"Query.queues":              {needs: admins, call: `{ name }`},
	"Query.queueWorkers":        {needs: admins, call: `{ host }`},
	"Query.failedTasks":         {needs: admins, call: `(queue: "expiry") { error }`},
	"Mutation.pauseQueue":       {needs: admins, call: `(queue: "<name>")` + problems, ends: "NOT_FOUND"},
	"Mutation.resumeQueue":      {needs: admins, call: `(queue: "expiry")` + problems},
	"Mutation.runJob":           {needs: admins, call: `(queue: "expiry")` + problems},
	"Mutation.retryFailedTask":  {needs: admins, call: `(queue: "expiry", id: "<name>")` + problems, ends: "NOT_FOUND"},
	"Mutation.deleteFailedTask": {needs: admins, call: `(queue: "expiry", id: "<name>")` + problems, ends: "NOT_FOUND"},
	"Mutation.clearFailedTasks": {needs: admins, call: `(queue: "expiry")` + problems},

	"GET /app/": {needs: anyone},

	"GET /api/v1/openapi.json":               {needs: anyone},
	"POST /api/v1/links":                     {needs: creators, call: longURL},
	"POST /api/v1/links/{code}/move":         {needs: owners, call: `{"to_workspace_id": "<secondWorkspace>"}`},
	"POST /api/v1/links/bulk":                {needs: creators, call: `{"links": [` + longURL + `]}`},
	"POST /api/v1/shorten":                   {needs: creators, call: longURL},
	"GET /api/v1/links":                      {needs: readers},
	"GET /api/v1/links/{code}":               {needs: readers},
	"GET /api/v1/urls/{code}/info":           {needs: readers},
	"PATCH /api/v1/links/{code}":             {needs: changers, call: `{"title": "New"}`},
	"DELETE /api/v1/links/{code}":            {needs: changers},
	"DELETE /api/v1/urls/{code}":             {needs: changers},
	"GET /api/v1/links/{code}/stats":         {needs: analysts},
	"GET /api/v1/analytics/{code}/summary":   {needs: analysts},
	"GET /api/v1/analytics/{code}/timeline":  {needs: analysts},
	"GET /api/v1/analytics/{code}/referrers": {needs: analysts},
	"GET /api/v1/analytics/{code}/devices":   {needs: analysts},

	"POST /api/v1/links/upsert":      {needs: upserters, call: external},
	"POST /api/v1/links/bulk/upsert": {needs: upserters, call: `{"links": [` + external + `]}`},
	"GET /api/v1/clicks":             {needs: analysts},
	"GET /api/v1/stats":              {needs: analysts},
	"GET /api/v1/stats/top-links":    {needs: reporters},
	"GET /api/v1/tags":               {needs: readers},
	"PATCH /api/v1/tags/{tag}":       {needs: changers, call: `{"name": "other"}`},
	"DELETE /api/v1/tags/{tag}":      {needs: changers},
	"GET /api/v1/tag-change":         {needs: readers},

	"POST /api/v1/webhooks":                    {needs: listeners, call: `{"url": "ftp://", "events": ["link.broken"]}`, ends: "422"},
	"GET /api/v1/webhooks":                     {needs: manage},
	"GET /api/v1/webhooks/{id}":                {needs: manage},
	"PATCH /api/v1/webhooks/{id}":              {needs: listeners, call: `{"enabled": false}`},
	"DELETE /api/v1/webhooks/{id}":             {needs: manage},
	"POST /api/v1/webhooks/{id}/take-over":     {needs: listeners},
	"POST /api/v1/webhooks/{id}/rotate-secret": {needs: manage, call: `{}`},
	"POST /api/v1/webhooks/{id}/test":          {needs: manage},
	"GET /api/v1/webhooks/{id}/deliveries":     {needs: inspectors},
	"POST /api/v1/deliveries/{id}/replay":      {needs: inspectors},

	"GET /api/v1/trash":                 {needs: readers},
	"POST /api/v1/trash/{code}/recover": {needs: changers},
	"DELETE /api/v1/trash/{code}":       {needs: manage},

	"POST /api/v1/imports":              {needs: importers, call: `[{"url": "https://example.com/"}]`},
	"GET /api/v1/imports":               {needs: importers},
	"GET /api/v1/imports/{id}":          {needs: importers},
	"DELETE /api/v1/imports/{id}":       {needs: importers},
	"POST /api/v1/imports/{id}/start":   {needs: importers, call: `{"dry_run": true}`},
	"POST /api/v1/imports/{id}/cancel":  {needs: importers, ends: "422"},
	"GET /api/v1/imports/{id}/problems": {needs: importers},
	"GET /api/v1/imports/{id}/result":   {needs: importers, ends: "422"},
	"GET /api/v1/imports/{id}/errors":   {needs: importers, ends: "422"},
	"GET /api/v1/exports/links":         {needs: readers},
	"GET /api/v1/exports/clicks":        {needs: analysts},
	"GET /api/v1/exports/conversions":   {needs: analysts},
	"POST /api/v1/conversions":          {needs: shops, call: `{"click_id": "<click>", "name": "sale", "external_id": "<name>"}`, missing: "422"},
	"GET /api/v1/exports/stats":         {needs: analysts},
}
