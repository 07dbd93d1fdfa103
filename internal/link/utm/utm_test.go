package utm_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/routing"
	"hopline/internal/link/utm"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTemplates(t *testing.T) {
	s := linktest.NewSite(t)

	s.Run("a template fills what is left empty, in its workspace only", func(t *testing.T, f *linktest.Fixture) {
		saved, err := f.SaveUTMTemplate(f.Ctx, f.Caller, utm.Template{" mail ", routing.UTM{Source: "news", Medium: "email"}})
		require.NoError(t, err)
		assert.Equal(t, "mail", saved.Name)
		in := link.Input{Settings: link.Settings{URL: linktest.Page, Extras: link.Extras{Routes: routing.Routes{UTM: routing.UTM{Source: "own"}}}}, UTMTemplate: new("mail")}
		l := f.MustCreate(in)
		assert.Equal(t, routing.UTM{Source: "own", Medium: "email"}, l.UTM)
		assert.Equal(t, saved.UTM, f.MustUpdate(l.ID, link.Edit{UTMTemplate: link.Set("mail")}).UTM)
		_, err = f.Create(f.Ctx, linktest.NewCaller(), in, "")
		linktest.Refused(t, err, "NOT_FOUND utmTemplate")

		linktest.Refused(t, f.DeleteUTMTemplate(f.Ctx, f.With(auth.ReadLinks), "mail"), "FORBIDDEN")
		require.NoError(t, f.DeleteUTMTemplate(f.Ctx, f.Caller, "mail"))
		linktest.Refused(t, f.DeleteUTMTemplate(f.Ctx, f.Caller, "mail"), "NOT_FOUND name")
		assert.Equal(t, saved.UTM, f.MustGet(l.ID).UTM)
		_, err = f.SaveUTMTemplate(f.Ctx, f.Caller, utm.Template{})
		linktest.Refused(t, err, "INVALID name", "INVALID utm")
	})

	s.Run("templates saved at once are all kept", func(t *testing.T, f *linktest.Fixture) {
		linktest.Simultaneously(4, func(i int) {
			_, err := f.SaveUTMTemplate(f.Ctx, f.Caller, utm.Template{fmt.Sprint(i), routing.UTM{Term: "a"}})
			assert.NoError(t, err)
		})
		templates, err := f.UTMTemplates(f.Ctx, f.Caller)
		require.NoError(t, err)
		assert.Len(t, templates, 4)
	})
}
