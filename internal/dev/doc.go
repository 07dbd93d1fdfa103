// Package dev is the area of tools for working on Hopline: the stores that tests run on, the benchmarks
// and the failure drill. Nothing in it is part of a release, and outside it only tests may import it.
package dev
