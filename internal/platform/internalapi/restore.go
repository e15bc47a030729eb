package internalapi

import (
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// ForgottenWrite names the task that was stopped because its worker proved a write that the database does not know of.
type ForgottenWrite struct {
	TaskID uuid.UUID `json:"task_id"`
}

// PauseForReview pauses all work until an administrator resumes it.
var PauseForReview = api.NewOp[ForgottenWrite, api.Empty](api.Spec{
	Name: "directory.pause", Service: api.Authz, Callers: auth.Peer, Summary: "Pause all work, since the database is an older copy",
})
