package api

import "slices"

// MayHaveRunSinceBackup reports whether the task may have been done in the time that a restore lost.
// That ends once its employee has sent it to a worker again, or has said that it succeeded.
func (t Task) MayHaveRunSinceBackup() bool {
	for _, moment := range slices.Backward(t.Timeline) {
		if moment.Cause == CauseBackupRestored {
			return true
		}
		if moment.Status == TaskQueued || moment.Status == TaskSucceeded {
			return false
		}
	}
	return false
}
