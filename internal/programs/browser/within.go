package browser

import (
	"context"
	"fmt"
)

// Scope is the part of a page to which a query is limited, such as a dialog or the row that holds a text.
type Scope struct {
	Role     string `json:"role"`
	Name     string `json:"name"`
	Selector string `json:"selector"`
	Text     string `json:"text"`
}

func (s Scope) String() string {
	holder := Query{Role: s.Role, Name: s.Name, Selector: s.Selector}
	switch {
	case s.Text == "":
		return "the " + holder.String()
	case holder == Query{}:
		return fmt.Sprintf("a row that holds %q", s.Text)
	}
	return fmt.Sprintf("the %s that holds %q", holder, s.Text)
}

// localQuery returns the query for one frame. If the frame itself lies within the scope, all that it holds does.
func (f *frame) localQuery(ctx context.Context, query Query) Query {
	for owner := f.owner; owner != nil && query.Within != (Scope{}); owner = owner.frame.owner {
		if inside, _ := invoke[bool](ctx, owner.frame, "isInScope", owner.id, query.Within); inside {
			query.Within = Scope{}
		}
	}
	return query
}
