package gateway

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/sheet"
	"github.com/ambitworks/ambit/services/gateway/internal/auditlog"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

func (g *Gateway) listAudit(ctx context.Context, from bus.From, query *api.AuditQuery) (*api.List[api.Event], error) {
	return auditlog.List(ctx, g.bus, from, *query)
}

func (g *Gateway) exportAudit(ctx context.Context, from bus.From, query *api.AuditQuery, out *web.Stream) error {
	out.FileName = "ambit-audit.csv"
	rows := sheet.New(out, sheet.CSV, "time", "type", "actor", "subject", "data", "source", "id", "credentialkind", "credentialid")
	query.Limit = api.MaxPageSize
	for {
		page, err := g.listAudit(ctx, from, query)
		if err != nil {
			return err
		}
		for _, event := range page.Items {
			var credentialID string
			if event.CredentialID != uuid.Nil {
				credentialID = event.CredentialID.String()
			}
			err := rows.Row(event.Time.Format(time.RFC3339Nano), event.Type, event.Actor, event.Subject, string(event.Data), event.Source, event.ID.String(),
				string(event.CredentialKind), credentialID)
			if err != nil {
				return err
			}
		}
		query.Cursor = page.NextCursor
		if query.Cursor.IsZero() {
			return rows.Close()
		}
	}
}
