package console

import (
	"strings"

	"github.com/ambitworks/ambit/api"
)

func showWorkers(v *visit) error {
	workers, err := call(v, api.ListWorkerCredentials, api.Page{Limit: api.MaxWorkerCredentials})
	if err != nil {
		return err
	}
	return v.show("workers", v.t("Workers"), view{
		"Workers": workers.Items, "Command": copyable{v.t("Command"), v.workerCommand("TOKEN")},
	})
}

// workerCommand reaches NATS through the gateway, the one address that every employee's computer is known to reach.
func (v *visit) workerCommand(token string) string {
	command := "AMBIT_WORKER_TOKEN=" + token + " ambit worker --nats " + shellWord(v.config.PublicURL)
	if v.field("identity_url") == "" {
		return command
	}
	return command + " --identity-url " + shellWord(v.field("identity_url")) + " --identity-selector " + shellWord(v.field("identity_selector"))
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func createWorker(v *visit) error {
	if (v.field("identity_url") == "") != (v.field("identity_selector") == "") {
		return v.mistake("identity_selector", v.t("Give both the page and the place on it, or neither."))
	}
	worker, err := call(v, api.CreateWorkerCredential, api.NewWorkerCredential{Name: v.field("name")})
	if err != nil {
		return err
	}
	return v.showSecrets(v.t("Start your worker"),
		v.t("Run this on your own computer, then sign in to the ERP in the browser that opens."),
		copyable{v.t("Command"), v.workerCommand(worker.Token)}, copyable{v.t("Token"), worker.Token})
}

func revokeWorker(v *visit) error {
	_, err := call(v, api.RevokeWorkerCredential, api.ByID{ID: v.id()})
	return v.done(err, v.t("Worker revoked."))
}
