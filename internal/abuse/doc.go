// Package abuse is the area that keeps harmful links out: block lists, checks by remote providers,
// the spam score, reports and takedowns, and the challenge that an anonymous visitor solves.
package abuse
