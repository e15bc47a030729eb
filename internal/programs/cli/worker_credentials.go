package cli

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
)

func (a *app) workerCredentialCommands() []*cobra.Command {
	return []*cobra.Command{
		command("create NAME", "Mint a worker credential and print its token, once", func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.CreateWorkerCredential, api.NewWorkerCredential{Name: args[0]}, func(minted *api.WorkerCredential) {
				a.note("This token is shown once. Give it to `ambit worker` as AMBIT_WORKER_TOKEN.")
				a.say("%s", minted.Token)
			})
		}),
		listCommand(a, "list", "List your worker credentials, with each worker's state", api.ListWorkerCredentials, nil, table[api.WorkerCredential]{
			header: "ID,NAME,STATE,LAST SEEN", empty: "You have no worker credential. `ambit worker create NAME` mints one.",
			row: func(credential api.WorkerCredential) []string {
				return []string{credential.ID.String(), credential.Name, string(credential.State), cmp.Or(whenIf(credential.LastSeenAt), "never")}
			},
		}),
		command("revoke CREDENTIAL", "Revoke a worker credential, by name or id, and disconnect its worker", func(ctx context.Context, args []string) error {
			id, err := idByName(ctx, a, api.ListWorkerCredentials, "worker credential", args[0],
				func(credential api.WorkerCredential) (uuid.UUID, string) { return credential.ID, credential.Name })
			if err != nil {
				return err
			}
			return perform(ctx, a, api.RevokeWorkerCredential, api.ByID{ID: id}, says[api.Empty](a, "Revoked the credential."))
		}),
	}
}
