package clientcmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

func (a *app) printCard(card *api.Approval) {
	var element api.BrowserElement
	if card.Element != nil {
		element = *card.Element
	}
	var expires, answer string
	if card.Status == api.ApprovalPending {
		expires = when(card.ExpiresAt)
		answer = fmt.Sprintf("ambit approval resolve %s once|deny", card.ID)
		if describeOffer(card) != "" {
			answer = strings.Replace(answer, "|", "|task|", 1)
		}
	}
	pairs := []string{
		"Card", card.ID.String(), "Status", string(card.Status), "From", card.Requester,
		"Action", wording.English.Action(card.Action, card.Element).String(),
	}
	a.Fields(slices.Concat(pairs, contextFields(card), []string{
		"Page", wording.Address(card.Page.URL), "Page title", quotePageText(card.Page.Title), "In dialog", quotePageText(element.Dialog),
		"In frame", wording.Address(element.FrameURL), "Leads to", wording.Address(element.TargetURL),
		"Why", card.Detail, "For the task", describeOffer(card), "Note", card.Note, "Expires", expires, "Answer", answer,
	})...)
}

// contextFields are what a card shows besides its action, as pairs of a label and a text.
func contextFields(card *api.Approval) (pairs []string) {
	if card.Cause != nil {
		pairs = append(pairs, "Follows from", wording.English.Action(card.Cause.Action, card.Cause.Element).String())
	}
	pairs = append(pairs, "Task's request", quotePageText(card.TaskText), "In the row", quotePageText(card.Row))
	pairs = append(pairs, valueFields(card.Values)...)
	for _, request := range card.Requests {
		pairs = append(pairs, "Sends", request.Method+" "+wording.Address(request.URL))
		pairs = append(pairs, valueFields(request.Fields)...)
	}
	if card.HasScreenshot {
		pairs = append(pairs, "Picture", fmt.Sprintf("`ambit approval screenshot %s FILE` saves it.", card.ID))
	}
	return pairs
}

func valueFields(values []api.CardValue) (pairs []string) {
	sorted := wording.SortValues(values)
	for _, value := range slices.Concat(sorted.First, sorted.Rest) {
		label := "Value"
		text := strconv.Quote(value.Value)
		if value.Secret {
			text = "(secret)"
		}
		if value.Changed {
			label = "Changed by agent"
		}
		if value.Was != "" {
			text += ", was " + strconv.Quote(value.Was)
		}
		pairs = append(pairs, label, strconv.Quote(value.Name)+" = "+text)
	}
	return pairs
}

// quotePageText quotes what a page says, so that it cannot pass for Ambit's own words.
func quotePageText(text string) string {
	if text == "" {
		return ""
	}
	return strconv.Quote(text)
}

// actionCell words an action for a table.
func actionCell(action api.BrowserAction, element *api.BrowserElement, width int) string {
	return clipPastHost(wording.English.Action(action, element).String(), action.URL, width)
}

func addressCell(address string, width int) string {
	return clipPastHost(wording.Address(address), address, width)
}

// clipPastHost clips text that shows an address, but never within its host: the
// start of erp.example.com.other.example.net would name another site.
func clipPastHost(text, address string, width int) string {
	origin, _ := weburl.Origin(address)
	if at := strings.Index(text, origin); at >= 0 {
		const slashAndEllipsis = 3
		width = max(width, at+len(origin)+slashAndEllipsis)
	}
	return clip(text, width)
}

// describeOffer says what a card's answer "task" allows. It is empty if the card has no such answer.
func describeOffer(card *api.Approval) string {
	var kinds []string
	for _, kind := range card.RequestKinds {
		kinds = append(kinds, wording.Kind(kind))
	}
	if len(kinds) > 0 {
		return "requests of this kind, whatever their values: " + strings.Join(kinds, "; ")
	}
	offer := card.TaskGrantOffer
	if offer == nil {
		return ""
	}
	return fmt.Sprintf("up to %d harmless actions on %s in %d minutes", offer.MaxActions, offer.Site, offer.DurationSeconds/60)
}
