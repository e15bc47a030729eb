package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
)

var causes = []api.TaskCause{
	api.CauseCreated, api.CauseConfirmed, api.CauseClaimed, api.CauseWorkerSucceeded, api.CauseWorkerFailed, api.CauseDeadline,
	api.CauseWorkerLost, api.CausePaused, api.CauseGrantGone, api.CauseCancelled, api.CauseExpired, api.CauseDeactivated,
	api.CauseReconciledSucceeded, api.CauseReconciledFailed, api.CauseResumed,
}

func TestEveryTransition(t *testing.T) {
	const waiting = "cancelled>cancelled expired>cancelled deactivated>cancelled"
	for state, want := range map[State]string{
		{Status: api.TaskAwaitingConfirmation}: "confirmed>queued " + waiting,
		{Status: api.TaskQueued}:               "claimed>running grant_gone>blocked " + waiting,
		{Status: api.TaskBlocked}:              waiting + " resumed>queued",
		{Status: api.TaskRunning}: "worker_succeeded>succeeded worker_failed>failed deadline>failed worker_lost>queued " +
			"paused>queued grant_gone>blocked cancelled>cancelled deactivated>cancelled",
		{Status: api.TaskRunning, Wrote: true}: "worker_succeeded>succeeded worker_failed>outcome_unknown deadline>outcome_unknown " +
			"worker_lost>outcome_unknown paused>outcome_unknown grant_gone>outcome_unknown cancelled>outcome_unknown deactivated>cancelled",
		{Status: api.TaskOutcomeUnknown}:          "deactivated>cancelled reconciled_succeeded>succeeded reconciled_failed>failed",
		{Status: api.TaskFailed}:                  "resumed>queued",
		{Status: api.TaskFailed, EverWrote: true}: "resumed>awaiting_confirmation",
		{Status: api.TaskSucceeded}:               "",
		{Status: api.TaskCancelled}:               "",
	} {
		var moves []string
		for _, cause := range causes {
			if next, ok := Next(state, cause); ok {
				moves = append(moves, fmt.Sprintf("%s>%s", cause, next))
			}
		}
		if got := strings.Join(moves, " "); got != want {
			t.Errorf("%+v:\n got %s\nwant %s", state, got, want)
		}
	}
}

// However a task is tossed about, each run that writes has a confirmation of its own.
func TestNoWriteIsRepeatedUnasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := State{Status: api.TaskAwaitingConfirmation}
		consent := false
		for range 60 {
			var possible []api.TaskCause
			for _, cause := range causes {
				if next, ok := Next(state, cause); ok && next != api.TaskCancelled && next != api.TaskSucceeded {
					possible = append(possible, cause)
				}
			}
			cause := rapid.SampledFrom(possible).Draw(t, "cause")
			state.Status, _ = Next(state, cause)
			consent = consent || cause == api.CauseConfirmed
			if cause != api.CauseClaimed {
				continue
			}
			if !consent {
				t.Fatal("claimed without a confirmation since its last write")
			}
			if state.Wrote = rapid.Bool().Draw(t, "writes"); state.Wrote {
				state.EverWrote = true
				consent = false
			}
		}
	})
}
