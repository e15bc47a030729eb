package browsergrants

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// The names under which a card's details and its picture are sealed.
const (
	detailsField    = "details"
	screenshotField = "screenshot"
)

// details are what a task's card shows besides its action.
type details struct {
	api.CardContext
	TaskText      string            `json:"task_text,omitzero"`
	Kinds         []api.RequestKind `json:"kinds,omitzero"`
	HasScreenshot bool              `json:"has_screenshot,omitzero"`
}

// sealDetails prepares what the request's card will show, if it gets one.
func (s *server) sealDetails(r *request, in *internalapi.TaskActionRequest) error {
	if len(in.Card.Screenshot) > api.MaxCardPictureBytes {
		return api.TooLarge.Errorf("the card's picture is above %d KiB", api.MaxCardPictureBytes>>10)
	}
	shown := details{CardContext: in.Card.CardContext, TaskText: in.TaskText, HasScreenshot: len(in.Card.Screenshot) > 0}
	if len(r.kinds) > 0 {
		shown.Kinds = in.Gate.Kinds
	}
	encoded, err := api.Marshal(shown)
	if err != nil {
		return err
	}
	// The rest of the details, and a worker's own way of counting, get as much again.
	if len(encoded) > 2*api.MaxCardBytes {
		return api.TooLarge.Errorf("the card's values and requests are above %d KiB", api.MaxCardBytes>>10)
	}
	r.details = s.Vault.Seal(r.id, detailsField, encoded)
	if shown.HasScreenshot {
		r.screenshot = s.Vault.Seal(r.id, screenshotField, in.Card.Screenshot)
	}
	return nil
}

func (s *server) openDetails(card *store.Approval) (shown details, err error) {
	err = s.Vault.OpenJSON(card.ID, detailsField, card.Details, &shown)
	return shown, err
}

// addDetails completes a card's view.
func (s *server) addDetails(view *api.Approval, card *store.Approval) error {
	shown, err := s.openDetails(card)
	for i := range shown.Requests {
		shown.Requests[i].URL = wording.Address(shown.Requests[i].URL)
	}
	if cause := shown.Cause; cause != nil {
		facts := wording.Addresses(api.ActionFacts{Action: cause.Action, Page: view.Page, Element: cause.Element})
		shown.Cause = &api.CardCause{Action: facts.Action, Element: facts.Element}
	}
	view.CardContext = shown.CardContext
	view.TaskText = shown.TaskText
	view.HasScreenshot = shown.HasScreenshot && !card.PicturePruned
	if s.Config.TaskGrantsEnabled {
		view.RequestKinds = shown.Kinds
	}
	return err
}

func (s *server) getScreenshot(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.File, error) {
	owner := caller.Account.ID
	sealed, err := store.New(s.DB.With(pg.As(owner))).GetScreenshot(ctx, store.GetScreenshotParams{
		ApprovalID: in.ID,
		OwnerID:    owner,
		HolderID:   onlyHolder(caller),
	})
	if err != nil {
		return nil, err
	}
	image, err := s.Vault.Open(in.ID, screenshotField, sealed)
	return &api.File{Body: image}, err
}
