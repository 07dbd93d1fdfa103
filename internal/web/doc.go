// Package web is the area that speaks HTTP beside the GraphQL API: the redirect, the REST API, the
// dashboard's files, QR codes, and the middleware that authenticates and limits the requests of
// both APIs.
//
// A handler here converts a request, calls one method of a lower area and converts the result. That
// method validates and authorises.
package web
