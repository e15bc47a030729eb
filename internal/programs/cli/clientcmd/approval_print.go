package clientcmd

import (
	"fmt"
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
		if card.TaskGrantOffer != nil {
			answer = strings.Replace(answer, "|", "|task|", 1)
		}
	}
	a.Fields(
		"Card", card.ID.String(), "Status", string(card.Status), "From", card.Requester,
		"Action", wording.English.Action(card.Action, card.Element).String(),
		"Page", wording.Address(card.Page.URL), "Page title", quotePageText(card.Page.Title), "In dialog", quotePageText(element.Dialog),
		"In frame", wording.Address(element.FrameURL), "Leads to", wording.Address(element.TargetURL),
		"Why", card.Detail, "For the task", describeOffer(card.TaskGrantOffer), "Note", card.Note, "Expires", expires, "Answer", answer,
	)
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

func describeOffer(offer *api.GrantOffer) string {
	if offer == nil {
		return ""
	}
	return fmt.Sprintf("up to %d harmless actions on %s in %d minutes", offer.MaxActions, offer.Site, offer.DurationSeconds/60)
}
