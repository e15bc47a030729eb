package clientcmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
)

func (a *app) printCard(card *api.Approval) {
	var element api.BrowserElement
	if card.Element != nil {
		element = *card.Element
	}
	var expires, answer string
	if card.Status == api.ApprovalPending {
		expires, answer = when(card.ExpiresAt), fmt.Sprintf("ambit approval resolve %s once|deny", card.ID)
		if card.TaskGrantOffer != nil {
			answer = strings.Replace(answer, "|", "|task|", 1)
		}
	}
	a.Fields(
		"Card", card.ID.String(), "Status", string(card.Status), "From", card.Requester,
		"Action", describeBrowserAction(card.Action, card.Element),
		"Page", card.Page.URL, "Page title", pageWords(card.Page.Title), "In dialog", pageWords(element.Dialog),
		"In frame", element.FrameURL, "Leads to", element.TargetURL,
		"Why", card.Detail, "For the task", describeOffer(card.TaskGrantOffer), "Note", card.Note, "Expires", expires, "Answer", answer,
	)
}

// pageWords quotes what a page says, so that it cannot pass for Ambit's own words.
func pageWords(texts ...string) string {
	var quoted []string
	for _, text := range texts {
		if text != "" {
			quoted = append(quoted, strconv.Quote(text))
		}
	}
	return strings.Join(quoted, " / ")
}

func describeBrowserAction(action api.BrowserAction, element *api.BrowserElement) string {
	parts := []string{strings.ReplaceAll(string(action.Kind), "_", " "), action.URL, action.Key, pageWords(action.Text, action.Option)}
	if element != nil {
		if action.Kind == api.ActionType || action.Kind == api.ActionSelect || action.Kind == api.ActionPress {
			parts = append(parts, "in")
		}
		parts = append(parts, element.Role, pageWords(element.Labels...))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func describeOffer(offer *api.GrantOffer) string {
	if offer == nil {
		return ""
	}
	return fmt.Sprintf("up to %d harmless actions on %s in %d minutes", offer.MaxActions, offer.Site, offer.DurationSeconds/60)
}
