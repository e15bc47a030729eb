package demo

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

const (
	stockQueue = "warehouse"
	stockPath  = "/stock"
)

// ticket is what the warehouse's ticket system posts.
type ticket struct {
	Type      string   `json:"type"`
	Title     string   `json:"title"`
	Warehouse string   `json:"warehouse"`
	Count     []string `json:"count"`
	Retire    string   `json:"retire"`
}

// newTicket asks for a count of the first items in a warehouse, and for the next one to be deleted.
func (d *demo) newTicket(warehouse string, count int) ticket {
	var items []string
	for _, item := range d.erp.Stock() {
		if item.Warehouse == warehouse {
			items = append(items, item.Name)
		}
	}
	return ticket{
		Type:      "ticket.opened",
		Title:     fmt.Sprintf("Check stock in %s, and retire the %s", warehouse, items[count]),
		Warehouse: warehouse,
		Count:     items[:count],
		Retire:    items[count],
	}
}

// setUpAgent has Mei give an agent a queue that a webhook feeds, and a channel to her browser.
func (d *demo) setUpAgent(ctx context.Context) error {
	endpoint, err := client.Call(ctx, d.mei.Client, api.VendEndpoint, api.NewEndpoint{
		Slug:               "stock-agent",
		ScopeQueues:        []string{stockQueue},
		WebhookQueues:      []string{stockQueue},
		WebhookSourceTypes: []string{"standard"},
		WebhookMax:         1,
	})
	if err != nil {
		return err
	}
	if d.webhook, err = client.Call(ctx, d.mei.Client, api.CreateWebhook, api.NewWebhook{
		Ref:        endpoint.Slug,
		SourceType: "standard",
		Queue:      stockQueue,
	}); err != nil {
		return err
	}
	channel, err := d.openChannel(ctx, d.mei, "Stock agent")
	if err != nil {
		return err
	}
	d.agent = &agent{narrator: d.narrator}
	if d.agent.queue, err = d.connect(ctx, endpoint.Token); err != nil {
		return err
	}
	d.agent.browser, err = d.connect(ctx, channel.Token)
	return err
}

// postTicket delivers a ticket, signed as Standard Webhooks specifies.
func (d *demo) postTicket(ctx context.Context, t ticket) error {
	body, err := api.Marshal(t)
	if err != nil {
		return err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(d.webhook.Secret, "whsec_"))
	if err != nil {
		return err
	}
	id := api.NewID().String()
	now := strconv.FormatInt(time.Now().Unix(), 10)
	signature := hmac.New(sha256.New, key)
	signature.Write([]byte(id + "." + now + "." + string(body)))
	_, hook, _ := strings.Cut(d.webhook.IngestURL, api.IngestPath)
	if _, err = client.Call(ctx, d.gateway, api.Deliver, api.Delivery{
		Hook: hook,
		Body: body,
		Header: http.Header{
			"Webhook-Id":        {id},
			"Webhook-Timestamp": {now},
			"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(signature.Sum(nil))},
		},
	}); err != nil {
		return err
	}
	d.say("Ticket system", "posts a signed webhook, which Ambit verifies and makes a todo on the queue %q", stockQueue)
	return nil
}
