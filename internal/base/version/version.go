// Package version names this build of the program.
package version

// Program is a release's and a run's generator. It is a constant, and not the
// commit, so that every way of installing gen writes the same bytes. Raise it
// whenever the same sources would give other bytes.
const Program = "2.0.0"
