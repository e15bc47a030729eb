package api

import (
	"time"

	"github.com/google/uuid"
)

// Limits on held requests and on what a card shows.
const (
	// MaxHeldRequests is how many write requests of one task may wait for the employee. Further ones are not sent.
	MaxHeldRequests = 100
	// MaxCardValues is how many of a form's values a card shows.
	MaxCardValues = 100
	// MaxCardText is how many characters of a value, of a row or of the task's request a card shows.
	MaxCardText = 2000
	// MaxCardBytes is the most that a card's values and requests may take, as JSON.
	MaxCardBytes = 512 << 10
	// MaxCardPictureBytes is the largest picture on a card.
	MaxCardPictureBytes = 1 << 20
	// MaxSuggestedRules is how many suggested rules wait for the administrators.
	MaxSuggestedRules = 500
)

// CardContext is what a card shows besides its action. Secrets are masked in all of it.
type CardContext struct {
	Row    string      `json:"row,omitzero" maxLength:"2000" doc:"The text of the row or list item that holds the element."`
	Values []CardValue `json:"values,omitzero" maxItems:"101" doc:"What the element's form holds. Those that the agent changed come first."`
	// Cause is nil if the page sent the requests by itself.
	Cause    *CardCause    `json:"cause,omitzero" doc:"On a request's card: the agent's action that led to it."`
	Requests []HeldRequest `json:"requests,omitzero" maxItems:"100" doc:"On a request's card: all that approval sends, in order. The action names the last."`
}

// CardValue is one value of a form or of a request.
type CardValue struct {
	Name    string `json:"name" required:"false"`
	Value   string `json:"value" required:"false"`
	Changed bool   `json:"changed,omitzero" doc:"The agent changed it."`
	Was     string `json:"was,omitzero" doc:"What a changed field held before."`
	Secret  bool   `json:"secret,omitzero" doc:"The value is a secret, and is left out."`
	Hidden  bool   `json:"hidden,omitzero" doc:"The page does not show the field."`
}

// CardCause is an action that has run.
type CardCause struct {
	Action  BrowserAction   `json:"action"`
	Element *BrowserElement `json:"element,omitzero"`
}

// HeldRequest is a write request that waits in the browser.
type HeldRequest struct {
	Method string      `json:"method" maxLength:"32"`
	URL    string      `json:"url" maxLength:"8192" doc:"Without its query, whose parameters are among the fields."`
	Fields []CardValue `json:"fields" required:"false"`
}

// RequestKind is what requests have in common that differ only in ids and values.
type RequestKind struct {
	Method string      `json:"method" maxLength:"32"`
	Origin string      `json:"origin" maxLength:"2048"`
	Rule   RequestRule `json:"rule" doc:"The rule under an app's reads that would let them pass."`
	Key    string      `json:"key" maxLength:"64" doc:"The same for requests of one kind. It also covers the names of their fields."`
}

// GetApprovalScreenshot returns a card's picture.
var GetApprovalScreenshot = define[ByID, File](Spec{
	Name: "approval.screenshot", Service: BrowserGrants, Method: "GET", Path: "/v1/approvals/{id}/screenshot",
	Summary: "Read the picture on an approval card", Description: "The control is outlined, and secret fields are painted over.",
	Callers: People, Permission: ApprovalRead, Media: "image/jpeg",
})

// SuggestedRule is a kind of request that an employee allowed for a task, and thinks harmless.
type SuggestedRule struct {
	ID        uuid.UUID   `json:"id" format:"uuid"`
	Origin    string      `json:"origin"`
	Method    string      `json:"method"`
	Rule      RequestRule `json:"rule" doc:"For the reads of the origin's app. It holds no ids or values."`
	Times     int         `json:"times" doc:"How often it was suggested."`
	CreatedAt time.Time   `json:"created_at"`
}

// ListSuggestedRules lists the rules that wait for an administrator.
var ListSuggestedRules = define[Page, List[SuggestedRule]](Spec{
	Name: "suggested_rule.list", Service: BrowserGrants, Method: "GET", Path: "/v1/suggested-rules",
	Summary: "List the rules that employees have suggested for apps", Callers: People, Permission: RouteManage,
})

// DeleteSuggestedRule takes a suggestion off the list.
var DeleteSuggestedRule = define[ByID, Empty](Spec{
	Name: "suggested_rule.delete", Service: BrowserGrants, Method: "DELETE", Path: "/v1/suggested-rules/{id}", Withdraws: true,
	Summary: "Dismiss a suggested rule", Callers: People, Permission: RouteManage,
})
