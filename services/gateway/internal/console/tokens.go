package console

import (
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

func showTokens(v *visit) error {
	var calls errgroup.Group
	tokens := start(&calls, v, api.ListTokens, v.page())
	title := v.t("Tokens")
	channels := &api.List[api.Channel]{}
	if v.can(api.TaskRead) {
		title = v.t("Channels and tokens")
		channels = startAll(&calls, v, api.ListChannels, api.Page{})
	}
	if err := calls.Wait(); err != nil {
		return err
	}
	return v.show("tokens", title, view{
		"Tokens": tokens.Items, "Pager": v.pager(tokens.NextCursor), "Channels": channels.Items,
		"Permissions": slices.DeleteFunc(slices.Clone(v.me.Permissions), func(p api.Permission) bool {
			return !p.Delegable() || p == api.BrowserActionRequest
		}),
	})
}

func createToken(v *visit) error {
	days, err := v.number("days")
	if err != nil {
		return err
	}
	request := api.NewToken{Name: v.field("name"), ExpiresAt: time.Now().AddDate(0, 0, days)}
	for _, permission := range v.r.PostForm["permissions"] {
		request.Permissions = append(request.Permissions, api.Permission(permission))
	}
	if v.field("use") == "agent" {
		request.Permissions = []api.Permission{api.BrowserActionRequest, api.ApprovalRead, api.BrowserGrantRead}
	}
	if len(request.Permissions) == 0 {
		return v.mistake("permissions", v.t("Choose at least one permission."))
	}
	token, err := call(v, api.CreateToken, request)
	if err != nil {
		return err
	}
	return v.showSecrets(token.Name, v.t("Send it as a bearer token, or set it as AMBIT_TOKEN."), copyable{v.t("Token"), token.Token})
}

func revokeToken(v *visit) error {
	_, err := call(v, api.RevokeToken, api.ByID{ID: v.id()})
	return v.done(err, v.t("Token revoked."))
}

func mintChannelToken(v *visit) error {
	secret, err := call(v, api.MintChannelToken, api.ByID{ID: v.id()})
	if err != nil {
		return err
	}
	return v.showSecrets(v.t("Channel token"), v.t("Give it to the bot or agent that sends your tasks."), v.agentAccess(secret.Token)...)
}

func (v *visit) agentAccess(token string) []copyable {
	return []copyable{{v.t("Token"), token}, {v.t("MCP address"), v.config.PublicURL + "/mcp"}}
}
