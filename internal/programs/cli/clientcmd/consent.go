package clientcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) consentCommand() *cobra.Command {
	const requestWidth = 60
	return command.Group("consent", "Let a channel or a schedule run a playbook without asking each time",
		a.consentGive(),
		listCommand(a, "list", "List your standing consents and schedules", api.ListConsents,
			func(context.Context, []string) (api.Page, error) { return api.Page{}, nil },
			command.Table[api.StandingConsent]{
				Header: "ID,STATUS,ROUTE,FOR,TASKS,EXPIRES", Empty: "No standing consent is here. `ambit consent give ROUTE` gives one.",
				Row: func(c api.StandingConsent) []string {
					return []string{c.ID.String(), string(c.Status), c.Route, consentSource(c.ConsentTerms, c.ChannelName), tasksUsed(&c), when(c.ExpiresAt)}
				},
			}),
		commandOnID("show ID", "Show a standing consent, with its next and its missed runs", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.GetConsent, api.ByID{ID: id}, a.printConsent)
		}),
		listCommand(a, "tasks ID", "List the tasks that a standing consent has allowed", api.ListConsentTasks,
			func(_ context.Context, args []string) (api.ConsentPage, error) {
				id, err := parseID(args[0])
				return api.ConsentPage{ID: id}, err
			},
			command.Table[api.Task]{
				Header: "NUMBER,STATUS,CREATED,REQUEST", Empty: "It has allowed no task.",
				Row: func(task api.Task) []string {
					return []string{strconv.FormatInt(task.Number, 10), string(task.Status), when(task.CreatedAt), clip(task.Text, requestWidth)}
				},
			}),
		commandOnID("revoke ID", "Revoke a standing consent", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.RevokeConsent, api.ByID{ID: id}, func(c *api.StandingConsent) {
				a.Say("The consent is %s. Its tasks that had not written wait for your confirmation.", c.Status)
			})
		}),
	)
}

func (a *app) consentGive() *cobra.Command {
	var in api.NewStandingConsent
	var channel string
	var days int
	var yes bool
	var patterns, least, most map[string]string
	schedule := api.Schedule{Params: api.Params{}}
	cmd := command.New("give ROUTE", "Give standing consent to a playbook, for a channel or on a schedule", func(ctx context.Context, args []string) error {
		r, err := call(ctx, a, api.GetRoute, api.ByRouteKey{Key: args[0]})
		if err != nil {
			return err
		}
		in.Route = r.Key
		in.RouteUpdatedAt = r.UpdatedAt
		// A whole day, so that running the command twice asks for the same terms and makes one schedule.
		year, month, day := time.Now().Date()
		in.ExpiresAt = time.Date(year, month, day+days+1, 0, 0, 0, 0, time.Local)
		in.Bounds = joinBounds(patterns, least, most)
		if channel == "" {
			in.Schedule = &schedule
		} else {
			id, err := a.channelID(ctx, channel)
			if err != nil {
				return err
			}
			in.ChannelID = &id
		}
		if !yes {
			a.toStderr().printOffer(in.ConsentTerms, r, channel)
		}
		if agreed, err := a.Confirm(ctx, yes, "Let these steps run as you, without being asked each time?"); err != nil {
			return err
		} else if !agreed {
			return errors.New("nothing was changed")
		}
		return perform(ctx, a, api.GiveConsent, in, a.printConsent)
	})
	cmd.Flags().StringVar(&channel, "channel", "", "the name or id of the channel whose requests need no confirmation")
	cmd.Flags().StringVar(&schedule.Cron, "cron", "", `when to run it, such as "30 8 * * mon-fri"`)
	cmd.Flags().StringVar(&schedule.TimeZone, "time-zone", "", "the schedule's time zone; the organization's unless given")
	command.ParamsFlag(cmd, schedule.Params)
	patterns = command.PairsFlag(cmd, "pattern", "RE2 that a whole value must match")
	least = command.PairsFlag(cmd, "min", "a value's least number or first date, or a list's fewest items")
	most = command.PairsFlag(cmd, "max", "a value's greatest number or last date, or a list's most items")
	cmd.Flags().IntVar(&in.MaxTasks, "max-tasks", 0, "how many tasks it may run in all")
	cmd.Flags().IntVar(&days, "days", 30, "how many days it lasts, after today")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	_ = cmd.MarkFlagRequired("max-tasks")
	cmd.MarkFlagsOneRequired("channel", "cron")
	for _, flag := range []string{"cron", "time-zone", "param"} {
		cmd.MarkFlagsMutuallyExclusive("channel", flag)
	}
	return cmd
}

func joinBounds(patterns, least, most map[string]string) map[string]api.Bound {
	bounds := map[string]api.Bound{}
	for _, given := range []map[string]string{patterns, least, most} {
		for name := range given {
			bound := api.Bound{Pattern: patterns[name]}
			if limit, found := least[name]; found {
				bound.Min = limit
			}
			if limit, found := most[name]; found {
				bound.Max = limit
			}
			bounds[name] = bound
		}
	}
	return bounds
}

func consentSource(terms api.ConsentTerms, channel string) string {
	if terms.Schedule == nil {
		return "channel " + channel
	}
	return fmt.Sprintf("%q in %s", terms.Schedule.Cron, cmp.Or(terms.Schedule.TimeZone, "the organization's time zone"))
}

func tasksUsed(c *api.StandingConsent) string {
	return fmt.Sprintf("%d of %d", c.UsedTasks, c.MaxTasks)
}

// describeValues returns the labels and values that say what a consent's tasks may be given.
func describeValues(terms api.ConsentTerms) (pairs []string) {
	if terms.Schedule != nil {
		for _, name := range slices.Sorted(maps.Keys(terms.Schedule.Params)) {
			pairs = append(pairs, "Value "+name, terms.Schedule.Params.Text(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(terms.Bounds)) {
		pairs = append(pairs, "Bound "+name, wording.English.Bound(terms.Bounds[name]))
	}
	if terms.Schedule == nil {
		pairs = append(pairs, "Other values", "anything that the channel sends")
	}
	return pairs
}

func (a *app) printOffer(terms api.ConsentTerms, r *api.Route, channel string) {
	a.Fields(append([]string{
		"Route", r.Title + " (" + r.Key + ")", "For", consentSource(terms, channel), "Tasks", strconv.Itoa(terms.MaxTasks), "Expires", when(terms.ExpiresAt),
	}, describeValues(terms)...)...)
	a.printSteps(r.Steps)
}

func (a *app) printConsent(c *api.StandingConsent) {
	pairs := append([]string{
		"Consent", c.ID.String(), "Status", string(c.Status), "Route", c.RouteTitle + " (" + c.Route + ")",
		"For", consentSource(c.ConsentTerms, c.ChannelName), "Tasks", tasksUsed(c), "Expires", when(c.ExpiresAt),
	}, describeValues(c.ConsentTerms)...)
	for _, at := range c.NextRuns {
		pairs = append(pairs, "Next run", when(at))
	}
	if earlier := c.MissedCount - len(c.Missed); earlier > 0 {
		pairs = append(pairs, "Missed", fmt.Sprintf("%d before these", earlier))
	}
	for _, missed := range c.Missed {
		pairs = append(pairs, "Missed", when(missed.At)+"  "+wording.English.Term("missed", missed.Reason))
	}
	a.Fields(pairs...)
}
