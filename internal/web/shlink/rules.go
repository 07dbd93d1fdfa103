package shlink

import (
	"hopline/internal/auth"
	"hopline/internal/integration/shlinkrule"
	"hopline/internal/link"
	"hopline/internal/link/routing"
)

func showRules(l *link.Link) object {
	rules := make([]object, len(l.Rules))
	for i, rule := range l.Rules {
		rules[i] = object{"longUrl": rule.URL, "priority": i + 1, "conditions": shlinkrule.Conditions(rule)}
	}
	return object{"defaultLongUrl": l.URL, "redirectRules": rules}
}

func (a *api) getRules(r *request) (any, error) {
	l, err := a.readLink(r, auth.ReadLinks)
	if err != nil {
		return nil, err
	}
	return showRules(l), nil
}

func (a *api) setRules(r *request) (any, error) {
	l, err := a.readLink(r, auth.ChangeLinks)
	if err != nil {
		return nil, err
	}
	if r.body.values["redirectRules"] == nil {
		r.body.refuse("redirectRules", "redirectRules is missing. Send an empty list to remove every rule.")
	}
	var rules []routing.Rule
	for i, fields := range listOf[object](r.body, "redirectRules", "rules") {
		in := &input{values: fields}
		rule := readRule(in)
		if in.finish() != nil {
			r.body.refuse("redirectRules", "Rule %d: %s", i+1, in.mistakes[0])
		}
		rules = append(rules, rule)
	}
	r.body.take("defaultLongUrl") // It may come back with the rules.
	if err := r.body.finish(); err != nil {
		return nil, err
	}
	var edit link.Edit
	edit.Give("rules", rules)
	if l, err = a.Links.Update(r.ctx, r.caller, l.ID, edit); err != nil {
		return nil, r.asLinkProblem(err, "")
	}
	return showRules(l), nil
}

func readRule(in *input) routing.Rule {
	in.take("priority") // As in Shlink, the order of the list decides.
	var conditions []shlinkrule.Condition
	for _, fields := range listOf[object](in, "conditions", "conditions") {
		one := &input{values: fields}
		conditions = append(conditions, shlinkrule.New(one.required("type"), one.text("matchKey"), one.text("matchValue")))
		in.mistakes = append(in.mistakes, one.mistakes...)
	}
	rule, err := shlinkrule.Rule(in.required("longUrl"), conditions)
	if err != nil {
		in.refuse("conditions", "%s", err)
	}
	return rule
}
