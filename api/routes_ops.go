package api

// The refusals of intake.
var (
	RouteDenied    = defineCode("route_denied", 403, "The employee is not granted this route.")
	RouteUnknown   = defineCode("route_unknown", 422, "The request matches no enabled route.")
	RouteAmbiguous = defineCode("route_ambiguous", 422, "The request matches more than one enabled route.")
)

// RouteChange is the input of SaveRoute.
type RouteChange struct {
	Key string `json:"-" path:"key"`
	RouteDefinition
}

// SaveRoute creates or replaces a route.
var SaveRoute = define[RouteChange, Route](Spec{
	Name: "route.save", Service: AgentBus, Method: "PUT", Path: "/v1/routes/{key}",
	Summary: "Create or replace a route", Description: "Tasks that exist keep the route as it was when they arrived.",
	Callers: People, Permission: RouteManage, MaxBody: 2 * MaxRouteBytes, Errors: []Code{Conflict},
})

// ByRouteKey is the input of an operation that names one route.
type ByRouteKey struct {
	Key string `json:"-" path:"key"`
}

// GetRoute reads one route.
var GetRoute = define[ByRouteKey, Route](Spec{
	Name: "route.get", Service: AgentBus, Method: "GET", Path: "/v1/routes/{key}",
	Summary: "Read a route", Description: "Needs route.manage, or task.read and a grant of the route.",
	Callers: People, Permission: RouteManage, OrPermission: TaskRead,
})

// ListRoutes lists all routes for an administrator, and the granted ones for an employee.
var ListRoutes = define[Page, List[Route]](Spec{
	Name: "route.list", Service: AgentBus, Method: "GET", Path: "/v1/routes",
	Summary: "List routes", Description: "With route.manage, all of them. With task.read, the enabled ones that you are granted.",
	Callers: People, Permission: RouteManage, OrPermission: TaskRead,
})

// ListChannelRoutes lists what a channel may ask for.
var ListChannelRoutes = define[Page, List[Route]](Spec{
	Name: "agentbus.routes", Service: AgentBus, Method: "GET", Path: "/v1/agentbus/routes",
	Summary: "List the kinds of task that this channel's employee may run",
	Description: "A task's text must be found by a `match` pattern of exactly one route. A playbook route runs its fixed steps; " +
		"on an agent route, the sender drives the browser once the employee has confirmed.",
	Callers: ChannelToken, Tool: "list_routes",
})

// RouteSample is a message to try against the routes.
type RouteSample struct {
	Text string `json:"text" minLength:"1" maxLength:"8192"`
}

// RouteMatch is what intake would make of a message.
type RouteMatch struct {
	Outcome string            `json:"outcome" enum:"matched,unknown,ambiguous,invalid" doc:"invalid: one route matches, but its parameters do not fit."`
	Routes  []RouteName       `json:"routes" doc:"Every enabled route that matches."`
	Params  map[string]string `json:"params"`
	Lists   map[string][]Item `json:"lists,omitzero"`
	Steps   []Step            `json:"steps"`
	Problem string            `json:"problem" doc:"Why the parameters do not fit."`
}

// RouteName is a route's key and title.
type RouteName struct {
	Key   string `json:"key"`
	Title string `json:"title"`
}

// MatchRoute tries a sample message. It stores nothing.
var MatchRoute = define[RouteSample, RouteMatch](Spec{
	Name: "route.match", Service: AgentBus, Method: "POST", Path: "/v1/route-matches", AddsNoWork: true,
	Summary: "See which route a sample message would match", Callers: People, Permission: RouteManage,
})

// RouteFailures counts failed runs since the route last changed.
type RouteFailures struct {
	Steps     []int64 `json:"steps" doc:"One count for each step, in order."`
	Elsewhere int64   `json:"elsewhere" doc:"Runs that failed at no known step, as at the deadline."`
}

// GetRouteFailures shows where a route breaks, without any task's content.
var GetRouteFailures = define[ByRouteKey, RouteFailures](Spec{
	Name: "route.failures", Service: AgentBus, Method: "GET", Path: "/v1/routes/{key}/failures",
	Summary: "Count a route's failures at each step", Callers: People, Permission: RouteManage,
})
