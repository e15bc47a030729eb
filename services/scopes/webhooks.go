package scopes

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
	"github.com/ambitworks/ambit/services/scopes/internal/source"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// secretField is the name under which a webhook's secret is sealed. The old secret has the same
// one, so that a rotation can move it to its new column without opening it.
const secretField = "webhook secret"

var errNoWebhook = api.NotFound.Errorf("you have no webhook with this id")

func (s *scopes) createWebhook(ctx context.Context, caller *auth.Caller, in *api.NewWebhook) (*api.WebhookWithSecret, error) {
	if err := scope.CheckQueue("queue", in.Queue); err != nil {
		return nil, err
	}
	secret, err := chooseSecret(in.SourceType, in.Secret)
	if err != nil {
		return nil, err
	}
	var webhook store.Webhook
	err = s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		endpoint, err := lockActiveEndpoint(ctx, q, caller, in.Ref)
		if err != nil {
			return err
		}
		if !slices.Contains(endpoint.WebhookSourceTypes, in.SourceType) {
			return api.NotGranted.Errorf("the endpoint may have no %s webhook; its owner can allow it: ambit endpoint scope widen %s --add-source-type %[1]s", in.SourceType, endpoint.Slug)
		}
		list, err := rulesToSave(ctx, q, caller, in.Rules, in.Queue)
		if err != nil {
			return err
		}
		count, err := q.CountWebhooks(ctx, store.CountWebhooksParams{OwnerID: endpoint.OwnerID, EndpointID: endpoint.ID})
		if err != nil {
			return err
		}
		if count >= int64(endpoint.WebhookMax) {
			return api.WebhookLimit.Errorf("the endpoint's webhook_max is %d; its owner can raise it: ambit endpoint scope widen %s --webhook-max %d", endpoint.WebhookMax, endpoint.Slug, count+1)
		}
		id := api.NewID()
		webhook, err = q.CreateWebhook(ctx, store.CreateWebhookParams{
			ID:           id,
			OwnerID:      endpoint.OwnerID,
			EndpointID:   endpoint.ID,
			SourceType:   in.SourceType,
			Queue:        in.Queue,
			QueueFromUrl: in.QueueFromURL,
			Rules:        list,
			Secret:       s.Vault.Seal(id, secretField, []byte(secret)),
		})
		if err != nil {
			return err
		}
		return s.recordWebhook(ctx, tx, caller, audit.WebhookCreated, webhook, audit.Data{"source_type": in.SourceType, "queue": in.Queue})
	})
	if err != nil {
		return nil, err
	}
	return s.viewWithSecret(webhook, secret)
}

func (s *scopes) listWebhooks(ctx context.Context, caller *auth.Caller, in *api.EndpointPage) (*api.List[api.Webhook], error) {
	q := s.read(caller)
	endpoint, err := findEndpoint(ctx, q, caller, in.Ref)
	if err != nil {
		return nil, err
	}
	rows, err := q.ListWebhooks(ctx, store.ListWebhooksParams{
		OwnerID:    caller.Account.ID,
		EndpointID: endpoint.ID,
		Before:     paging.Before(in.Cursor),
		RowLimit:   paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.Webhook) (api.Webhook, uuid.UUID, error) {
		webhook, err := s.viewWebhook(row)
		return *webhook, row.ID, err
	})
}

func (s *scopes) getWebhook(ctx context.Context, caller *auth.Caller, in *api.WebhookID) (*api.Webhook, error) {
	webhook, err := findWebhook(ctx, s.read(caller), caller, in.ID)
	if err != nil {
		return nil, err
	}
	return s.viewWebhook(webhook)
}

func (s *scopes) rotateWebhook(ctx context.Context, caller *auth.Caller, in *api.WebhookRotation) (*api.WebhookWithSecret, error) {
	overlap := int(api.DefaultSecretOverlap.Seconds())
	if in.OverlapSeconds != nil {
		overlap = *in.OverlapSeconds
	}
	var webhook store.Webhook
	var secret string
	err := s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) (err error) {
		if webhook, err = findWebhook(ctx, q, caller, in.ID); err != nil {
			return err
		}
		if secret, err = chooseSecret(webhook.SourceType, in.Secret); err != nil {
			return err
		}
		webhook, err = q.RotateWebhook(ctx, store.RotateWebhookParams{
			OwnerID:        caller.Account.ID,
			ID:             in.ID,
			Secret:         s.Vault.Seal(in.ID, secretField, []byte(secret)),
			OverlapSeconds: toInt32(overlap),
		})
		if err != nil {
			return err
		}
		return s.recordWebhook(ctx, tx, caller, audit.WebhookRotated, webhook, audit.Data{"overlap_seconds": overlap})
	})
	if err != nil {
		return nil, err
	}
	return s.viewWithSecret(webhook, secret)
}

func (s *scopes) deleteWebhook(ctx context.Context, caller *auth.Caller, in *api.WebhookID) (*api.Empty, error) {
	return &api.Empty{}, s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		if _, err := findWebhook(ctx, q, caller, in.ID); err != nil {
			return err
		}
		webhook, err := q.DeleteWebhook(ctx, store.DeleteWebhookParams{OwnerID: caller.Account.ID, ID: in.ID})
		if err != nil {
			return err
		}
		return s.recordWebhook(ctx, tx, caller, audit.WebhookDeleted, webhook, audit.Data{})
	})
}

// findWebhook finds any of a person's webhooks. An endpoint's token finds only that endpoint's.
func findWebhook(ctx context.Context, q *store.Queries, caller *auth.Caller, id uuid.UUID) (store.Webhook, error) {
	webhook, err := q.GetWebhook(ctx, store.GetWebhookParams{OwnerID: caller.Account.ID, ID: id})
	if errors.Is(err, api.NotFound) {
		return store.Webhook{}, errNoWebhook
	}
	if err != nil {
		return store.Webhook{}, err
	}
	self := endpointOf(caller)
	ofAnotherEndpoint := self != nil && self.ID != webhook.EndpointID
	if webhook.DeletedAt != nil || ofAnotherEndpoint {
		return store.Webhook{}, errNoWebhook
	}
	return webhook, nil
}

func chooseSecret(sourceType, given string) (string, error) {
	if given == "" {
		return source.NewSecret(sourceType), nil
	}
	if err := source.CheckSecret(sourceType, given); err != nil {
		return "", api.Invalid("secret", "%v", err)
	}
	return given, nil
}

func (s *scopes) recordWebhook(ctx context.Context, tx *pg.Tx, caller *auth.Caller, event audit.EventType, webhook store.Webhook, data audit.Data) error {
	data["endpoint_id"] = webhook.EndpointID
	data["by_endpoint"] = caller.Kind == api.EndpointToken
	return s.record(ctx, tx, caller, event, webhook.ID, data)
}

func (s *scopes) viewWebhook(row store.Webhook) (*api.Webhook, error) {
	webhook := &api.Webhook{
		ID:             row.ID,
		EndpointID:     row.EndpointID,
		SourceType:     row.SourceType,
		Queue:          row.Queue,
		QueueFromURL:   row.QueueFromUrl,
		OldSecretUntil: row.OldSecretUntil,
		CreatedAt:      row.CreatedAt,
	}
	if row.SourceType != source.Generic {
		webhook.IngestURL = s.ingestURL(row.ID)
	}
	return webhook, json.Unmarshal(row.Rules, &webhook.Rules)
}

// viewWithSecret is the one view that shows the secret. A generic webhook's is the end of its URL.
func (s *scopes) viewWithSecret(row store.Webhook, secret string) (*api.WebhookWithSecret, error) {
	webhook, err := s.viewWebhook(row)
	if row.SourceType == source.Generic {
		webhook.IngestURL = s.ingestURL(row.ID) + urlSecretSeparator + secret
		secret = ""
	}
	return &api.WebhookWithSecret{Webhook: *webhook, Secret: secret}, err
}

func (s *scopes) ingestURL(id uuid.UUID) string {
	return s.Config.PublicURL + api.IngestPath + id.String()
}
