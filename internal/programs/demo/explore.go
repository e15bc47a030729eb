package demo

import (
	"context"
	"errors"
	"sync"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// stayUp leaves a playbook and an agent's task for a person to confirm, and reports what happens to them until ctx ends.
func (d *demo) stayUp(ctx context.Context) error {
	d.heading("Your turn: two tasks are waiting for Mei")
	plainSite, err := sampleerp.ServeHTTP(ctx, d.erp)
	if err != nil {
		return err
	}
	d.onExit(plainSite.Close)
	order, err := d.sendMessage(ctx, "order 40 x Zinc rivet, 6 x Copper gasket for Kestrel Tooling")
	if err != nil {
		return err
	}
	if err := errors.Join(d.setSites(ctx, d.stockSite()), d.postTicket(ctx, d.newTicket("Porto", 8))); err != nil {
		return err
	}
	if err := d.agent.takeTodo(ctx); err != nil {
		return err
	}

	shown := d.password
	if d.Settings.AdminPassword != d.password {
		shown = "(as in AMBIT_ADMIN_PASSWORD)"
	}
	d.heading("Open the console at %s and sign in", d.URL)
	d.say("Employee", "username %-6s password %s", d.mei.Username, d.password)
	d.say("Team lead", "username %-6s password %s", d.lead.Username, d.password)
	d.say("Administrator", "username %-6s password %s", d.Settings.AdminUsername, shown)
	d.heading("See the results in the sample ERP at %s (any account, password %s).\nPress Ctrl-C to stop.\n\n", plainSite.URL, sampleerp.Password)

	d.exploring.Store(true)
	var watchers sync.WaitGroup
	watchers.Go(func() { d.followOrder(ctx, order) })
	watchers.Go(func() { d.followAgent(ctx) })
	watchers.Wait()
	<-ctx.Done()
	return nil
}

func (d *demo) followOrder(ctx context.Context, task *api.Task) {
	switch task, err := d.awaitOutcome(ctx, task); {
	case ctx.Err() != nil:
	case err != nil:
		d.say("Sales chat", "lost sight of its task: %v", err)
	case task.Status == api.TaskSucceeded:
		d.say("Sales chat", "is told: order number %s", task.Output["order_number"])
	default:
		d.say("Sales chat", "is told: %v", unexpectedStatus(task))
	}
}

// followAgent runs the agent's script with a person in Mei's place, who may answer anything.
func (d *demo) followAgent(ctx context.Context) {
	d.agent.asked = func(ctx context.Context, id uuid.UUID) error {
		_, err := d.showCard(ctx, id)
		return err
	}
	for _, scene := range []func(context.Context) error{d.agent.awaitBrowser, d.agent.countStock, d.agent.retireItem, d.agent.finish} {
		if err := scene(ctx); err != nil {
			if ctx.Err() == nil {
				d.agent.giveUp(ctx, err)
			}
			return
		}
	}
}
