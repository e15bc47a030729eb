package routes

import (
	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Playbook returns the playbook that has this key and is in service, or a refusal.
func (set *Set) Playbook(key string) (*Saved, error) {
	r := set.byKey[key]
	switch {
	case r == nil || !r.inService():
		return nil, api.RouteUnknown.Errorf("no enabled route has this key")
	case r.Kind != api.RoutePlaybook:
		return nil, api.Invalid("route", "must be a playbook, since an agent route needs an agent to drive each task")
	}
	return r, nil
}

// NotGranted refuses an employee a route.
func NotGranted(key string) *api.Error {
	return api.RouteDenied.Errorf("route %s is not granted to this employee; an administrator can grant it", key)
}

// Keep checks values from which a task will be made later, and returns them in a form
// that no change of locale alters. Its errors are *route.FieldError.
func (p Preparer) Keep(given api.Params) (api.Params, error) {
	values, _, err := p.Prepare(route.Message{}, given)
	if err != nil {
		return nil, err
	}
	if len(p.Files(values)) > 0 {
		return nil, &route.FieldError{Field: "params", Message: "must name no file, because an upload is not kept until its task is made"}
	}
	return p.Exact(values), nil
}

// Revision returns a route's present revision, or 0 if there is no such route.
func (set *Set) Revision(key string) int64 {
	if r := set.byKey[key]; r != nil {
		return r.Revision()
	}
	return 0
}
