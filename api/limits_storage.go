package api

import "time"

// Quotas of each owner. The server's settings can change those in bytes.
const (
	// MaxWaitingTodos is how many todos and dead letters may wait for one owner before deliveries are held.
	MaxWaitingTodos = 1_000_000
	// DefaultTodoQuotaBytes is how much payload may wait for one owner before deliveries are held.
	DefaultTodoQuotaBytes = 2 << 30
	// DefaultCardQuotaBytes is how much one employee's cards of the last 24 hours may take.
	DefaultCardQuotaBytes = 256 << 20
	// QuotaNoticePercent is how full a quota is when its owner is told.
	QuotaNoticePercent = 80
	// RefusalNoticeLifetime is how long an owner is told of deliveries that were refused.
	RefusalNoticeLifetime = 7 * 24 * time.Hour
	// MaxDiscardedTodos is how many todos one call discards.
	MaxDiscardedTodos = 5000
	// FreeDenialRecords is how many of an employee's refused requests are audited one by one, for each reason. After that one in ten minutes is, with a count.
	FreeDenialRecords = 100
)
