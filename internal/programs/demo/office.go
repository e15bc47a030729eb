package demo

import (
	"context"
	"errors"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// cleanupTimeout bounds each call that undoes the demo's changes to an existing deployment.
const cleanupTimeout = 20 * time.Second

// office is the people and the credentials of the story.
type office struct {
	// password is that of everyone whom the demo creates.
	password   string
	nameSuffix string
	// opened is when the story began, by the database's clock.
	opened time.Time

	admin *client.Client
	// mei is the employee in whose browser the story runs.
	mei  *person
	lead *person
	// chat is the token of her chat channel.
	chat *client.Client
	// webhook feeds the queue of her agent.
	webhook *api.WebhookWithSecret
	agent   *agent
}

// person is an account that is signed in.
type person struct {
	api.Account
	*client.Client
}

func (d *demo) openOffice(ctx context.Context) (err error) {
	if d.admin, err = d.signIn(ctx, d.Settings.AdminUsername, d.Settings.AdminPassword); err != nil {
		return err
	}
	undoOnExit(d, api.SignOut, api.Empty{})
	for _, route := range routes(d.site.URL) {
		if _, err := client.Call(ctx, d.admin, api.SaveRoute, route); err != nil {
			return err
		}
		route.Enabled = new(false)
		undoOnExit(d, api.SaveRoute, route)
	}
	if d.mei, err = d.addPerson(ctx, "mei", "Mei Lin", api.RoleUser); err != nil {
		return err
	}
	d.opened = d.mei.CreatedAt
	if !d.Once {
		if d.lead, err = d.addPerson(ctx, "lena", "Lena Fischer", api.RoleTeamLead); err != nil {
			return err
		}
	}
	if d.chat, err = d.openChannel(ctx, d.mei, "Sales chat"); err != nil {
		return err
	}
	d.say("Administrator", "saves %d task types, grants them to Mei and binds a chat channel to her", len(routes(d.site.URL)))
	return nil
}

func (d *demo) signIn(ctx context.Context, username, password string) (*client.Client, error) {
	session, err := client.Call(ctx, d.gateway, api.SignIn, api.Login{Username: username, Password: password})
	if err != nil {
		return nil, err
	}
	return d.gateway.WithToken(session.Token), nil
}

// addPerson creates an account, grants it every route and signs it in.
func (d *demo) addPerson(ctx context.Context, username, name string, role api.Role) (*person, error) {
	username += d.nameSuffix
	account, err := client.Call(ctx, d.admin, api.CreateAccount, api.NewAccount{
		Username:    username,
		Password:    d.password,
		Role:        role,
		DisplayName: name,
		ERPAccount:  username,
	})
	if err != nil {
		return nil, err
	}
	undoOnExit(d, api.UpdateAccount, api.AccountChange{ID: account.ID, Active: new(false)})
	for _, route := range routes(d.site.URL) {
		if _, err := client.Call(ctx, d.admin, api.GrantRoute, api.AccountRoute{ID: account.ID, Key: route.Key}); err != nil {
			return nil, err
		}
	}
	signedIn, err := d.signIn(ctx, username, d.password)
	return &person{*account, signedIn}, err
}

// openChannel binds a new channel to an employee, who mints its token.
func (d *demo) openChannel(ctx context.Context, employee *person, name string) (*client.Client, error) {
	channel, err := client.Call(ctx, d.admin, api.CreateChannel, api.NewChannel{Name: name, AccountID: &employee.ID})
	if err != nil {
		return nil, err
	}
	undoOnExit(d, api.UpdateChannel, api.ChannelChange{ID: channel.ID, Enabled: new(false)})
	secret, err := client.Call(ctx, employee.Client, api.MintChannelToken, api.ByID{ID: channel.ID})
	if err != nil {
		return nil, err
	}
	return d.gateway.WithToken(secret.Token), nil
}

// undoOnExit has the administrator switch off, at the end, what the demo added to a deployment that outlives it.
func undoOnExit[In, Out any](d *demo, op api.Op[In, Out], in In) {
	if d.databaseURL != "" {
		return
	}
	d.onExit(func() {
		ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
		defer cancel()
		if _, err := client.Call(ctx, d.admin, op, in); err != nil {
			d.Log.Warn("the demo could not tidy up after itself", "operation", op.Name, "error", err)
		}
	})
}

// setSites replaces Mei's website list.
func (d *demo) setSites(ctx context.Context, sites ...api.Site) error {
	list, err := client.Call(ctx, d.mei.Client, api.GetSites, api.Empty{})
	if errors.Is(err, api.NotFound) {
		return errors.New("this deployment has task grants switched off, by BROWSER_TASK_GRANTS_ENABLED")
	}
	if err == nil {
		_, err = client.Call(ctx, d.mei.Client, api.PutSites, api.SiteList{Revision: list.Revision, Scopes: sites})
	}
	return err
}
