package user

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

func TestAUserIsStoredInNormalFormAndCanBeRenamed(t *testing.T) {
	f := newFixture(t)
	created, err := f.Create(f.ctx, unauthenticated, Input{Email: " Owner@Example.COM ", Name: " $name ", Password: oldPassword})
	require.NoError(t, err)
	assert.Equal(t, User{ID: created.ID, Email: ownerEmail, Name: "$name", Plan: Registered, CreatedAt: created.CreatedAt}, created)
	found, err := f.GetMany(f.ctx, []auth.UserID{created.ID, "nobody"})
	require.NoError(t, err)
	assert.Equal(t, map[auth.UserID]User{created.ID: created}, found)
	assert.Equal(t, fault.NotFound, codeOf(f.Get(f.ctx, "nobody")))

	session := f.signIn(oldPassword)
	self := f.callerOf(session)
	assert.Equal(t, fault.Forbidden, codeOf(f.Rename(f.ctx, admin, "Key")))
	assert.Equal(t, fault.Invalid, codeOf(f.Rename(f.ctx, self, "two\nlines")))
	require.Empty(t, codeOf(f.Rename(f.ctx, self, "Owner")))
	who, err := f.Verify(f.ctx, session.AccessToken)
	require.NoError(t, err)
	assert.Equal(t, "Owner", who.User.Name)
}

func TestEachBadFieldIsNamed(t *testing.T) {
	t.Parallel()
	fields := func(in Input) (named []string) {
		for _, problem := range fault.All(in.Check()) {
			named = append(named, problem.Field)
		}
		return named
	}
	assert.Equal(t, []string{"email", "name", "password"}, fields(Input{Name: strings.Repeat("n", maxName+1)}))
	for _, email := range []string{
		"owner", "owner@", firstAdmin, "Owner <owner@example.com>", "<owner@example.com>", "a@example.com,b@example.com",
		"owner@example.com\r\nBcc: x", "ow\u200bner@example.com", "\xff@example.com", strings.Repeat("o", 250) + "@example.com",
	} {
		assert.Equal(t, []string{"email"}, fields(Input{Email: email, Password: oldPassword}), email)
	}
	for _, email := range []string{"admin@localhost", "owner+tag@example.com", "büro@bücher.example"} {
		assert.Empty(t, fields(Input{Email: email, Password: "ten letter"}), email)
	}
	for _, weak := range []string{"nine long", "ääääääääääää", "Owner@example.com", strings.Repeat("ab", maxPassword/2) + "c"} {
		assert.Equal(t, []string{"password"}, fields(Input{Email: ownerEmail, Password: weak}), weak)
	}
}

func TestAnAddressGoesToOneOfThoseWhoAskTogether(t *testing.T) {
	f := newFixture(t)
	outcomes := together(4, func(i int) fault.Code {
		return codeOf(f.Create(f.ctx, unauthenticated, Input{Email: strings.ToUpper(ownerEmail[:i]) + ownerEmail[i:], Password: oldPassword}))
	})
	assert.Equal(t, map[fault.Code]int{"": 1, fault.Invalid: 3}, outcomes)
	all, err := f.List(f.ctx, admin, "", paging.Request{First: 10})
	require.NoError(t, err)
	assert.Len(t, all.Items, 1)
}

func TestServersThatStartTogetherMakeOneAdmin(t *testing.T) {
	f := newFixture(t)
	offers := []string{password.Generate(), password.Generate(), password.Generate()}
	winners := make(chan string, len(offers))
	outcomes := together(len(offers), func(i int) fault.Code {
		first, ours, err := f.EnsureAdmin(f.ctx, ownerEmail, offers[i])
		assert.True(t, first.Admin)
		if ours {
			winners <- offers[i]
		}
		return fault.CodeOf(err)
	})
	require.Equal(t, map[fault.Code]int{"": len(offers)}, outcomes)
	require.Len(t, winners, 1)
	shown := <-winners
	assert.True(t, f.signIn(shown).User.Admin)
	assert.NotContains(t, f.stored(), shown)

	_, ours, err := f.EnsureAdmin(f.ctx, ownerEmail, shown)
	require.NoError(t, err)
	assert.True(t, ours, "a retry knows its own write")
	first, ours, err := f.EnsureAdmin(f.ctx, "other@example.com", password.Generate())
	require.NoError(t, err)
	assert.False(t, ours)
	assert.Equal(t, ownerEmail, first.Email)
}

func TestOnlyAnAdminListsUsersAndSetsPlans(t *testing.T) {
	f := newFixture(t)
	owner := f.create(ownerEmail)
	f.clock.Advance(time.Second)
	editor := f.create("editor@example.com")

	first, err := f.List(f.ctx, admin, "", paging.Request{First: 1})
	require.NoError(t, err)
	require.Equal(t, []User{editor}, first.Items)
	for _, c := range []struct {
		email, after string
		want         []User
	}{{"", first.Cursors[0], []User{owner}}, {"OWNER@example.com", "", []User{owner}}, {"nobody@example.com", "", []User{}}} {
		page, err := f.List(f.ctx, admin, c.email, paging.Request{First: 5, After: c.after})
		require.NoError(t, err)
		assert.Equal(t, c.want, page.Items)
	}

	changed, err := f.SetPlan(f.ctx, admin, owner.ID, Premium)
	require.NoError(t, err)
	assert.Equal(t, Premium, changed.Plan)
	assert.Equal(t, fault.Invalid, codeOf(f.SetPlan(f.ctx, admin, owner.ID, "gold")))
	assert.Equal(t, fault.NotFound, codeOf(f.SetPlan(f.ctx, admin, "nobody", Premium)))

	self := auth.Caller{ID: "owner", User: owner.ID, Scopes: auth.AllScopes()}
	assert.Equal(t, fault.Forbidden, codeOf(f.List(f.ctx, self, "", paging.Request{First: 1})))
	assert.Equal(t, fault.Forbidden, codeOf(f.SetPlan(f.ctx, self, owner.ID, Unlimited)))
	assert.Equal(t, fault.Forbidden, codeOf(f.SetSuspended(f.ctx, self, editor.ID, true)))
	self.Scopes = admin.Scopes
	assert.Equal(t, fault.Invalid, codeOf(f.SetSuspended(f.ctx, self, owner.ID, true)), "an admin cannot lock themselves out")
}

func TestSuspensionBarsAUserAndEndsTheirSessionsForGood(t *testing.T) {
	f := newFixture(t)
	session := f.signedUp()
	require.NoError(t, f.ChangePassword(f.ctx, f.callerOf(session), oldPassword, newPassword))

	require.Empty(t, codeOf(f.SetSuspended(f.ctx, admin, session.User.ID, true)))
	assert.Equal(t, fault.Forbidden, codeOf(f.Verify(f.ctx, session.AccessToken)))
	assert.Equal(t, fault.Forbidden, codeOf(f.Refresh(f.ctx, session.RefreshToken)))
	assert.Equal(t, fault.Forbidden, f.try(unauthenticated, ownerEmail, newPassword))
	assert.Equal(t, fault.Invalid, f.try(unauthenticated, ownerEmail, "a wrong password"), "a stranger learns nothing")

	require.Empty(t, codeOf(f.SetSuspended(f.ctx, admin, session.User.ID, false)))
	f.another().assertEnded(session)
	f.signIn(newPassword)
}
