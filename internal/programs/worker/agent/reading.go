package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// progress is how far the agent has read one value of a field, from its start and with no gap.
type progress struct {
	value      [sha256.Size]byte
	characters int
}

func (a *agent) find(ctx context.Context, text string) (*api.AgentSnapshot, error) {
	found, err := a.Tab.Search(ctx, text, api.MaxFoundBytes)
	if err != nil {
		return nil, err
	}
	return &api.AgentSnapshot{Page: pageFacts(found.Page), Snapshot: found.Outline, Partial: found.Partial, Origins: a.Task.Origins, Notices: a.takeNotices()}, nil
}

func (a *agent) waitFor(ctx context.Context, query api.AgentQuery) (*api.AgentResult, error) {
	if err := a.mayLook(ctx); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(query.Seconds)*time.Second)
	defer cancel()
	fold := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	var err error
	if query.Text+query.TextGone == "" {
		link.Pause(ctx, time.Duration(query.Seconds)*time.Second)
	} else {
		err = a.Tab.Await(limited, func() error {
			page, err := a.Tab.Overview(limited)
			switch shown := fold(page.Text); {
			case err != nil:
				return err
			case !strings.Contains(shown, fold(query.Text)):
				return browser.PageError("the page does not show the text yet")
			case query.TextGone != "" && strings.Contains(shown, fold(query.TextGone)):
				return browser.PageError("the page still shows the text")
			}
			return nil
		})
	}
	if err != nil && limited.Err() == nil {
		return nil, err
	}
	result := &api.AgentResult{Status: api.AgentDone, Notices: a.takeNotices()}
	if err != nil {
		result.Status = api.AgentFailed
		result.Detail = link.Sentence(err)
	}
	// The task may have been stopped meanwhile.
	return result, a.mayLook(ctx)
}

func (a *agent) readText(ctx context.Context, query api.AgentQuery) (*api.AgentText, error) {
	if err := a.mayLook(ctx); err != nil {
		return nil, err
	}
	element, text, err := a.wholeText(ctx, query)
	if err != nil {
		return nil, err
	}
	characters := []rune(text)
	start := min(query.Offset, len(characters))
	end := min(start+api.MaxReadCharacters, len(characters))
	part := &api.AgentText{Text: string(characters[start:end]), Total: len(characters)}
	if end < len(characters) {
		part.NextOffset = end
	}
	if element != nil && start <= a.readOf(*element, text) {
		a.noteRead(*element, text, end)
	}
	return part, nil
}

// wholeText returns what a query names. The element is nil for a file or the whole page.
func (a *agent) wholeText(ctx context.Context, query api.AgentQuery) (*browser.Element, string, error) {
	switch {
	case query.FileID != uuid.Nil:
		_, content, err := a.files().Read(ctx, query.FileID)
		if err == nil && (!utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0) {
			err = errors.New("the file is not UTF-8 text; GET /v1/tasks/{id}/files/{file_id} gives its bytes")
		}
		return nil, strings.TrimPrefix(string(content), "\ufeff"), err
	case query.Ref == "":
		page, err := a.Tab.Overview(ctx)
		return nil, page.Text, err
	}
	element, err := a.Tab.ByRef(ctx, query.Ref)
	if err != nil {
		return nil, "", err
	}
	text, err := element.WholeText(ctx)
	return element, text, err
}

// readOf returns how many characters of this very value the agent has read.
func (a *agent) readOf(field browser.Element, value string) int {
	if read := a.valuesRead[field]; read.value == sha256.Sum256([]byte(value)) {
		return read.characters
	}
	return 0
}

func (a *agent) noteRead(field browser.Element, value string, characters int) {
	a.valuesRead[field] = progress{value: sha256.Sum256([]byte(value)), characters: max(characters, a.readOf(field, value))}
}

// checkRead refuses to overwrite a value of which the agent has seen only the beginning.
func (a *agent) checkRead(ctx context.Context, field *browser.Reading) error {
	if field.Secret() || field.FieldKind == "" {
		return nil
	}
	value, err := new(field.Element()).WholeText(ctx)
	length := utf8.RuneCountInString(value)
	if err != nil || length <= api.MaxShownValue || a.readOf(field.Element(), value) >= length {
		return err
	}
	return fmt.Errorf("the field holds %d characters, which you have not all read, so nothing was done; "+
		"change a part of them with browser_edit, or first read them all with browser_read", length)
}

// selectsText reports whether a chord marks a field's text, which the next key would then erase.
func selectsText(chord string) bool {
	modifiers, key, _ := api.SplitKey(chord)
	return key == "a" || slices.Contains(modifiers, "Shift") && key != "Tab" && key != "Enter"
}
