package bus

import (
	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// CallSubjects is the prefix under which a service takes the gateway's calls.
func CallSubjects(service api.Service) string { return "ambit.call." + string(service) + "." }

// PeerSubjects is the prefix under which a service takes other services' calls.
func PeerSubjects(service api.Service) string { return "ambit.peer." + string(service) + "." }

// Subject is the NATS subject of an operation. A worker's has * in place of the credential's id.
func Subject(spec *api.Spec) string {
	switch spec.Callers {
	case api.WorkerToken:
		return spec.Subject()
	case auth.Peer:
		return PeerSubjects(spec.Service) + spec.Name
	default:
		return CallSubjects(spec.Service) + spec.Name
	}
}
