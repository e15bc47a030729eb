package authz

import (
	"context"
	"errors"

	"github.com/ambitworks/ambit/internal/platform/audit"
)

// keepStream makes the audit stream if it is missing. While that fails, readiness says why.
func (s *authz) keepStream(ctx context.Context) {
	var warning string
	err := audit.EnsureStream(ctx, s.Bus.NATS, s.Config.AuditReplicas, s.Log)
	if err != nil {
		warning = "the audit stream cannot be made or reached, so events wait in the database: JetStream: " + err.Error()
	}
	if warning != "" && warning != s.Warning() && !errors.Is(err, context.Canceled) {
		s.Log.Warn(warning)
	}
	s.SetWarning(warning)
}
