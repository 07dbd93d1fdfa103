package main

import (
	"crypto/rand"
	"maps"
	"strconv"
)

// customer is an account that has signed up.
type customer struct{ email, password, token string }

// signUp makes an account on a plan, with a workspace of its own.
func (d *drill) signUp(on *process, plan string) *customer {
	c := &customer{email: rand.Text() + "@example.com", password: rand.Text()}
	var out struct {
		SignUp struct {
			Session struct {
				AccessToken string
				User        struct{ ID string }
			}
		}
	}
	d.ask(on, `mutation($in: SignUpInput!) { signUp(input: $in) { session { accessToken user { id } } } }`,
		object{"in": object{"email": c.email, "password": c.password}}, &out)
	c.token = out.SignUp.Session.AccessToken
	d.ask(on, `mutation($id: ID!, $plan: Plan!) { setUserPlan(userId: $id, plan: $plan) { user { id } } }`,
		object{"id": out.SignUp.Session.User.ID, "plan": plan}, nil)
	return c
}

// newKey makes a key in a new workspace of the customer's. With no scopes it has those for links and statistics.
func (d *drill) newKey(on *process, c *customer, scopes ...string) string {
	if len(scopes) == 0 {
		scopes = []string{"CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS"}
	}
	var out struct {
		CreateWorkspace struct{ Workspace struct{ ID string } }
		CreateAPIKey    struct{ Secret string }
	}
	d.must(on, call{key: c.token, query: `mutation { createWorkspace(name: "More") { workspace { id } } }`, out: &out})
	d.must(on, call{key: c.token, workspace: out.CreateWorkspace.Workspace.ID, out: &out, variables: object{"scopes": scopes},
		query: `mutation($scopes: [Scope!]!) { createApiKey(input: {name: "More", scopes: $scopes}) { secret } }`})
	return out.CreateAPIKey.Secret
}

func (d *drill) newKeys(on *process, c *customer, n int) (keys []string) {
	for range n {
		keys = append(keys, d.newKey(on, c))
	}
	return keys
}

// newLinks returns the call that makes so many links. An input with no URL gets one of its own.
func newLinks(as call, n int, input func(i int) object) call {
	inputs := make([]object, n)
	for i := range inputs {
		if inputs[i] = input(i); inputs[i]["url"] == nil {
			inputs[i]["url"] = "https://" + destinationHost + "/" + strconv.Itoa(i)
		}
	}
	as.query = `mutation($in: [CreateLinkInput!]!) { createLinks(inputs: $in) { userErrors { message } results { link { id code } userErrors { message } } } }`
	as.variables = object{"in": inputs}
	return as.encoded()
}

func sameInput(input object) func(int) object { return func(int) object { return maps.Clone(input) } }

// customerLink is a customer's link, which the history does not track.
type customerLink struct{ ID, Code string }

func (d *drill) makeLinks(on *process, as call, n int, input func(i int) object) []customerLink {
	var out struct {
		CreateLinks struct{ Results []struct{ Link customerLink } }
	}
	as.out = &out
	d.must(on, newLinks(as, n, input))
	links := make([]customerLink, n)
	for i, result := range out.CreateLinks.Results {
		links[i] = result.Link
	}
	return links
}

func idsOf(links []customerLink) (ids []string) {
	for _, l := range links {
		ids = append(ids, l.ID)
	}
	return ids
}
