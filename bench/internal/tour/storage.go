package tour

import "github.com/ambitworks/ambit/api"

func (t *Tour) storage() {
	call(t, t.employee, api.GetQuotas, api.Empty{}, "quota")
	t.pages(t.employee, "", "/quotas")
	call(t, t.employee, api.DiscardTodos, api.QueueDiscard{Queue: workQueue, State: api.TodoDead}, "todo", "discard-all", workQueue, "--state", "dead", "--yes")
	call(t, t.d.Admin, api.GetStorage, api.Empty{}, "storage", "show")
	call(t, t.d.Admin, api.SetRetention, api.RetentionChange{Kind: api.KeptCards, Forever: true}, "storage", "keep", "cards", "forever")
}
