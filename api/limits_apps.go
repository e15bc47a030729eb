package api

// Limits on apps.
const (
	// MaxApps is how many apps a deployment may have.
	MaxApps = 100
	// MaxAppBytes is the largest app, as JSON.
	MaxAppBytes = 32 << 10
	// MaxAppRules is the most reads, and the most writes, of one app.
	MaxAppRules = 100
)
