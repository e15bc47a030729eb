package mcp_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// openChannel binds a channel to the lane's owner, grants her the stock route, and returns the channel's token.
func (l *lane) openChannel(origin string) (*api.Channel, string) {
	ambittest.Call(l.t, l.Admin.Client, api.SaveRoute, api.RouteChange{Key: "stock", RouteDefinition: sampleerp.StockRoute(origin)})
	ambittest.Call(l.t, l.Admin.Client, api.GrantRoute, api.AccountRoute{ID: l.owner.ID, Key: "stock"})
	channel := ambittest.Call(l.t, l.Admin.Client, api.CreateChannel, api.NewChannel{Name: "agent", AccountID: &l.owner.ID})
	return channel, ambittest.Call(l.t, l.owner.Client, api.MintChannelToken, api.ByID{ID: channel.ID}).Token
}

func TestAChannelHasTheTaskAndBrowserTools(t *testing.T) {
	l := startLane(t)
	channel, token := l.openChannel(sampleerp.PublicOrigin)
	s := connect(t, l.URL, token)
	wantTools(t, s, "list_routes", "submit_task", "get_task", "finish_task", "browser_snapshot", "browser_screenshot", "browser_navigate",
		"browser_click", "browser_type", "browser_select_option", "browser_press_key", "browser_scroll", "await_approval")

	if routes := call[api.List[api.Route]](s, "list_routes", nil).Items; len(routes) != 1 {
		t.Errorf("list_routes: %+v", routes)
	}
	if got := s.refused("submit_task", arguments{"text": "check stock"}); got.Field != "idempotency_key" {
		t.Errorf("without a key: %v", got)
	}
	request := arguments{"text": "check stock", "idempotency_key": "todo 7"}
	task := call[api.Task](s, "submit_task", request)
	if again := call[api.Task](s, "submit_task", request); again.ID != task.ID {
		t.Error("the same key made a second task")
	}
	if got := s.refused("browser_snapshot", arguments{"task_id": task.ID}); got.Code != api.TaskNotRunning {
		t.Errorf("before the confirmation: %v", got)
	}

	ambittest.Call(t, l.Admin.Client, api.UpdateChannel, api.ChannelChange{ID: channel.ID, Enabled: new(false)})
	if status, answer := l.post(token, listTools); status != http.StatusForbidden {
		t.Errorf("a disabled channel: %d %s", status, answer)
	}
	ambittest.Call(t, l.owner.Client, api.MintChannelToken, api.ByID{ID: channel.ID})
	l.wantUnauthenticated(token)
}

func TestEveryToolIsFitForAModel(t *testing.T) {
	l := startLane(t, everyVerb...)
	_, channelToken := l.openChannel(sampleerp.PublicOrigin)
	for _, token := range []string{l.endpoint.Token, channelToken} {
		for name, tool := range connect(t, l.URL, token).tools() {
			schema, _ := api.Marshal(tool.InputSchema)
			if strings.Contains(string(schema), "$ref") || strings.Contains(string(schema), `"type":[`) {
				t.Errorf("%s: the schema does not stand alone: %s", name, schema)
			}
			for argument, field := range tool.InputSchema.(map[string]any)["properties"].(map[string]any) {
				if field := field.(map[string]any); field["type"] == nil || (field["description"] == nil && field["enum"] == nil) {
					t.Errorf("%s: %s is not explained: %v", name, argument, field)
				}
			}
		}
	}
}
