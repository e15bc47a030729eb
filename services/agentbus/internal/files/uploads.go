package files

import (
	"context"
	"errors"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/files/internal/store"
)

const (
	sweepInterval = 30 * time.Second
	sweepBatch    = 100
)

type uploads struct {
	*service.Env
	files Store
}

// Start takes uploads, and erases those that no task takes.
func Start(env *service.Env) {
	u := &uploads{env, Store{env.Vault}}
	bus.Handle(env.Server, internalapi.BeginUpload, u.begin)
	bus.Handle(env.Server, internalapi.BeginChannelUpload, u.begin)
	bus.Handle(env.Server, internalapi.AppendUpload, u.appendPart)
	bus.Handle(env.Server, internalapi.AbandonUpload, u.abandon)
	env.ReportQuotas(u.reportQuota)
	env.Every(min(sweepInterval, env.Config.WorkerStaleAfter), "erase unused uploads", u.eraseExpired)
}

// HolderOf returns whose files a caller reaches.
func HolderOf(caller *auth.Caller) Holder {
	if caller.Kind == api.ChannelToken {
		return Holder{Owner: caller.Account.ID, Channel: &caller.CredentialID}
	}
	return Holder{Owner: caller.Account.ID}
}

func (u *uploads) begin(ctx context.Context, caller *auth.Caller, in *api.NewFile) (file *api.UploadedFile, err error) {
	err = u.DB.Tx(ctx, pg.As(caller.Account.ID), func(tx *pg.Tx) error {
		file, err = u.files.Begin(ctx, tx, HolderOf(caller), api.NewID(), in.Name)
		return err
	})
	return file, err
}

func (u *uploads) appendPart(ctx context.Context, caller *auth.Caller, in *internalapi.UploadPart) (file *api.UploadedFile, err error) {
	holder := HolderOf(caller)
	err = u.DB.Tx(ctx, pg.As(holder.Owner), func(tx *pg.Tx) error {
		var stored bool
		file, stored, err = u.files.Append(ctx, tx, holder, Part{FileID: in.ID, Number: in.Part, Bytes: in.Body, Last: in.Last})
		if err != nil || !stored || !in.Last {
			return err
		}
		return u.Audit.Record(ctx, tx, audit.Entry{
			Type: audit.FileUploaded, Actor: holder.Owner, Subject: file.ID.String(), Data: audit.Data{"size": file.Size, "channel_id": holder.Channel},
		})
	})
	return file, err
}

func (u *uploads) abandon(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Empty, error) {
	owner := caller.Account.ID
	return nil, u.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) error {
		return errors.Join(lock(ctx, tx, owner), store.New(tx.Later()).DeleteUnfinished(ctx, store.DeleteUnfinishedParams{ID: in.ID, OwnerID: owner}))
	})
}

func (u *uploads) eraseExpired(ctx context.Context) error {
	for {
		expired, err := store.New(u.DB.With(pg.For("sweep"))).ExpiredFiles(ctx, sweepBatch)
		if err != nil {
			return err
		}
		for _, file := range expired {
			err := u.DB.Tx(ctx, pg.As(file.OwnerID), func(tx *pg.Tx) error {
				if err := lock(ctx, tx, file.OwnerID); err != nil {
					return err
				}
				whole, err := store.New(tx).DeleteExpired(ctx, store.DeleteExpiredParams(file))
				if err != nil || !whole {
					return err
				}
				return u.Audit.Record(ctx, tx, audit.Entry{Type: audit.FileExpired, Subject: file.ID.String(), Data: audit.Data{"owner_id": file.OwnerID}})
			})
			// A task or another replica may have come first.
			if err != nil && !errors.Is(err, api.NotFound) {
				return err
			}
		}
		if len(expired) < sweepBatch {
			return nil
		}
	}
}
