// Package ops is the area of what an operator uses to run an installation: backups, the doctor's checks,
// control of the queues, erasure, demo data, and the MongoDB and Redis that Hopline can start by itself.
package ops
