package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

// playOrder is the first half: a playbook, from a chat message to a record in the ERP and back.
func (d *demo) playOrder(ctx context.Context) error {
	const (
		quantity = 12
		customer = "Harbour Lane Cycles"
	)
	ctx, cancel := context.WithTimeout(ctx, sceneTimeout)
	defer cancel()
	d.heading("1. A chat message becomes one order in the ERP")

	if _, err := d.sendMessage(ctx, "pay every open invoice"); !errors.Is(err, api.RouteUnknown) {
		return fmt.Errorf("a message that matches no task type was answered with: %w", err)
	}
	d.say("Ambit", "refuses it: it matches no task type")
	task, err := d.sendMessage(ctx, fmt.Sprintf("order %d for %s", quantity, customer))
	if err != nil {
		return err
	}
	d.say("Ambit", "matches %q, which Mei is granted, and shows her the steps of task %d:", task.RouteTitle, task.Number)
	for i, step := range task.Steps {
		d.say("", "%d. %s", i+1, wording.English.Step(step))
	}
	if _, err := client.Call(ctx, d.mei.Client, api.ConfirmTask, api.ByID{ID: task.ID}); err != nil {
		return err
	}
	d.say("Mei", "confirms")
	if task, err = d.awaitOutcome(ctx, task); err != nil {
		return err
	}
	if task.Status != api.TaskSucceeded {
		return unexpectedStatus(task)
	}
	d.report.OrderNumber = task.Output["order_number"]
	d.say("Worker", "claims the task over NATS and runs the steps in her browser, announcing the write first")
	d.say("Sales chat", "is told: order number %s", d.report.OrderNumber)

	orders := d.erp.Orders()
	if len(orders) != 1 || orders[0].Number != d.report.OrderNumber || orders[0].Quantity != quantity ||
		orders[0].Customer != customer || orders[0].CreatedBy != d.mei.ERPAccount {
		return fmt.Errorf("the ERP should hold exactly that order, and holds %+v", orders)
	}
	d.say("Sample ERP", "holds exactly one order: %s, %d for %s, created by %s", orders[0].Number, quantity, customer, orders[0].CreatedBy)
	return nil
}

func (d *demo) sendMessage(ctx context.Context, text string) (*api.Task, error) {
	d.say("Sales chat", "sends %q", text)
	return send(ctx, d.chat, text, "Noor in sales")
}

func send(ctx context.Context, channel *client.Client, text, sender string) (*api.Task, error) {
	return client.Call(ctx, channel, api.SendMessage, api.ChannelMessage{
		IdempotencyKey: api.NewID().String(), TaskRequest: api.TaskRequest{Text: text, Sender: sender},
	})
}

// awaitOutcome follows a task on the chat channel, as the bot that sent it would.
func (d *demo) awaitOutcome(ctx context.Context, task *api.Task) (*api.Task, error) {
	for slices.Contains([]api.TaskStatus{api.TaskAwaitingConfirmation, api.TaskQueued, api.TaskRunning}, task.Status) {
		next, err := client.Call(ctx, d.chat, api.GetChannelTask, api.TaskWatch{ID: task.ID, Version: task.Version, WaitSeconds: 30})
		if err != nil {
			return nil, fmt.Errorf("task %d is still %s: %w", task.Number, task.Status, err)
		}
		task = next
	}
	return task, nil
}

func unexpectedStatus(task *api.Task) error {
	return fmt.Errorf("task %d is %s (%s) %s", task.Number, task.Status, task.Cause, task.Error)
}
