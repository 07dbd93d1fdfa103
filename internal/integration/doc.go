// Package integration is the area that exchanges data with other systems: imports and exports of files,
// webhooks, and the purging of a CDN.
package integration
