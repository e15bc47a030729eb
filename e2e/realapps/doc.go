// Package realapps runs Ambit's main job on software that was not written for it: Debian's Tryton
// and Redmine. A job is judged by what the app's own database holds afterwards.
//
// The tests have the build tag "real". `make test-real` installs the apps and runs them.
//
//	AMBIT_REAL_REPEATS  how many times each job is run: 20 unless given
//	AMBIT_REAL_BINARY   the ambit command to try, in place of one built from this tree
package realapps
