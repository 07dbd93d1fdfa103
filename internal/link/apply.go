package link

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopline/internal/link/destination"
	"hopline/internal/link/routing"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/fault"
)

// Circumstances are what [Settings.Apply] needs to know beside the settings.
type Circumstances struct {
	Now time.Time
	// Blocked means that the link is blocked, so its destinations may not change.
	Blocked bool
	// Screen refuses a destination that the installation does not link to.
	Screen func(field string, to destination.Destination) error
}

// checker validates one edit. was has the settings before the edit, and to has them with the edit's values.
type checker struct {
	Circumstances
	edit    *Edit
	was, to *Settings
}

// Apply checks the fields that an edit gives, and writes them to s. Every create, edit, restore and import goes
// through it, so their rules cannot differ. Fields that the edit does not give are not checked again:
// a link can still be disabled after its host was listed or its time ran out.
//
// It returns the edit's alias in its stored form, if there is one, and the restrictions that it kept
// against an [Edit.Copied] edit. After an error, s must be dropped.
func (s *Settings) Apply(edit Edit, in Circumstances) (alias string, kept []string, err error) {
	if edit.Password.Present || edit.UTMTemplate.Present {
		return "", nil, errors.New("an edit was applied before its password and template were resolved")
	}
	c := &checker{Circumstances: in, edit: &edit, was: new(*s), to: s}
	refusals := make([]error, len(Fields), len(Fields)+1)
	for i, f := range Fields {
		if !edit.gives(i) {
			continue
		}
		if c.keepsRestriction(f) {
			kept = append(kept, f.Name)
			edit.Omit(f.Name)
			continue
		}
		f.Copy(s, &edit.Settings)
		switch null := edit.Blanks.null&(1<<i) != 0; {
		case null && f.required:
			refusals[i] = notNullable(f.Name)
		case !null && f.check != nil:
			refusals[i] = f.check(c)
		}
	}
	if edit.Alias.Value != nil {
		alias, err = shortcode.Alias(*edit.Alias.Value)
	} else if edit.Alias.Present {
		err = notNullable("alias")
	}
	err = errors.Join(slices.Insert(refusals, 1, err)...) // A refused alias is reported second, after the URL.
	if err = errors.Join(err, c.period(err), cmp.Or(c.routes(), c.blockedDestinations(), c.tracking())); err != nil {
		return alias, kept, err
	}
	return alias, kept, c.size()
}

// keepsRestriction reports whether the edit would lift a restriction as a side effect, which no edit may.
func (c *checker) keepsRestriction(f Field) bool {
	asked := !c.edit.Copied || c.edit.LiftsAll || slices.Contains(c.edit.Lifts, f.Name)
	return !asked && f.loosens != nil && f.loosens(c.was, &c.edit.Settings, c.Now)
}

// period refuses an expiry that is not after the start, unless one of the two is refused already.
func (c *checker) period(earlier error) error {
	const advice = "The link would expire before it starts. Give a time "
	switch {
	case c.to.ExpiresAt.IsZero() || c.to.ExpiresAt.After(c.to.StartsAt):
		return nil
	case slices.ContainsFunc(fault.All(earlier), func(e *fault.Error) bool { return e.Field == "startsAt" || e.Field == "expiresAt" }):
		return nil
	case c.edit.Gives("expiresAt"):
		return Invalid("expiresAt", advice+"after its start.")
	default:
		return Invalid("startsAt", advice+"before its expiry.")
	}
}

// routes cleans the rules, variants, deep links and UTM fields, and screens each address that the link did not have.
func (c *checker) routes() error {
	if c.to.Routes.IsZero() {
		c.to.Routes = routing.Routes{}
		return nil
	}
	if !slices.ContainsFunc([]string{"rules", "variants", "deepLinks", "utm"}, c.edit.Gives) {
		return nil
	}
	clean, endpoints, err := c.to.Clean()
	c.to.Routes = clean
	// A deep link may have any app's scheme, so having one there does not admit it elsewhere.
	screened := c.was.Extras
	screened.DeepLinks.IOS, screened.DeepLinks.Android = webOnly(screened.DeepLinks.IOS), webOnly(screened.DeepLinks.Android)
	had := screened.routedURLs()
	for _, endpoint := range endpoints {
		if !slices.Contains(had, endpoint.URL) {
			err = errors.Join(err, c.Screen(endpoint.Field, endpoint.Destination))
		}
	}
	for i, rule := range clean.Rules {
		err = errors.Join(err, checkTime(fmt.Sprintf("rules.%d.from", i), &rule.From), checkTime(fmt.Sprintf("rules.%d.until", i), &rule.Until))
	}
	return err
}

func webOnly(url string) string {
	if destination.IsWeb(url) {
		return url
	}
	return ""
}

// tracking refuses a destination with a click id of its own, which every visitor would get in place of theirs.
// That happens when an address is copied from the browser after following another link.
func (c *checker) tracking() error {
	if c.to.TrackConversions && slices.ContainsFunc(append(c.to.routedURLs(), c.to.URL), routing.HasClickID) {
		return Invalid("trackConversions", "A destination already has the parameter %s, which belongs to one earlier click. Remove it from the address.", routing.ClickParameter)
	}
	return nil
}

// blockedDestinations refuses the changes to a blocked link's destinations that the checks of single fields do not see.
func (c *checker) blockedDestinations() error {
	if !c.Blocked {
		return nil
	}
	if c.was.FallbackURL != "" && c.edit.Blanks.null&bitsOf("fallbackUrl") != 0 {
		return errBlocked.On("fallbackUrl")
	}
	for _, name := range []string{"rules", "variants", "deepLinks"} {
		if c.edit.Gives(name) && !slices.Equal(c.was.routedURLs(), c.to.routedURLs()) {
			return errBlocked.On(name)
		}
	}
	return nil
}

// errBlocked refuses to change where a blocked link leads. Every later check looks at the destinations,
// so swapping them would be a way to have the block lifted.
var errBlocked = fault.New(fault.URLBlocked, "The link is blocked, so its destinations cannot be changed. Ask this installation's operator to lift the block.")

// size refuses settings that are too large. A link that is too large already may change, as long as it does not grow.
func (c *checker) size() error {
	if len(c.to.Rules) == 0 {
		return nil // The limits of the other fields add up to less.
	}
	was := *c.was
	was.Disabled = c.to.Disabled // Any link can be disabled.
	if size := c.to.Size(); size > maxSettings && size > was.Size() {
		return OverLimit("rules", "The link's settings take %d bytes, and the limit is %d. Use fewer or shorter rules.", size, maxSettings)
	}
	return nil
}

// notNullable refuses null for a field that must have a value.
func notNullable(field string) error {
	return Invalid(field, "This field cannot be null. Give a value, or leave the field out to keep it.")
}
