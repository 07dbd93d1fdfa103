// Package web is the area that speaks HTTP beside the GraphQL API: the redirect, the REST API, the dashboard's
// files, QR codes, and the middleware that authenticates and limits the requests of both APIs.
//
// Code here converts a request, calls one method below and converts the answer. It validates and authorises nothing.
package web
