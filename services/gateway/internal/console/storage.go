package console

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/services/gateway/internal/storage"
)

// noticeTimeout keeps a silent service from holding up pages that do not need it, such as the one with the pause switch.
const noticeTimeout = 2 * time.Second

// readQuotas returns what the person should be told of storage. If a service is down, the page only lacks its part.
func (v *visit) readQuotas() *api.Quotas {
	if v.quotas == nil {
		ctx, cancel := context.WithTimeout(v.r.Context(), noticeTimeout)
		defer cancel()
		v.quotas, _ = storage.Quotas(ctx, v.bus, v.from)
	}
	return v.quotas
}

func showQuotas(v *visit) (err error) {
	if v.quotas, err = storage.Quotas(v.r.Context(), v.bus, v.from); err != nil {
		return err
	}
	return v.show("quotas", v.t("Quotas"), view{})
}

func showStorage(v *visit) error {
	stored, err := storage.Read(v.r.Context(), v.bus, v.from)
	if err != nil {
		return err
	}
	return v.show("storage", v.t("Storage"), view{"Storage": stored})
}

func setRetention(v *visit) error {
	change := api.RetentionChange{Kind: api.DataKind(v.param("kind")), Forever: v.field("days") == ""}
	if !change.Forever {
		days, err := v.number("days")
		if err != nil {
			return err
		}
		change.Days = &days
	}
	_, err := call(v, api.SetRetention, change)
	return v.done(err, v.t("Saved."))
}

func discardQueue(v *visit) error {
	queue := v.field("queue")
	total := 0
	for more := true; more; {
		discarded, err := call(v, api.DiscardTodos, api.QueueDiscard{Queue: queue})
		if err != nil {
			return err
		}
		total += discarded.Discarded
		more = discarded.More
	}
	return v.done(nil, v.t("Todos discarded: {1}.", count(total)))
}
