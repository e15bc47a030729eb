// Package deploy holds the compose stack, and the tests of its scripts that need no Docker.
package deploy
