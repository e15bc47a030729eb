package api

// Entity is an AuthZEN subject or resource.
type Entity struct {
	Type string `json:"type" doc:"account for a subject, route for a resource."`
	ID   string `json:"id" doc:"An account's id or username, or a route's key."`
}

// AccessAction is an AuthZEN action.
type AccessAction struct {
	Name string `json:"name" doc:"execute."`
}

// Evaluation asks whether an account may execute a route.
type Evaluation struct {
	Subject  Entity       `json:"subject"`
	Action   AccessAction `json:"action"`
	Resource Entity       `json:"resource"`
}

// AccessDecision answers an Evaluation.
type AccessDecision struct {
	Decision bool           `json:"decision"`
	Context  map[string]any `json:"context,omitzero" doc:"Holds the error of a batch item that was incomplete."`
}

// Evaluate is the Access Evaluation API of OpenID AuthZEN 1.0.
var Evaluate = define[Evaluation, AccessDecision](Spec{
	Name: "access.evaluate", Service: Authz, Method: "POST", Path: "/access/v1/evaluation", AddsNoWork: true,
	Summary:     "Ask whether an account may execute a route",
	Description: "True if the account is an active employee and is granted the route. Anything unknown is false.",
	Callers:     People, Permission: AuthzEvaluate, Lenient: true, JSONOnly: true,
})

// PartialEvaluation is an item of a batch. What it leaves out is taken from the batch.
type PartialEvaluation struct {
	Subject  *Entity       `json:"subject,omitzero"`
	Action   *AccessAction `json:"action,omitzero"`
	Resource *Entity       `json:"resource,omitzero"`
}

// EvaluationOptions steer a batch.
type EvaluationOptions struct {
	Semantic string `json:"evaluations_semantic,omitzero" enum:"execute_all,deny_on_first_deny,permit_on_first_permit"`
}

// Evaluations is a batch of questions. With no items it is one question.
type Evaluations struct {
	PartialEvaluation
	Evaluations []PartialEvaluation `json:"evaluations,omitzero" maxItems:"1000"`
	Options     EvaluationOptions   `json:"options,omitzero"`
}

// AccessDecisions answers a batch in order, or one question with Decision.
type AccessDecisions struct {
	Evaluations []AccessDecision `json:"evaluations,omitzero"`
	Decision    *bool            `json:"decision,omitzero"`
}

// EvaluateMany is the Access Evaluations API of OpenID AuthZEN 1.0.
var EvaluateMany = define[Evaluations, AccessDecisions](Spec{
	Name: "access.evaluate_many", Service: Authz, Method: "POST", Path: "/access/v1/evaluations", AddsNoWork: true,
	Summary: "Ask several questions at once", Callers: People, Permission: AuthzEvaluate, MaxBody: MaxEvaluationsBytes,
	Lenient: true, Partial: true, JSONOnly: true,
})

// DecisionPoint is AuthZEN's metadata document.
type DecisionPoint struct {
	PolicyDecisionPoint string `json:"policy_decision_point"`
	Evaluation          string `json:"access_evaluation_endpoint"`
	Evaluations         string `json:"access_evaluations_endpoint"`
}

// DiscoverDecisionPoint tells AuthZEN clients where to ask.
var DiscoverDecisionPoint = define[Empty, DecisionPoint](Spec{
	Name: "access.discover", Service: Gateway, Method: "GET", Path: "/.well-known/authzen-configuration",
	Summary: "Read the AuthZEN discovery document", Callers: Anyone,
})
