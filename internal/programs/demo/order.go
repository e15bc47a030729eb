package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// playOrder is the first half: a playbook, from a chat message to a record in the ERP and back.
func (d *demo) playOrder(ctx context.Context) error {
	const customer = "Harbour Lane Cycles"
	lines := []sampleerp.Line{{Quantity: 12, Item: "Steel bearing"}, {Quantity: 200, Item: "Brass washer"}, {Quantity: 4, Item: "Nylon pulley"}}
	var asked []string
	for _, line := range lines {
		asked = append(asked, fmt.Sprintf("%d x %s", line.Quantity, line.Item))
	}
	ctx, cancel := context.WithTimeout(ctx, sceneTimeout)
	defer cancel()
	d.heading("1. A chat message becomes one order in the ERP")

	if _, err := d.sendMessage(ctx, "pay every open invoice"); !errors.Is(err, api.RouteUnknown) {
		return fmt.Errorf("a message that matches no task type was answered with: %w", err)
	}
	d.say("Ambit", "refuses it: it matches no task type")
	task, err := d.sendMessage(ctx, fmt.Sprintf("order %s for %s", strings.Join(asked, ", "), customer))
	if err != nil {
		return err
	}
	d.say("Ambit", "matches %q, which Mei is granted, and shows her task %d:", task.RouteTitle, task.Number)
	d.showJob(task)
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
	if len(orders) != 1 || orders[0].Number != d.report.OrderNumber || !slices.Equal(orders[0].Lines, lines) ||
		orders[0].Customer != customer || orders[0].CreatedBy != d.mei.ERPAccount {
		return fmt.Errorf("the ERP should hold exactly that order, and holds %+v", orders)
	}
	d.say("Sample ERP", "holds exactly one order: %s, %d lines for %s, created by %s", orders[0].Number, len(lines), customer, orders[0].CreatedBy)
	return nil
}

// showJob tells what the employee is asked to confirm: the values, the lines, and the steps.
func (d *demo) showJob(task *api.Task) {
	job := wording.English.Job(*task)
	for _, value := range job.Values {
		d.say("", "%s: %s", value.Label, value.Text)
	}
	for _, list := range job.Lists {
		for _, item := range list.Items {
			d.say("", "%5s  %s", item.Cells[0].Text, item.Cells[1].Text)
		}
	}
	for _, line := range wording.Outline(task.Steps) {
		d.say("", "%s", line)
	}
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
