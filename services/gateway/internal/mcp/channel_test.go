package mcp_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// openChannel binds a channel to the fixture's owner, grants her the stock route, and returns the channel's token.
func (f *fixture) openChannel(origin string) (*api.Channel, string) {
	ambittest.Call(f.t, f.Admin.Client, api.SaveRoute, api.RouteChange{Key: "stock", RouteDefinition: sampleerp.StockRoute(origin)})
	ambittest.Call(f.t, f.Admin.Client, api.GrantRoute, api.AccountRoute{ID: f.owner.ID, Key: "stock"})
	channel := ambittest.Call(f.t, f.Admin.Client, api.CreateChannel, api.NewChannel{Name: "agent", AccountID: &f.owner.ID})
	return channel, ambittest.Call(f.t, f.owner.Client, api.MintChannelToken, api.ByID{ID: channel.ID}).Token
}

func TestAChannelHasTheTaskAndBrowserTools(t *testing.T) {
	f := startFixture(t)
	channel, token := f.openChannel(sampleerp.PublicOrigin)
	s := connect(t, f.URL, token)
	wantTools(t, s, "list_routes", "submit_task", "get_task", "finish_task", "browser_snapshot", "browser_screenshot", "browser_navigate",
		"browser_click", "browser_type", "browser_select_option", "browser_press_key", "browser_scroll", "await_approval",
		"browser_fill_form", "browser_hover", "browser_drag", "browser_wait_for", "browser_find", "browser_file_upload", "browser_download",
		"browser_navigate_back", "browser_tabs", "browser_read", "browser_edit", "browser_handle_dialog")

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

	ambittest.Call(t, f.Admin.Client, api.UpdateChannel, api.ChannelChange{ID: channel.ID, Enabled: new(false)})
	if status, answer := f.post(token, listTools); status != http.StatusForbidden {
		t.Errorf("a disabled channel: %d %s", status, answer)
	}
	ambittest.Call(t, f.owner.Client, api.MintChannelToken, api.ByID{ID: channel.ID})
	f.wantUnauthenticated(token)
}

func TestEveryToolIsFitForAModel(t *testing.T) {
	f := startFixture(t, everyVerb...)
	_, channelToken := f.openChannel(sampleerp.PublicOrigin)
	for _, token := range []string{f.endpoint.Token, channelToken} {
		for name, tool := range connect(t, f.URL, token).tools() {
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
