package clientcmd

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) auditCommand(eventTypes []string) *cobra.Command {
	var filter api.AuditQuery
	var since, until string
	query := func(context.Context, []string) (_ api.AuditQuery, err error) {
		if filter.Since, err = parseTime("--since", since, 0); err != nil {
			return filter, err
		}
		filter.Until, err = parseTime("--until", until, 1)
		return filter, err
	}
	list := func(use, short string) *cobra.Command {
		return listCommand(a, use, short, api.ListAudit, query, command.Table[api.Event]{
			Header: "TIME,TYPE,ACTOR,CREDENTIAL,SUBJECT,DATA", Empty: "No event matches.",
			Row: func(event api.Event) []string {
				return []string{when(event.Time), event.Type, event.Actor, credentialOf(event), event.Subject, string(event.Data)}
			},
		})
	}
	cmd := list("audit", "Read the audit log")
	cmd.AddCommand(list("list", "List audit events, newest first"), command.New("export", "Write the matching events as CSV", func(ctx context.Context, args []string) error {
		in, err := query(ctx, args)
		if err != nil {
			return err
		}
		return download(ctx, a, api.ExportAudit, in, a.Out)
	}))
	// The filters go on each command that takes them, since verifying is always of the whole log.
	flags := cmd.Flags()
	flags.StringVar(&filter.Type, "type", "", "one event type")
	flags.StringVar(&filter.Actor, "actor", "", "a username, an account id, or system")
	flags.StringVar(&since, "since", "", "a time, a local day such as 2027-01-31, or how long ago, such as 2h")
	flags.StringVar(&until, "until", "", "like --since; a day counts whole")
	completeFlag(cmd, "type", eventTypes...)
	for _, filtered := range cmd.Commands() {
		filtered.Flags().AddFlagSet(flags)
	}
	cmd.AddCommand(a.auditCheckpoint(), a.auditVerify())
	return cmd
}

func credentialOf(event api.Event) string {
	if event.CredentialID == uuid.Nil {
		return string(event.CredentialKind)
	}
	return string(event.CredentialKind) + ":" + event.CredentialID.String()
}

// parseTime reads a duration before now, a day or an RFC 3339 time. A day means its
// local midnight plus extraDays, so that 1 includes the whole of it.
func parseTime(flag, text string, extraDays int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return time.Now().Add(-ago), nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return day.AddDate(0, 0, extraDays), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, command.Usagef("%s must be like 2027-01-31T09:00:00Z, 2027-01-31 or 2h", flag)
	}
	return at, nil
}
