package api

import "time"

// Limits on routes.
const (
	// MaxRoutes is how many routes a deployment may have.
	MaxRoutes = 1000
	// MaxRouteBytes is the largest route, as JSON.
	MaxRouteBytes = 256 << 10
	// MaxFileBytes is the largest file of a route or of rules, which leaves room for indentation and comments.
	MaxFileBytes = 8 * MaxRouteBytes
	// MaxRouteTitle is the most characters in a route's title.
	MaxRouteTitle = 200
	// MaxRouteOrigins is the most origins of one route.
	MaxRouteOrigins = 32
	// MaxRoutePatterns is the most match patterns of one route.
	MaxRoutePatterns = 32
	// MaxRouteParams is the most parameters of one route.
	MaxRouteParams = 64
	// MaxRouteSteps is the most steps of one playbook, counting those inside others.
	MaxRouteSteps = 200
	// MaxStepDepth is how many steps a step may stand inside.
	MaxStepDepth = 8
	// MaxPatternLength is the most characters in one of a route's patterns.
	MaxPatternLength = 1000
	// MaxStepFieldLength is the most characters in one field of a step.
	MaxStepFieldLength = 4096
	// DefaultStepTimeout is how long a step waits for its page or element, unless it says otherwise.
	DefaultStepTimeout = 15 * time.Second
	// MaxStepTimeout is the longest that a step may wait.
	MaxStepTimeout = 10 * time.Minute
	// DefaultPlaybookTimeout is how long one run of a playbook may take, unless its route says otherwise.
	DefaultPlaybookTimeout = 5 * time.Minute
	// DefaultAgentTimeout is how long one run of an agent task may take, unless its route says otherwise.
	DefaultAgentTimeout = time.Hour
	// MaxTaskTimeout is the longest run that a route may allow.
	MaxTaskTimeout = 8 * time.Hour
)

// Limits on tasks.
const (
	// MaxTaskText is the most characters in a request's text, and in each of its parameters.
	MaxTaskText = 8192
	// MaxListItems is the most items of one list parameter.
	MaxListItems = 500
	// MaxFilledStepsBytes is how much a task's parameters may add to its steps.
	MaxFilledStepsBytes = 256 << 10
	// MaxRunSteps is the most steps of one run, counting those inside an each once for every item.
	MaxRunSteps = 20_000
	// MaxRunBytes is how much the items of its lists may add to all those steps.
	MaxRunBytes = 4 << 20
	// TimePerItemStep is how much a task's deadline grows with each step that it takes for an item.
	TimePerItemStep = 3 * time.Second
	// MaxTaskOutputBytes is the largest output of a task, as JSON.
	MaxTaskOutputBytes = 256 << 10
	// MaxTaskErrorLength is how many characters of a worker's failure reason are kept.
	MaxTaskErrorLength = 2000
	// MaxScreenshotBytes is the largest picture of a task's last page.
	MaxScreenshotBytes = 2 << 20
	// MaxTaskPageBytes is the size at which a page of tasks or routes ends early, so that it fits one reply.
	MaxTaskPageBytes = 2 << 20
	// MaxLateResults is how many refused results are kept as evidence on one task.
	MaxLateResults = 10
	// MaxTaskHistory is how many of its latest changes a task shows. The audit log has all.
	MaxTaskHistory = 400
	// MaxTaskWrites is how many of its latest writes a task shows.
	MaxTaskWrites = 2000
	// MaxWorkerLosses is how many times a task may lose its worker before it fails.
	MaxWorkerLosses = 3
	// TaskWaitLimit is how long a task may wait unconfirmed, queued or blocked before it is cancelled.
	TaskWaitLimit = 24 * time.Hour
)

// Limits on workers.
const (
	// MaxWorkerCredentials is how many live worker credentials an employee may hold.
	MaxWorkerCredentials = 50
	// WriteAcknowledgementLife is how long after announcing a write a worker may carry it out.
	WriteAcknowledgementLife = 5 * time.Second
	// WorkerAdmissionTimeout is how long NATS waits for agentbus to check a worker's token. A refusal that comes sooner means that the token is not valid.
	WorkerAdmissionTimeout = 5 * time.Second
	// BeatsPerLease is how many heartbeats a worker is told to send before it would turn stale.
	BeatsPerLease = 4
)

// Limits on the dashboard.
const (
	// DefaultDashboardDays is how many days a report covers unless it is given a first day.
	DefaultDashboardDays = 30
	// MaxDashboardDays is the most days that a report covers.
	MaxDashboardDays = 3660
	// MaxDashboardRequest is how many characters of a request a report shows.
	MaxDashboardRequest = 500
	// MaxDashboardEmployees is how many of the busiest employees a report counts one by one.
	MaxDashboardEmployees = 100
	// MaxDashboardStuck is how many of the tasks that are stuck longest a report lists.
	MaxDashboardStuck = 20
	// DashboardExportRows is how many rows an export holds in memory at once.
	DashboardExportRows = 1000
	// StuckAfter is how long a task waits before the dashboard calls it stuck.
	StuckAfter = time.Hour
)
