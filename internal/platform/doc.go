// Package platform is the area of plumbing that knows nothing of links, clicks or users: the clients of MongoDB
// and Redis, the job queue, rate and memory limits, outbound HTTP, mail, telemetry and the error type.
package platform
