package api

// Limits of the web console.
const (
	// MaxConsoleFormBytes leaves room for the largest route once a browser has percent-encoded it.
	MaxConsoleFormBytes = 4 * MaxRouteBytes
	// MaxConsoleChoices is the most items that the console reads of a list that it shows without pages.
	MaxConsoleChoices = 5000
	// MaxInboxCards is how many of the oldest cards and tasks the inbox shows at once.
	MaxInboxCards = 50
	// MaxInboxCount is the highest number on the inbox's badge.
	MaxInboxCount = 99
	// MaxShownPayloadBytes is how much of a delivery's payload a page shows.
	MaxShownPayloadBytes = 64 << 10
	// MaxChartBars is the most bars in the dashboard's chart. A longer report puts several days in each.
	MaxChartBars = 92
)
