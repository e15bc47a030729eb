package scopes

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

var todoStates = []string{api.TodoPending, api.TodoLeased, api.TodoDone, api.TodoDead, api.TodoDiscarded}

func (s *scopes) listTodos(ctx context.Context, caller *auth.Caller, in *api.TodoQuery) (*api.List[api.Todo], error) {
	q := s.read(caller)
	filter := store.ListTodosParams{
		OwnerID:  caller.Account.ID,
		States:   todoStates,
		Before:   paging.Before(in.Cursor),
		RowLimit: paging.RowLimit(in.Limit),
	}
	if in.State != "" {
		filter.States = []string{in.State}
	}
	var err error
	if in.Queue != "" {
		filter.Queues = []string{in.Queue}
		err = requireQueue(caller, in.Queue)
	} else {
		filter.Queues, _, err = visibleQueues(ctx, q, caller)
	}
	if err != nil {
		return nil, err
	}
	rows, err := q.ListTodos(ctx, filter)
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.Todo) (api.Todo, uuid.UUID, error) {
		todo, err := s.viewTodo(row)
		return *todo, row.ID, err
	})
}

func (s *scopes) getTodo(ctx context.Context, caller *auth.Caller, in *api.TodoID) (*api.TodoWithPayload, error) {
	q := s.read(caller)
	row, err := findTodo(ctx, q, caller, in.ID)
	if err != nil {
		return nil, err
	}
	payload, err := s.storedPayload(ctx, q, store.GetDeliveryParams{OwnerID: row.OwnerID, WebhookID: row.WebhookID, ID: row.ID})
	if err != nil {
		return nil, err
	}
	todo, err := s.viewTodo(row)
	return &api.TodoWithPayload{Todo: *todo, TodoPayload: payload}, err
}

func (s *scopes) requeueTodo(ctx context.Context, caller *auth.Caller, in *api.TodoID) (*api.Todo, error) {
	return s.moveTodo(ctx, caller, in.ID, audit.TodoRequeued, "only a dead letter can be requeued", func(q *store.Queries) (store.Todo, error) {
		return q.RequeueTodo(ctx, store.RequeueTodoParams{OwnerID: caller.Account.ID, ID: in.ID})
	})
}

func (s *scopes) discardTodo(ctx context.Context, caller *auth.Caller, in *api.TodoID) (*api.Todo, error) {
	return s.moveTodo(ctx, caller, in.ID, audit.TodoWasDiscarded, "only a dead or pending one can be discarded", func(q *store.Queries) (store.Todo, error) {
		return q.DiscardTodo(ctx, store.DiscardTodoParams{OwnerID: caller.Account.ID, ID: in.ID})
	})
}

// moveTodo changes a todo's state and records that. update must find no row if the todo is in
// the wrong state, and rule then tells the caller which states would do.
func (s *scopes) moveTodo(ctx context.Context, caller *auth.Caller, id uuid.UUID, event audit.EventType, rule string, update func(*store.Queries) (store.Todo, error)) (*api.Todo, error) {
	var moved store.Todo
	err := s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		todo, err := findTodo(ctx, q, caller, id)
		if err != nil {
			return err
		}
		moved, err = update(q)
		if errors.Is(err, api.NotFound) {
			return api.Conflict.Errorf("the todo is %s, and %s", todo.State, rule)
		}
		if err != nil {
			return err
		}
		return s.record(ctx, tx, caller, event, id, audit.Data{"queue": todo.Queue, "by_endpoint": caller.Kind == api.EndpointToken})
	})
	if err != nil {
		return nil, err
	}
	return s.viewTodo(moved)
}

func findTodo(ctx context.Context, q *store.Queries, caller *auth.Caller, id uuid.UUID) (store.Todo, error) {
	todos, err := q.GetTodos(ctx, store.GetTodosParams{OwnerID: caller.Account.ID, Ids: []uuid.UUID{id}})
	if err != nil {
		return store.Todo{}, err
	}
	if len(todos) == 0 || !reachesQueue(caller, todos[0].Queue) {
		return store.Todo{}, api.NotFound.Errorf("none of your queues has a todo with this id")
	}
	return todos[0], nil
}

func (s *scopes) viewTodo(row store.Todo) (*api.Todo, error) {
	note, err := s.Vault.Open(row.ID, noteField, row.Note)
	return &api.Todo{
		ID:         row.ID,
		Queue:      row.Queue,
		State:      row.State,
		Attempt:    int(row.Attempt),
		Event:      row.Event,
		WebhookID:  row.WebhookID,
		EndpointID: row.EndpointID,
		Note:       string(note),
		Size:       int(row.Size),
		DueAt:      row.DueAt,
		CreatedAt:  row.CreatedAt,
	}, err
}
