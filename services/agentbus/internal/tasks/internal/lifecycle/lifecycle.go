// Package lifecycle is the task state machine.
package lifecycle

import "github.com/ambitworks/ambit/api"

// State is all that decides where a task goes next.
type State struct {
	Status api.TaskStatus
	// Wrote is true once the latest run has announced a write.
	Wrote bool
	// EverWrote is true once any run has.
	EverWrote bool
	// Losses is how many workers have fallen silent while they ran it.
	Losses int
}

// beforeAnyWrite is where a run that stops early leaves its task, if it has changed nothing.
var beforeAnyWrite = map[api.TaskCause]api.TaskStatus{
	api.CauseWorkerFailed: api.TaskFailed,
	api.CauseDeadline:     api.TaskFailed,
	api.CauseWorkerLost:   api.TaskQueued,
	api.CausePaused:       api.TaskQueued,
	api.CauseGrantGone:    api.TaskBlocked,
	api.CauseCancelled:    api.TaskCancelled,
	api.CauseConsentEnded: api.TaskAwaitingConfirmation,
}

// Next returns the status that cause leads to, or false if it does not apply.
func Next(s State, cause api.TaskCause) (api.TaskStatus, bool) {
	if stopped, stops := beforeAnyWrite[cause]; stops && s.Status == api.TaskRunning {
		// Only the employee can know whether the write happened, and Ambit never repeats one.
		if s.Wrote {
			return api.TaskOutcomeUnknown, true
		}
		if cause == api.CauseWorkerLost && s.Losses >= api.MaxWorkerLosses {
			return api.TaskFailed, true
		}
		return stopped, true
	}
	switch cause {
	case api.CauseConsentEnded:
		return api.TaskAwaitingConfirmation, s.Status == api.TaskQueued
	case api.CauseConfirmed, api.CauseBatchConfirmed, api.CauseStandingConsent:
		return api.TaskQueued, s.Status == api.TaskAwaitingConfirmation
	case api.CauseClaimed:
		return api.TaskRunning, s.Status == api.TaskQueued
	case api.CauseGrantGone:
		return api.TaskBlocked, s.Status == api.TaskQueued
	case api.CauseWorkerSucceeded:
		return api.TaskSucceeded, s.Status == api.TaskRunning
	case api.CauseCancelled, api.CauseExpired:
		return api.TaskCancelled, Waiting(s.Status)
	case api.CauseDeactivated:
		return api.TaskCancelled, !s.Status.Finished()
	case api.CauseBackupRestored:
		return api.TaskOutcomeUnknown, s.Status == api.TaskRunning
	case api.CauseReconciledSucceeded:
		return api.TaskSucceeded, s.Status == api.TaskOutcomeUnknown
	case api.CauseReconciledFailed:
		return api.TaskFailed, s.Status == api.TaskOutcomeUnknown
	case api.CauseResumed:
		resumable := s.Status == api.TaskBlocked || s.Status == api.TaskFailed
		if s.EverWrote {
			return api.TaskAwaitingConfirmation, resumable
		}
		return api.TaskQueued, resumable
	default:
		return s.Status, false
	}
}

// Waiting reports whether the status counts against api.TaskWaitLimit.
func Waiting(status api.TaskStatus) bool {
	return status == api.TaskAwaitingConfirmation || status == api.TaskQueued || status == api.TaskBlocked
}

// InDoubt reports whether the task has writes for which nobody has yet accounted.
func InDoubt(s State) bool {
	return s.Status == api.TaskOutcomeUnknown || s.Status == api.TaskRunning && s.Wrote
}
