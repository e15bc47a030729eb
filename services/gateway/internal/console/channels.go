package console

import (
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

func showChannels(v *visit) error {
	channels, err := call(v, api.ListChannels, v.page())
	if err != nil {
		return err
	}
	return v.show("channels", v.t("Channels"), view{"Channels": channels.Items, "Pager": v.pager(channels.NextCursor)})
}

// suggestEmployees lists the employees who match what has been typed, and to whom a channel can be bound.
func suggestEmployees(v *visit) error {
	accounts, err := call(v, api.ListAccounts, api.AccountQuery{Search: v.field("search")})
	if err != nil {
		return err
	}
	bindable := slices.DeleteFunc(accounts.Items, func(a api.Account) bool { return !a.Active || a.Role == api.RoleAdmin || a.ERPAccount == "" })
	return v.result("employee-options", bindable)
}

// chosenEmployee returns the account that the form names, or nil if it names none.
func (v *visit) chosenEmployee() (id *uuid.UUID, err error) {
	if username := v.field("employee"); username != "" {
		accounts, err := call(v, api.ListAccounts, api.AccountQuery{Username: username})
		if err != nil {
			return nil, err
		}
		if len(accounts.Items) == 0 {
			return nil, v.mistake("employee", v.t("Nobody has this username."))
		}
		id = &accounts.Items[0].ID
	}
	return id, nil
}

func createChannel(v *visit) error {
	employee, err := v.chosenEmployee()
	if err == nil {
		_, err = call(v, api.CreateChannel, api.NewChannel{Name: v.field("name"), AccountID: employee})
	}
	return v.done(v.rewordUnbindable(err), v.t("Channel created. Its employee makes its token."))
}

func updateChannel(v *visit) error {
	employee, err := v.chosenEmployee()
	if err == nil {
		_, err = call(v, api.UpdateChannel, api.ChannelChange{
			ID: v.id(), Name: new(v.field("name")), AccountID: employee, Unbind: employee == nil,
			Enabled: new(employee != nil && v.field("enabled") != ""),
		})
	}
	return v.done(v.rewordUnbindable(err), v.t("Saved."))
}

func (v *visit) rewordUnbindable(err error) error {
	return reword(err, api.Conflict, v.t("A channel needs an active employee who has an ERP account."))
}
