package demo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// playStockCheck is the second half: an agent drives Mei's browser, as far as she agrees.
func (d *demo) playStockCheck(ctx context.Context) error {
	d.heading("2. An agent works in Mei's browser, and the server decides each action")
	if err := d.setUpAgent(ctx); err != nil {
		return err
	}
	if err := d.setSites(ctx, d.stockSite()); err != nil {
		return err
	}
	d.say("Mei", "vends the agent an endpoint with a webhook, and puts %s on her website list", d.stockSite())
	ctx, cancel := context.WithTimeout(ctx, 2*sceneTimeout)
	defer cancel()
	if err := d.postTicket(ctx, d.newTicket("Leeds", 6)); err != nil {
		return err
	}
	for _, scene := range []func(context.Context) error{
		d.agent.takeTodo, d.confirmAgentTask, d.agent.awaitBrowser, d.countOnOneApproval, d.deleteStillAsks, d.removingTheSiteStops, d.agent.finish, d.checkStock,
	} {
		if err := scene(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) stockSite() api.Site { return api.Site{Origin: d.site.URL, PathPrefix: stockPath} }

func (d *demo) confirmAgentTask(ctx context.Context) error {
	d.say("Mei", "confirms")
	_, err := client.Call(ctx, d.mei.Client, api.ConfirmTask, api.ByID{ID: d.agent.task.ID})
	return err
}

func (d *demo) countOnOneApproval(ctx context.Context) error {
	return d.withOneCard(ctx, d.agent.countStock, func(card *api.Approval) (api.ApprovalResolution, error) {
		offer := card.TaskGrantOffer
		if offer == nil {
			return api.ApprovalResolution{}, errors.New("the card offers no task grant")
		}
		d.say("Mei", "allows it for this task: up to %d harmless actions in %d minutes, under %s", offer.MaxActions, offer.DurationSeconds/60, offer.Site)
		return api.ApprovalResolution{Decision: api.ApproveForTask, TaskGrant: &offer.Site}, nil
	})
}

func (d *demo) deleteStillAsks(ctx context.Context) error {
	before := len(d.erp.Stock())
	return d.withOneCard(ctx, d.agent.retireItem, func(*api.Approval) (api.ApprovalResolution, error) {
		if len(d.erp.Stock()) != before {
			return api.ApprovalResolution{}, errors.New("the item was deleted before Mei had answered")
		}
		d.say("Mei", "allows it once")
		return api.ApprovalResolution{Decision: api.ApproveOnce}, nil
	})
}

func (d *demo) removingTheSiteStops(ctx context.Context) error {
	const note = "That is all for today."
	if err := d.setSites(ctx); err != nil {
		return err
	}
	grants, err := client.Call(ctx, d.mei.Client, api.ListTaskGrants, api.GrantQuery{Status: "all", TaskID: d.agent.task.ID})
	if err != nil {
		return err
	}
	if len(grants.Items) != 1 || grants.Items[0].EndReason == nil || *grants.Items[0].EndReason != api.GrantScopeRemoved {
		return fmt.Errorf("removing the site should have ended the task's one grant: %+v", grants.Items)
	}
	d.report.GrantedActions = grants.Items[0].ActionsUsed
	d.say("Mei", "takes the site off her list, which ends the grant at once: %d actions ran on that one approval", d.report.GrantedActions)
	err = d.withOneCard(ctx, d.agent.browseOn, func(card *api.Approval) (api.ApprovalResolution, error) {
		if card.TaskGrantOffer != nil {
			return api.ApprovalResolution{}, errors.New("a site that is off the list was offered")
		}
		d.say("Mei", "denies it")
		return api.ApprovalResolution{Decision: api.DenyAction, Note: note}, nil
	})
	if !errors.Is(err, errDenied) || !strings.Contains(err.Error(), note) {
		return errors.Join(errors.New("the agent should have been denied, with Mei's note"), err)
	}
	d.say("Agent", "is %v", err)
	return nil
}

// withOneCard has the agent do something that must ask Mei exactly once, and gives her answer.
func (d *demo) withOneCard(ctx context.Context, work func(context.Context) error, answer func(*api.Approval) (api.ApprovalResolution, error)) error {
	asked := false
	d.agent.asked = func(ctx context.Context, id uuid.UUID) error {
		card, err := d.showCard(ctx, id)
		if err != nil {
			return err
		}
		if asked {
			return errors.New("an action asked that the grant should have covered")
		}
		asked = true
		resolution, err := answer(card)
		if err != nil {
			return err
		}
		resolution.ID = id
		_, err = client.Call(ctx, d.mei.Client, api.ResolveApproval, resolution)
		return err
	}
	if err := work(ctx); err != nil || asked {
		return err
	}
	return errors.New("an action ran without asking Mei")
}

func (d *demo) showCard(ctx context.Context, id uuid.UUID) (*api.Approval, error) {
	card, err := client.Call(ctx, d.mei.Client, api.GetApproval, api.ApprovalWait{ID: id})
	if err != nil {
		return nil, err
	}
	what := "to " + card.Action.URL
	if card.Element != nil && len(card.Element.Labels) > 0 {
		what = fmt.Sprintf("%s %q", card.Element.Role, card.Element.Labels[0])
	}
	d.say("Ambit", "asks Mei: %s %s? %s", card.Action.Kind, what, card.Detail)
	return card, nil
}

// checkStock compares the task's output with what the ERP itself has.
func (d *demo) checkStock(context.Context) error {
	ticket := d.agent.ticket
	want := map[string]string{ticket.Retire: "deleted"}
	for _, item := range d.erp.Stock() {
		if item.Name == ticket.Retire || slices.Contains(ticket.Count, item.Name) {
			want[item.Name] = strconv.Itoa(item.OnHand)
		}
	}
	if task := d.agent.task; task.Status != api.TaskSucceeded || !maps.Equal(task.Output, want) {
		return fmt.Errorf("task %d is %s with %v, and the ERP holds %v", task.Number, task.Status, task.Output, want)
	}
	d.report.DeletedItem = ticket.Retire
	d.say("Sample ERP", "agrees with all %d counts, and no longer holds the %s", len(ticket.Count), ticket.Retire)
	return nil
}
