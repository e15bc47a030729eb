package main

import (
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

type moveKind int

const (
	allowed moveKind = iota
	refused
	// doubtful is an action whose first try went unanswered and whose repeat was denied. It may have spent.
	doubtful
	// revoked takes away the grant or its agent's token.
	revoked
	edited
)

// move is a call on a list or its grant, together with its answer.
type move struct {
	kind moveKind
	// An edit left the list at this revision, with or without the grant's site.
	revision int64
	listed   bool
}

type grantState struct {
	revision        int64
	ended           bool
	spent, doubtful int
}

func (s grantState) after(m move) (legal bool, next grantState) {
	switch m.kind {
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
		s.revision, s.ended = s.revision+1, s.ended || !m.listed
		return m.revision == s.revision, s
	}
	return true, s
}

func (f *findings) checkGrant(round *grantRound, stored *api.TaskGrant, log auditLog) {
	model := porcupine.Model{
		Init: func() any { return grantState{revision: round.revision} },
		Step: func(state, input, _ any) (bool, any) { return state.(grantState).after(input.(move)) },
	}
	made := map[moveKind]int{}
	for _, operation := range round.history {
		made[operation.Input.(move).kind]++
	}
	f.count("grant histories", 1)
	f.count("grants spent to the last action", stored.ActionsUsed/api.MaxGrantActions)
	f.count("actions allowed", made[allowed])
	if verdict := porcupine.CheckOperationsTimeout(model, round.history, time.Minute); verdict != porcupine.Ok {
		f.violate("promises 1 and 3: the history of grant %s, with %d actions allowed, is not linearizable (%s)", round.grant, made[allowed], verdict)
	}
	if stored.ActionsUsed < made[allowed] || stored.ActionsUsed > made[allowed]+made[doubtful] {
		f.violate("promise 3: grant %s counts %d actions, and allowed %d with %d in doubt", round.grant, stored.ActionsUsed, made[allowed], made[doubtful])
	}
	if recorded := log.count(audit.ActionAuthorized, round.grant); recorded != stored.ActionsUsed {
		f.violate("promise 2: grant %s counts %d actions, and %d are on record", round.grant, stored.ActionsUsed, recorded)
	}
}
