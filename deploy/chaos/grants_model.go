package main

import (
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

type callKind int

const (
	// allowed and refused are actions that asked to spend the grant.
	allowed callKind = iota
	refused
	// doubtful is an action whose first try went unanswered and whose repeat was denied. It may have spent.
	doubtful
	// revoked takes away the grant or its agent's token.
	revoked
	// edited changes the website list.
	edited
)

// grantCall is a call that spends or ends a grant, or edits the website list, together with its answer.
type grantCall struct {
	kind callKind
	// An edit left the list at this revision, with or without the grant's site.
	revision int64
	listed   bool
}

// grantState is the model against which a history is checked: a grant that takes one call at a time.
type grantState struct {
	revision int64
	ended    bool
	spent    int
	doubtful int
}

func (s grantState) after(c grantCall) (legal bool, next grantState) {
	switch c.kind {
	case allowed:
		s.spent++
		return !s.ended && s.spent <= api.MaxGrantActions, s
	case refused:
		return s.ended || s.spent+s.doubtful >= api.MaxGrantActions, s
	case doubtful:
		s.doubtful++
	case revoked:
		s.ended = true
	case edited:
		s.revision++
		// Listing the site again does not bring the grant back.
		s.ended = s.ended || !c.listed
		return c.revision == s.revision, s
	}
	return true, s
}

func (f *findings) checkGrant(round *grantRound, stored *api.TaskGrant, log auditLog) {
	model := porcupine.Model{
		Init: func() any { return grantState{revision: round.revision} },
		Step: func(state, input, _ any) (bool, any) { return state.(grantState).after(input.(grantCall)) },
	}
	counts := map[callKind]int{}
	for _, operation := range round.history {
		counts[operation.Input.(grantCall).kind]++
	}
	f.count("grant histories", 1)
	f.count("grants spent to the last action", stored.ActionsUsed/api.MaxGrantActions)
	f.count("actions allowed", counts[allowed])
	if verdict := porcupine.CheckOperationsTimeout(model, round.history, time.Minute); verdict != porcupine.Ok {
		f.violate("promises 1 and 3: the history of grant %s, with %d actions allowed, is not linearizable (%s)", round.grant, counts[allowed], verdict)
	}
	if stored.ActionsUsed < counts[allowed] || stored.ActionsUsed > counts[allowed]+counts[doubtful] {
		f.violate("promise 3: grant %s counts %d actions, and allowed %d with %d in doubt", round.grant, stored.ActionsUsed, counts[allowed], counts[doubtful])
	}
	if recorded := log.count(audit.ActionAuthorized, round.grant); recorded != stored.ActionsUsed {
		f.violate("promise 2: grant %s counts %d actions, and %d are on record", round.grant, stored.ActionsUsed, recorded)
	}
}
