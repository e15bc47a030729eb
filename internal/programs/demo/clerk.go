package demo

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// clerk plays an employee of the made-up month, and a worker that speaks the protocol without a browser.
type clerk struct {
	*person
	channel    *client.Client
	credential uuid.UUID
	link       *link.Link
	lease      api.Lease
}

// addClerks returns Mei and then her colleagues, each with a worker's connection.
func (d *demo) addClerks(ctx context.Context) ([]*clerk, error) {
	clerks := []*clerk{{person: d.mei, channel: d.chat}}
	for _, names := range colleagues {
		colleague, err := d.addPerson(ctx, names[0], names[1], api.RoleUser)
		if err != nil {
			return nil, err
		}
		channel, err := d.openChannel(ctx, colleague, "Chat with "+names[1])
		if err != nil {
			return nil, err
		}
		clerks = append(clerks, &clerk{person: colleague, channel: channel})
	}
	for _, c := range clerks {
		credential, err := client.Call(ctx, c.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "Old laptop"})
		if err != nil {
			return nil, err
		}
		if c.link, err = link.Dial(d.NATS, credential.Token, d.Log); err != nil {
			return nil, err
		}
		d.onExit(c.link.Close)
		c.credential = credential.ID
		c.lease.InstanceID = uuid.NewString()
	}
	return clerks, nil
}

// play takes a task as far as its planned outcome.
func (c *clerk) play(ctx context.Context, past pastTask) (id uuid.UUID, err error) {
	var task *api.Task
	if past.sender != "" {
		task, err = send(ctx, c.channel, past.text, past.sender)
	} else {
		task, err = client.Call(ctx, c.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: past.text}})
	}
	if err != nil {
		return id, err
	}
	switch past.outcome {
	case api.TaskAwaitingConfirmation:
	case api.TaskCancelled:
		_, err = client.Call(ctx, c.Client, api.CancelTask, api.ByID{ID: task.ID})
	default:
		_, err = client.Call(ctx, c.Client, api.ConfirmTask, api.ByID{ID: task.ID})
		if err == nil && past.outcome != api.TaskQueued {
			err = c.work(ctx, task, past)
		}
	}
	return task.ID, err
}

func (c *clerk) work(ctx context.Context, task *api.Task, past pastTask) error {
	beat, err := link.Call(ctx, c.link, api.WorkerHeartbeat, api.HeartbeatRequest{
		InstanceID: c.lease.InstanceID, ERPAccount: c.ERPAccount, Steps: route.Kinds(), StepFields: route.AddedFields(),
	})
	if err != nil {
		return err
	}
	c.lease.Epoch = beat.Epoch
	if _, err := link.Call(ctx, c.link, api.WorkerClaim, api.ClaimRequest{Lease: c.lease}); err != nil {
		return err
	}
	result := api.ResultRequest{Lease: c.lease, TaskID: task.ID, Outcome: api.TaskFailed}
	switch past.outcome {
	case api.TaskFailed:
		result.Error = "The ERP showed its maintenance page."
		result.FailedStep = new(1)
	case api.TaskOutcomeUnknown:
		result.Error = "The ERP did not answer after the click."
		result.FailedStep = new(route.Count(task.Steps) - 2)
	default:
		result.Outcome = api.TaskSucceeded
		result.Output = past.output
	}
	for i, step := range route.Flatten(task.Steps) {
		if step.Write && past.outcome != api.TaskFailed {
			if _, err := link.Call(ctx, c.link, api.WorkerStep, api.StepRequest{Lease: c.lease, TaskID: task.ID, Step: i}); err != nil {
				return err
			}
		}
	}
	_, err = link.Call(ctx, c.link, api.WorkerResult, result)
	return err
}

// leave frees the lease for a real worker, and leaves no credential behind.
func (c *clerk) leave(ctx context.Context) error {
	_, goodbyeErr := link.Call(ctx, c.link, api.WorkerGoodbye, c.lease)
	c.link.Close()
	_, err := client.Call(ctx, c.Client, api.RevokeWorkerCredential, api.ByID{ID: c.credential})
	return errors.Join(goodbyeErr, err)
}
