package api

// Limits on receipts.
const (
	// MaxReceiptRequests is how many requests a receipt lists.
	MaxReceiptRequests = 200
	// MaxReceiptFields is how many fields of one request a receipt lists.
	MaxReceiptFields = 100
	// MaxReceiptValue is how many characters of an address, or of a field's name or value, a receipt keeps.
	MaxReceiptValue = 500
	// MaxReceiptBytes is the largest receipt, as JSON.
	MaxReceiptBytes = 256 << 10
	// MaxEarlierReceipts is how many receipts of its earlier runs a task keeps.
	MaxEarlierReceipts = 3
)

// SentRequest is one line of a task's receipt: a write request that left the browser, and how it ended.
type SentRequest struct {
	Step   int         `json:"step" required:"false" doc:"Counted from 0: the playbook's step, or the agent's action, that caused it."`
	Item   int         `json:"item,omitzero" doc:"Inside an each: the item, counted from 1."`
	Method string      `json:"method" required:"false"`
	URL    string      `json:"url" required:"false" doc:"Without its query, whose parameters are among the fields."`
	Fields []SentField `json:"fields" required:"false"`
	Status int         `json:"status" required:"false" doc:"The HTTP status of the answer, or 0 if none came."`
	Error  string      `json:"error,omitzero" doc:"Why it counts as refused or unanswered."`
}

// SentField is one value that a request carried.
type SentField struct {
	Name   string `json:"name" required:"false"`
	Value  string `json:"value" required:"false"`
	Secret bool   `json:"secret,omitzero" doc:"The value was a secret, and is left out."`
}

// EarlierReceipt is what an earlier run of a task sent.
type EarlierReceipt struct {
	Attempt int           `json:"attempt"`
	Receipt []SentRequest `json:"receipt"`
}
