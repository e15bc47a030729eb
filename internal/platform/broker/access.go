// Package broker says who may do what on NATS, and runs the embedded server.
package broker

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

const (
	// Account holds the services, the workers and the audit stream.
	Account = "AMBIT"
	// SystemUser lets agentbus disconnect a worker whose credential was revoked.
	SystemUser = "agentbus-system"
	// AuditUser reads the audit stream.
	AuditUser = "audit"

	systemAccount = "SYS"
)

// mayCall lists the services that each service calls.
var mayCall = map[api.Service][]api.Service{
	api.Gateway:       internalapi.StoringServices,
	api.AgentBus:      {api.Authz, api.BrowserGrants},
	api.BrowserGrants: {api.Authz},
	api.Scopes:        {api.Authz},
}

type object = map[string]any

// AccessConfig returns the part of a NATS server's configuration that Ambit
// depends on: accounts, users, their subjects, the auth callout, the payload size and pings.
func AccessConfig(secret Secret, auditPassword string) (string, error) {
	agentbus := secret.PasswordOf(api.AgentBus)
	issuer, err := agentbus.Issuer()
	if err != nil {
		return "", err
	}
	issuerKey, err := issuer.PublicKey()
	if err != nil {
		return "", err
	}
	users := []object{}
	names := []string{SystemUser}
	for _, service := range append([]api.Service{api.Gateway}, internalapi.StoringServices...) {
		users = append(users, serviceUser(service, secret.PasswordOf(service)))
		names = append(names, string(service))
	}
	if auditPassword != "" {
		users = append(users, auditUser(auditPassword))
		names = append(names, AuditUser)
	}
	system := user(SystemUser, string(agentbus.System()),
		[]string{"$SYS.REQ.SERVER.*.CONNZ", "$SYS.REQ.SERVER.*.KICK"}, nil, []string{"_INBOX.>"})

	// NATS reads JSON as configuration, though not the \u escapes that HTML escaping would add.
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(object{
		"max_payload": api.MaxMessageBytes,
		// A replica that freezes or is cut off leaves its queue group within three seconds.
		"ping_interval": "1s", "ping_max": 2,
		"system_account": systemAccount,
		"accounts":       object{Account: object{"jetstream": "enabled", "users": users}, systemAccount: object{"users": []object{system}}},
		"authorization":  object{"timeout": api.WorkerAdmissionTimeout.Seconds(), "auth_callout": object{"issuer": issuerKey, "account": Account, "auth_users": names}},
	})
	return text.String(), err
}

func serviceUser(service api.Service, password Password) object {
	publish := []string{bus.SignalSubjects(service) + ">"}
	subscribe := append(bus.SignalsHeardBy(service), api.InboxPrefix(string(service))+".>")
	var denied []string
	for _, callee := range mayCall[service] {
		calls := bus.PeerSubjects(callee)
		if service == api.Gateway {
			calls = bus.CallSubjects(callee)
		}
		publish = append(publish, calls+">", bus.SignalSubjects(callee)+"hangup.>")
	}
	if service != api.Gateway {
		subscribe = append(subscribe, bus.CallSubjects(service)+">", bus.PeerSubjects(service)+">")
		publish = append(publish, "$JS.API.STREAM.INFO."+api.AuditStream, "$JS.API.STREAM.MSG.GET."+api.AuditStream)
	}
	for _, caller := range append([]api.Service{api.Gateway}, internalapi.StoringServices...) {
		inbox := api.InboxPrefix(string(caller)) + ".>"
		if slices.Contains(mayCall[caller], service) {
			publish = append(publish, inbox)
		} else if caller != service {
			denied = append(denied, inbox)
		}
	}
	for _, event := range audit.EventTypes() {
		if event.Service == service {
			publish = append(publish, api.AuditSubjects+event.Name)
		}
	}
	switch service {
	case api.Authz:
		publish = append(publish, "$JS.API.STREAM.CREATE."+api.AuditStream)
	case api.AgentBus:
		// agentbus must reach every worker's inbox, but no wildcard matches part of a token such as _INBOX_ID.
		// So it may publish to any subject of two or three tokens, except those denied. Ambit's other subjects are longer.
		publish = append(publish, "*.*", "*.*.*", "$SYS._INBOX.>")
		subscribe = append(subscribe, "ambit.worker.>", "$SYS.REQ.USER.AUTH")
		denied = append(denied, "_INBOX.>", "ambit.audit.*")
	default:
	}
	return user(string(service), string(password), publish, denied, subscribe)
}

func auditUser(password string) object {
	publish := []string{"$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.LIST"}
	for _, subject := range []string{
		"API.STREAM.INFO.%", "API.STREAM.MSG.GET.%", "API.CONSUMER.CREATE.%", "API.CONSUMER.CREATE.%.>",
		"API.CONSUMER.DURABLE.CREATE.%.*", "API.CONSUMER.INFO.%.*", "API.CONSUMER.DELETE.%.*", "API.CONSUMER.MSG.NEXT.%.*",
		"API.CONSUMER.NAMES.%", "API.CONSUMER.LIST.%", "ACK.%.>", "ACK.*.*.%.>", "FC.%.>", "FC.*.*.%.>",
	} {
		publish = append(publish, "$JS."+strings.Replace(subject, "%", api.AuditStream, 1))
	}
	return user(AuditUser, password, publish, nil, []string{"_INBOX.>", api.AuditSubjects + ">"})
}

// user describes a NATS user. None may connect by WebSocket: the gateway exposes that listener to the network, for workers alone.
func user(name, password string, publish, denied, subscribe []string) object {
	mayPublish := object{"allow": publish}
	if len(denied) > 0 {
		mayPublish["deny"] = denied
	}
	return object{
		"user": name, "password": password, "allowed_connection_types": []string{"STANDARD", "IN_PROCESS"},
		"permissions": object{"publish": mayPublish, "subscribe": object{"allow": subscribe}},
	}
}
