package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
)

// Check refuses rules that cannot run, and spells out the default action.
func Check(list []api.RoutingRule) ([]api.RoutingRule, error) {
	if len(list) > api.MaxRoutingRules {
		return nil, api.Invalid("rules", "a webhook may have at most %d", api.MaxRoutingRules)
	}
	checked := append([]api.RoutingRule{}, list...)
	for i := range checked {
		rule := &checked[i]
		field := fmt.Sprintf("rules[%d]", i)
		if rule.Action == "" {
			rule.Action = api.RuleQueue
		}
		if rule.Action == api.RuleQueue {
			if err := scope.CheckQueue(field+".queue", rule.Queue); err != nil {
				return nil, err
			}
		} else if rule.Queue != "" {
			return nil, api.Invalid(field+".queue", "does not go with the action %s", rule.Action)
		}
		if len(rule.When) > api.MaxRuleBytes {
			return nil, api.Invalid(field+".when", "is longer than %d bytes", api.MaxRuleBytes)
		}
		if _, err := compiled(rule.When); err != nil {
			return nil, api.Invalid(field+".when", "%v", err)
		}
	}
	return checked, nil
}

// Verdict is what is to be done with a delivery.
type Verdict struct {
	Action string
	// Queue is where the delivery goes, or would have gone if it were not held.
	Queue string
	// Rule counts from 1, and is 0 if none decided.
	Rule int
	// Reason is the code for why the delivery is quarantined.
	Reason string
	// Detail says why in words. It may quote the payload.
	Detail string
}

// Routing holds all that decides where a webhook's deliveries go.
type Routing struct {
	Rules []api.RoutingRule
	// Queue takes what no rule matches.
	Queue string
	// Granted is the union of webhook_queues over the owner's active endpoints.
	Granted []string
	// Reviewed skips the rules that quarantine: the owner has looked at the delivery.
	Reviewed bool
}

// Route decides where one delivery goes: on arrival, on release from the quarantine, or in a trial of the rules.
func (r Routing) Route(event string, payload []byte) Verdict {
	verdict := Verdict{Action: api.RuleQueue, Queue: r.Queue}
	index, err := r.match(event, payload)
	verdict.Rule = index + 1
	switch {
	case err != nil:
		return verdict.hold(api.HeldByFault, fmt.Sprintf("rule %d faulted: %.300s", verdict.Rule, strings.ToValidUTF8(err.Error(), "?")))
	case index < 0:
	case r.Rules[index].Action == api.RuleQuarantine:
		return verdict.hold(api.HeldByRule, fmt.Sprintf("rule %d quarantines it", verdict.Rule))
	case r.Rules[index].Action == api.RuleDrop:
		return Verdict{Action: api.RuleDrop, Rule: verdict.Rule}
	default:
		verdict.Queue = r.Rules[index].Queue
	}
	if !slices.Contains(r.Granted, verdict.Queue) {
		return verdict.hold(api.HeldNotGranted, fmt.Sprintf("no active endpoint has the queue %s among its webhook_queues", verdict.Queue))
	}
	return verdict
}

func (v Verdict) hold(reason, detail string) Verdict {
	v.Action = api.RuleQuarantine
	v.Reason = reason
	v.Detail = detail
	return v
}

func (r Routing) match(event string, payload []byte) (int, error) {
	conditions := make([]*Condition, len(r.Rules))
	for i, rule := range r.Rules {
		if r.Reviewed && rule.Action == api.RuleQuarantine {
			rule.When = "false"
		}
		var err error
		if conditions[i], err = compiled(rule.When); err != nil {
			return i, err
		}
	}
	return FirstMatch(conditions, event, payload)
}

// maxCompiled bounds the cache of compiled conditions, which starts again when full.
const maxCompiled = 1024

var cache = struct {
	sync.Mutex
	conditions map[string]*Condition
}{conditions: map[string]*Condition{}}

func compiled(text string) (*Condition, error) {
	cache.Lock()
	defer cache.Unlock()
	if condition, ok := cache.conditions[text]; ok {
		return condition, nil
	}
	condition, err := Compile(text)
	if err != nil {
		return nil, err
	}
	if len(cache.conditions) >= maxCompiled {
		clear(cache.conditions)
	}
	cache.conditions[text] = condition
	return condition, nil
}
