package browser

import (
	"context"
	"errors"
	"hash/fnv"
	"slices"
	"strings"
)

// Sighting is an element that a person can see, with its text.
type Sighting struct {
	Element Element `json:"-"`
	ID      int     `json:"id"`
	// Text has a line for each block.
	Text string `json:"text"`
	// Stamp changes when the page writes the text anew, even with the same words.
	Stamp int `json:"stamp"`
	// Message says that it is a notice to the person, such as a toast.
	Message bool `json:"message"`
}

// Sightings returns all that a person can see of what the query names. With an
// empty query, it returns the innermost blocks of the page that hold text.
func (t *Tab) Sightings(ctx context.Context, query Query, text string) ([]Sighting, error) {
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return nil, err
	}
	var all []Sighting
	for _, f := range frames {
		if f.rank%rankBehindModal == rankUnseen {
			continue
		}
		found, err := invoke[[]Sighting](ctx, f, "sightings", f.localQuery(ctx, query), text)
		if err != nil {
			return nil, err
		}
		for _, sighting := range found {
			sighting.Element = Element{f, sighting.ID}
			all = append(all, sighting)
		}
	}
	return all, nil
}

// Sight returns what a person sees of the element, or nil if it is gone or cannot be seen.
// A field's value is read only if there is a text to look for.
func (e Element) Sight(ctx context.Context, text string) (*Sighting, error) {
	sighting, err := invoke[*Sighting](ctx, e.frame, "sight", e.id, text)
	if errors.Is(err, ErrChanged) {
		return nil, nil
	}
	if sighting != nil {
		sighting.Element = e
	}
	return sighting, err
}

// WatchText notes from now on what changes the element's text.
func (e Element) WatchText(ctx context.Context) error {
	_, err := invoke[bool](ctx, e.frame, "watchText", e.id)
	return err
}

// OnlyTicks reports whether, since WatchText, the page's clocks have changed the text and nothing else has.
func (e Element) OnlyTicks(ctx context.Context) (bool, error) {
	return invoke[bool](ctx, e.frame, "onlyTicks", e.id)
}

// Overview sums up the current window, so that it can be compared with itself after an action.
type Overview struct {
	// Text is what a person can read, a line for each block, and Values what the fields hold.
	Text   string   `json:"text"`
	Values []string `json:"values"`
	// Complaints are the texts that the page marks as errors.
	Complaints []string `json:"complaints"`
	// Messages are the texts that it announces, whether they are good news or bad.
	Messages []string `json:"messages"`
	// Rows counts the rows of its tables and lists.
	Rows int `json:"rows"`
	// Modal says that a dialog of the page's own making is in front.
	Modal        bool `json:"modal"`
	AsksPassword bool `json:"asksPassword"`
}

// Overview reads all the frames that a person can see.
func (t *Tab) Overview(ctx context.Context) (all Overview, err error) {
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return all, err
	}
	var texts []string
	for _, f := range frames {
		one, err := invoke[struct {
			Overview
			SecretNames  []string `json:"secretNames"`
			SecretPrints []uint32 `json:"secretPrints"`
		}](ctx, f, "overview")
		if err != nil {
			return all, err
		}
		texts = append(texts, one.Text)
		all.Values = append(all.Values, one.Values...)
		all.Complaints = append(all.Complaints, one.Complaints...)
		all.Messages = append(all.Messages, one.Messages...)
		all.Rows += one.Rows
		all.Modal = all.Modal || one.Modal
		all.AsksPassword = all.AsksPassword || one.AsksPassword
		t.mu.Lock()
		t.secrets.add(one.SecretNames, one.SecretPrints)
		t.mu.Unlock()
	}
	all.Text = strings.Join(texts, "\n")
	return all, nil
}

// secrets are the names of a page's secret fields and fingerprints of their values,
// by which a receipt leaves them out under whatever name they are sent.
type secrets struct {
	names  []string
	prints []uint32
}

func (s *secrets) add(names []string, prints []uint32) {
	s.names = append(s.names, names...)
	s.prints = append(s.prints, prints...)
	slices.Sort(s.names)
	slices.Sort(s.prints)
	s.names = slices.Compact(s.names)
	s.prints = slices.Compact(s.prints)
}

func (s *secrets) has(name, value string) bool {
	return slices.Contains(s.names, name) || slices.Contains(s.prints, fingerprint(value))
}

// fingerprint is the twin of the function in js/evidence.js.
func fingerprint(value string) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(value))
	return hash.Sum32()
}

// FieldState is what a field, a list or a box holds.
type FieldState struct {
	// Values has one text, or one for each choice in a list. A secret's is the text that was asked about, if it is that.
	Values  []string `json:"values"`
	Visible bool     `json:"visible"`
	Checked bool     `json:"checked"`
	Mixed   bool     `json:"mixed"`
	// Group is the name that a radio button shares with its alternatives.
	Group string `json:"group"`
	// Editor says that the value is all that a code editor draws, line numbers included.
	Editor   bool `json:"editor"`
	Multiple bool `json:"multiple"`
	Search   bool `json:"search"`
	// LookUp says that the page declares that the field suggests entries.
	LookUp   bool `json:"lookUp"`
	Disabled bool `json:"disabled"`
	// DecimalMark is that of the field's language: a point or a comma. It is given only where a value leaves doubt.
	DecimalMark string `json:"decimalMark"`
	// InList says that it is part of a floating list of choices.
	InList bool `json:"inList"`
	// Cell says that the field has gone, and the value is the text that has taken its place.
	Cell bool `json:"cell"`
	// Charset is the encoding in which the field's form would submit it, if it would.
	Charset string `json:"charset"`
	// Around is the text beside a field that is empty.
	Around string `json:"around"`
}

// State returns what a field holds, or nil if it is gone. entered is what was put into it.
func (e Element) State(ctx context.Context, entered string) (*FieldState, error) {
	state, err := invoke[*FieldState](ctx, e.frame, "fieldState", e.id, entered)
	if errors.Is(err, ErrChanged) {
		return nil, nil
	}
	return state, err
}

// States is State for many fields, with one question to each frame.
func States(ctx context.Context, fields []Element, entered []string) ([]*FieldState, error) {
	states := make([]*FieldState, len(fields))
	for first := 0; first < len(fields); {
		f := fields[first].frame
		var ids []int
		for i := first; i < len(fields) && fields[i].frame == f; i++ {
			ids = append(ids, fields[i].id)
		}
		end := first + len(ids)
		found, err := invoke[[]*FieldState](ctx, f, "fieldStates", ids, entered[first:end])
		if err != nil && !errors.Is(err, ErrChanged) {
			return nil, err
		}
		copy(states[first:end], found)
		first = end
	}
	return states, nil
}

// OpenDropDown returns the drop-down that this option or search field belongs to, and its name. There may be none.
func (r *Reading) OpenDropDown(ctx context.Context) (*Element, string, error) {
	open, err := invoke[struct {
		ID   int    `json:"id"`
		Name string `json:"name"`
	}](ctx, r.element.frame, "openCombobox", r.element.id)
	if err != nil || open.ID == 0 {
		return nil, "", err
	}
	return &Element{r.element.frame, open.ID}, open.Name, nil
}
