package api

// ActionKind is what an agent wants to do in a browser.
type ActionKind string

// The kinds of browser action.
const (
	ActionNavigate ActionKind = "navigate"
	ActionClick    ActionKind = "click"
	ActionType     ActionKind = "type"
	ActionSelect   ActionKind = "select"
	ActionCheck    ActionKind = "check"
	ActionPress    ActionKind = "press"
	ActionScroll   ActionKind = "scroll"
	// ActionAcceptDialog answers OK to a page's own confirm dialog, whose
	// message goes in the element's Dialog. It always asks.
	ActionAcceptDialog ActionKind = "accept_dialog"
	// ActionSendRequest sends write requests that a worker's gate has held. No agent can ask for it.
	ActionSendRequest ActionKind = "request"
)

// FieldKind says what a form field holds.
type FieldKind string

// The kinds of form field.
const (
	FieldText        FieldKind = "text"
	FieldSearch      FieldKind = "search"
	FieldMultiline   FieldKind = "multiline"
	FieldPassword    FieldKind = "password"
	FieldOneTimeCode FieldKind = "one_time_code"
	FieldPayment     FieldKind = "payment"
	FieldIdentity    FieldKind = "identity"
	FieldFile        FieldKind = "file"
)

// PressKeys are the keys that a press may name. None of them prints anything,
// so presses cannot get round the limits on typed text.
var PressKeys = []string{
	"Enter", "Tab", "Escape", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown",
	"ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
}

// BrowserAction is one thing that an agent wants to do.
type BrowserAction struct {
	Kind   ActionKind `json:"kind" enum:"navigate,click,type,select,check,press,scroll,accept_dialog,request,hover,double_click,drag,fill_form,edit,upload,download,close_tab" doc:"Those from request on are raised only by a worker that gates its requests."`
	URL    string     `json:"url,omitzero" maxLength:"8192" doc:"Where a navigate or a request goes."`
	Method string     `json:"method,omitzero" maxLength:"32" doc:"The HTTP method of a request."`
	Text   string     `json:"text,omitzero" maxLength:"16384" doc:"What a type or an edit enters, or a prompt is answered."`
	Option string     `json:"option,omitzero" maxLength:"2048" doc:"The visible label that a select chooses."`
	Key    string     `json:"key,omitzero" maxLength:"32" doc:"The key of a press, such as Enter, Tab or ArrowDown."`
	ToolFacts
}

// BrowserPage is the page that the tab shows now.
type BrowserPage struct {
	URL   string `json:"url" minLength:"1" maxLength:"8192"`
	Title string `json:"title,omitzero" maxLength:"2048"`
	Lang  string `json:"lang,omitzero" maxLength:"64" doc:"The language that the page declares."`
}

// BrowserElement is what the live page says about the element acted on.
type BrowserElement struct {
	Role      string    `json:"role,omitzero" maxLength:"64" doc:"The accessibility role, such as button or link."`
	Labels    []string  `json:"labels,omitzero" maxItems:"32" doc:"Every label of the element: accessible name, visible text, title, placeholder."`
	FieldKind FieldKind `json:"field_kind,omitzero" enum:"text,search,multiline,password,one_time_code,payment,identity,file"`
	TargetURL string    `json:"target_url,omitzero" maxLength:"8192" doc:"Where the link or the form leads."`
	FrameURL  string    `json:"frame_url,omitzero" maxLength:"8192" doc:"The address of the frame that holds the element."`
	Dialog    string    `json:"dialog,omitzero" maxLength:"4096" doc:"The title or text of the dialog that holds the element."`
	Download  bool      `json:"download,omitzero" doc:"Whether the element starts a download."`
	Submits   bool      `json:"submits,omitzero" doc:"Whether the action submits a form. Only a search or filter form is covered."`
}

// ActionFacts is everything that an action is judged on.
type ActionFacts struct {
	Action  BrowserAction   `json:"action"`
	Page    BrowserPage     `json:"page"`
	Element *BrowserElement `json:"element,omitzero" doc:"The element acted on; for a press, the one that has focus."`
}

// Site is an entry of a website list.
type Site struct {
	Origin     string `json:"origin" maxLength:"2048" example:"https://erp.example.com" doc:"A public HTTPS origin."`
	PathPrefix string `json:"path_prefix" maxLength:"2048" example:"/stock" doc:"One path segment."`
}

// String returns the address at which the entry starts.
func (s Site) String() string { return s.Origin + s.PathPrefix }
