package browser

import (
	"context"
	"strconv"
	"strings"
)

// frameMark separates, on a line of the library's outline, an iframe from its element's id.
// The page's own text is always quoted, so it cannot contain one.
const frameMark = "\x00"

// Snapshot is a page as an outline of roles, names and text, with a ref on all that can be acted on.
type Snapshot struct {
	Page    Page
	Outline string
	// Partial says that a value was cut, or that the outline has only what is near the visible part.
	Partial bool
}

// outlineRequest is what the library's outlinePage takes.
type outlineRequest struct {
	Prefix string `json:"prefix"`
	Limit  int    `json:"limit"`
	Sought string `json:"sought"`
}

// Snapshot outlines the current window in at most limit bytes. The longer the page, the more it leaves out.
func (t *Tab) Snapshot(ctx context.Context, limit int) (Snapshot, error) {
	return t.outline(ctx, outlineRequest{Limit: limit})
}

func (t *Tab) outline(ctx context.Context, request outlineRequest) (Snapshot, error) {
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	o := outliner{inside: map[Element]*frame{}, request: request}
	for _, f := range frames[1:] {
		o.inside[*f.owner] = f
	}
	if err := o.add(ctx, frames[0], ""); err != nil {
		return Snapshot{}, err
	}
	shown, err := invoke[Page](ctx, frames[0], "page")
	return Snapshot{Page: shown, Outline: o.text.String(), Partial: o.partial}, err
}

// outliner joins the outlines of a page's frames.
type outliner struct {
	inside  map[Element]*frame
	request outlineRequest
	text    strings.Builder
	partial bool
}

func (o *outliner) add(ctx context.Context, f *frame, indent string) error {
	request := o.request
	request.Prefix = "d" + strconv.Itoa(f.number) + "e"
	request.Limit -= o.text.Len()
	outline, err := invoke[struct {
		Lines   []string `json:"lines"`
		Partial bool     `json:"partial"`
	}](ctx, f, "outline", request)
	if err != nil {
		return err
	}
	o.partial = o.partial || outline.Partial
	for _, line := range outline.Lines {
		line, owner, isFrame := strings.Cut(line, frameMark)
		id, _ := strconv.Atoi(owner)
		child := o.inside[Element{f, id}]
		if isFrame && child == nil {
			line += " (not read)"
		}
		if o.text.Len()+len(indent)+len(line) >= o.request.Limit {
			o.partial = true
			return nil
		}
		o.text.WriteString(indent + line + "\n")
		if child != nil {
			depth := len(line) - len(strings.TrimLeft(line, " "))
			if o.add(ctx, child, indent+strings.Repeat(" ", depth+2)) != nil {
				o.partial = true
			}
		}
	}
	return nil
}
