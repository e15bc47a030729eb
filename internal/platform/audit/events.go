package audit

import (
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// EventType declares a kind of audit event. Only its service may publish it.
type EventType struct {
	Service api.Service
	Name    string
	// Meaning says when it is recorded and what its data holds.
	Meaning string
}

var eventTypes []EventType

func defineEvent(service api.Service, name, meaning string) EventType {
	eventTypes = append(eventTypes, EventType{service, name, meaning})
	return eventTypes[len(eventTypes)-1]
}

// EventTypes returns every kind of audit event, ordered by name.
func EventTypes() []EventType {
	return slices.SortedFunc(slices.Values(eventTypes), func(a, b EventType) int { return strings.Compare(a.Name, b.Name) })
}

// AuditPruned holds the event with which each service's log records its own pruning.
var AuditPruned = func() map[api.Service]EventType {
	events := map[api.Service]EventType{}
	for _, service := range internalapi.StoringServices {
		events[service] = defineEvent(service, "audit.pruned."+string(service), "An operator deleted this many `events` from `before` a time: of the first `log_size` in the transparency log, all `through` an id.")
	}
	return events
}()
