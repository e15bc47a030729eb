package clientcmd

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) workerCredentialCommands() []*cobra.Command {
	return []*cobra.Command{
		command.New("create NAME", "Mint a worker credential and print its token, once", func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.CreateWorkerCredential, api.NewWorkerCredential{Name: args[0]}, func(minted *api.WorkerCredential) {
				a.Note("This token is shown once. Give it to `ambit worker` as AMBIT_WORKER_TOKEN.")
				a.Say("%s", minted.Token)
			})
		}),
		listCommand(a, "list", "List your worker credentials, with each worker's state", api.ListWorkerCredentials, nil, command.Table[api.WorkerCredential]{
			Header: "ID,NAME,STATE,LAST SEEN,VERSION,APPS",
			Empty:  "You have no worker credential. `ambit worker create NAME` mints one.",
			Row: func(credential api.WorkerCredential) []string {
				lastSeen := cmp.Or(whenIf(credential.LastSeenAt), "never")
				return []string{credential.ID.String(), credential.Name, string(credential.State), lastSeen, credential.Version, signInsCell(credential.Apps)}
			},
		}),
		command.New("revoke CREDENTIAL", "Revoke a worker credential, by name or id, and disconnect its worker", func(ctx context.Context, args []string) error {
			id, err := idByName(ctx, a, api.ListWorkerCredentials, "worker credential", args[0],
				func(credential api.WorkerCredential) (uuid.UUID, string) { return credential.ID, credential.Name })
			if err != nil {
				return err
			}
			return perform(ctx, a, api.RevokeWorkerCredential, api.ByID{ID: id}, says[api.Empty](a, "Revoked the credential."))
		}),
	}
}

func signInsCell(apps []api.AppSignIn) string {
	cells := make([]string, len(apps))
	for i, app := range apps {
		switch {
		case app.SignedIn:
			cells[i] = app.Title + " (signed in)"
		case app.Account == "":
			cells[i] = app.Title + " (you have no account)"
		default:
			cells[i] = app.Title + " (not signed in as " + app.Account + ")"
		}
	}
	return command.Commas(cells)
}
