package clientcmd

import (
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

var channelTable = command.Table[api.Channel]{
	Header: "ID,NAME,EMPLOYEE,ENABLED,TOKEN", Empty: "There is no channel for you. An administrator adds one with `ambit channel create`.",
	Row: func(c api.Channel) []string {
		return []string{c.ID.String(), c.Name, c.Username, yesNo(c.Enabled), yesNo(c.HasToken)}
	},
}

func (a *app) channelCommand() *cobra.Command {
	return command.Group("channel", "Manage the channels through which chat bots and agents ask for tasks",
		a.channelCreate(),
		listCommand(a, "list", "List the channels, or as an employee those bound to you", api.ListChannels, nil, channelTable),
		a.channelChange("bind CHANNEL EMPLOYEE", "Bind a channel to an employee; the previous employee's token ends",
			func(ctx context.Context, change *api.ChannelChange, args []string) error {
				id, err := a.accountID(ctx, args[1])
				change.AccountID = &id
				return err
			}),
		a.channelSet("unbind CHANNEL", "Take a channel from its employee, and disable it", api.ChannelChange{Unbind: true}),
		a.channelSet("enable CHANNEL", "Let a bound channel send tasks", api.ChannelChange{Enabled: new(true)}),
		a.channelSet("disable CHANNEL", "Refuse a channel's token until it is enabled again", api.ChannelChange{Enabled: new(false)}),
		a.channelChange("rename CHANNEL NAME", "Rename a channel", func(_ context.Context, change *api.ChannelChange, args []string) error {
			change.Name = &args[1]
			return nil
		}),
		command.New("token CHANNEL", "Mint your channel's token and print it, once; the previous one ends", func(ctx context.Context, args []string) error {
			id, err := a.channelID(ctx, args[0])
			if err != nil {
				return err
			}
			return perform(ctx, a, api.MintChannelToken, api.ByID{ID: id}, func(minted *api.ChannelSecret) {
				a.Note("This token is shown once. Any earlier token of this channel has ended.")
				a.Say("%s", minted.Token)
			})
		}),
	)
}

func (a *app) printChannel(c *api.Channel) { channelTable.Print(a.App, []api.Channel{*c}) }

func (a *app) channelCreate() *cobra.Command {
	var employee string
	cmd := command.New("create NAME", "Create a channel", func(ctx context.Context, args []string) error {
		in := api.NewChannel{Name: args[0]}
		if employee != "" {
			id, err := a.accountID(ctx, employee)
			if err != nil {
				return err
			}
			in.AccountID = &id
		}
		return perform(ctx, a, api.CreateChannel, in, a.printChannel)
	})
	cmd.Flags().StringVar(&employee, "employee", "", "the username of the employee as whom its tasks run")
	return cmd
}

func (a *app) channelChange(use, short string, fill func(context.Context, *api.ChannelChange, []string) error) *cobra.Command {
	return command.New(use, short, func(ctx context.Context, args []string) (err error) {
		var change api.ChannelChange
		if err := fill(ctx, &change, args); err != nil {
			return err
		}
		if change.ID, err = a.channelID(ctx, args[0]); err != nil {
			return err
		}
		return perform(ctx, a, api.UpdateChannel, change, a.printChannel)
	})
}

func (a *app) channelSet(use, short string, fixed api.ChannelChange) *cobra.Command {
	return a.channelChange(use, short, func(_ context.Context, change *api.ChannelChange, _ []string) error {
		*change = fixed
		return nil
	})
}

func (a *app) channelID(ctx context.Context, idOrName string) (uuid.UUID, error) {
	return idByName(ctx, a, api.ListChannels, "channel", idOrName, func(c api.Channel) (uuid.UUID, string) { return c.ID, c.Name })
}
