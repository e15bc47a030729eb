package browser

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

const (
	// pictureTimeout is how long a card waits for its picture.
	pictureTimeout = 5 * time.Second
	// The outline of a control is outlineWidth pixels wide, and as far from it.
	outlineWidth = 4
)

var (
	outlineColor = color.RGBA{R: 230, G: 0, B: 110, A: 255}
	maskColor    = color.Gray{Y: 60}
)

// Scene is what a card shows of the page around an action.
type Scene struct {
	// Values are those that go with the control, and any other that an action has changed. The changed ones come first.
	Values []FieldValue
	// Row is the text of the row or the list item that holds the control.
	Row string

	// The boxes are in the window's own pixels, of which it is width wide.
	control *box
	secrets []box
	width   float64
	// frameChanges tells whether the window still shows the same documents.
	frameChanges int
}

// FieldValue is what one field holds. A secret's value is never read.
type FieldValue struct {
	// Name is the field's label, and Key the name under which its form sends it.
	Name    string `json:"name"`
	Key     string `json:"key"`
	Value   string `json:"value"`
	Was     string `json:"was"`
	Changed bool   `json:"changed"`
	Secret  bool   `json:"secret"`
	Hidden  bool   `json:"hidden"`
}

type box struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

// within moves a box of a frame's document to where the frame is, and cuts it at the frame's edges.
func (b box) within(frame box) box {
	return box{
		Left: frame.Left + max(b.Left, 0), Top: frame.Top + max(b.Top, 0),
		Right: min(frame.Left+b.Right, frame.Right), Bottom: min(frame.Top+b.Bottom, frame.Bottom),
	}
}

func (b box) pixels(scale float64) image.Rectangle {
	return image.Rectangle{
		Min: image.Pt(int(b.Left*scale), int(b.Top*scale)),
		Max: image.Pt(int(math.Ceil(b.Right*scale)), int(math.Ceil(b.Bottom*scale))),
	}
}

// SceneOf reads the page around a control, which may be nil, and scrolls that into view.
func (t *Tab) SceneOf(ctx context.Context, control *Element) (*Scene, error) {
	if control != nil {
		_, _ = invoke[bool](ctx, control.frame, "reveal", control.id) // It may have gone since its action.
	}
	return t.readScene(ctx, control, false)
}

// BeforeAction must be called just before each action in a gated tab, so that later scenes know what it changed.
// Its scene has only the changed values. It is the last that can be read of a page whose form is then stopped.
func (t *Tab) BeforeAction(ctx context.Context, control *Element) (*Scene, error) {
	return t.readScene(ctx, control, true)
}

func (t *Tab) readScene(ctx context.Context, control *Element, acting bool) (*Scene, error) {
	frames, err := t.readFrames(ctx)
	if err != nil {
		return nil, err
	}
	whole := &Scene{frameChanges: t.listedAt}
	places := map[*frame]box{frames[0]: {Right: math.MaxInt32, Bottom: math.MaxInt32}}
	for _, f := range frames {
		if f.owner != nil {
			place, err := invoke[box](ctx, f.owner.frame, "frameBox", f.owner.id)
			if err != nil {
				return nil, err
			}
			places[f] = place.within(places[f.owner.frame])
		}
		var id int
		if control != nil && control.frame == f {
			id = control.id
		}
		if err := whole.add(ctx, f, places[f], id, acting); err != nil {
			return nil, err
		}
	}
	return whole, nil
}

func (s *Scene) add(ctx context.Context, f *frame, place box, control int, acting bool) error {
	part, err := invoke[struct {
		Values       []FieldValue `json:"values"`
		Row          string       `json:"row"`
		Control      *box         `json:"control"`
		SecretBoxes  []box        `json:"secretBoxes"`
		SecretNames  []string     `json:"secretNames"`
		SecretPrints []uint32     `json:"secretPrints"`
		Width        float64      `json:"width"`
	}](ctx, f, "scene", control, acting)
	if err != nil {
		return err
	}
	s.Values = append(s.Values, part.Values...)
	if part.Control != nil {
		s.Row = part.Row
		s.control = new(part.Control.within(place))
	}
	for _, secret := range part.SecretBoxes {
		s.secrets = append(s.secrets, secret.within(place))
	}
	if f.owner == nil {
		s.width = part.Width
	}
	t := f.tab
	t.mu.Lock()
	defer t.mu.Unlock()
	t.secrets.add(part.SecretNames, part.SecretPrints)
	for i, field := range s.Values {
		// A page may copy a secret into a hidden field.
		if t.secrets.has(field.Key, field.Value) {
			s.Values[i] = FieldValue{Name: field.Name, Key: field.Key, Changed: field.Changed, Hidden: field.Hidden, Secret: true}
		}
	}
	return nil
}

// Picture returns the current window as a JPEG, with the scene's control outlined and its secret fields
// painted over. It works on a frozen page too, and draws nothing in the page itself.
func (t *Tab) Picture(ctx context.Context, scene *Scene) ([]byte, error) {
	sessions, err := t.current()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, pictureTimeout)
	defer cancel()
	// A tab in the background is not drawn unless it is being filmed.
	devtools.Send(sessions[0], page.StartScreencast, page.StartScreencastParams{MaxWidth: 16, MaxHeight: 16})
	defer devtools.Send(sessions[0], page.StopScreencast, cdp.Empty{})
	shot, err := devtools.Call(ctx, sessions[0], page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, OptimizeForSpeed: new(true),
	})
	if err != nil {
		return nil, err
	}
	if !t.Shows(scene) {
		return nil, errors.New("the page has changed, so nobody knows where its secrets are")
	}
	return scene.paint(shot.Data)
}

// Shows reports whether the tab has the same documents as when the scene was read.
func (t *Tab) Shows(scene *Scene) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return scene != nil && scene.frameChanges == t.frameChanges
}

func (s *Scene) paint(shot []byte) ([]byte, error) {
	if s.control == nil && len(s.secrets) == 0 {
		return shot, nil
	}
	taken, err := jpeg.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(taken.Bounds())
	draw.Draw(picture, picture.Rect, taken, image.Point{}, draw.Src)
	scale := float64(picture.Rect.Dx()) / max(s.width, 1)
	for _, secret := range s.secrets {
		draw.Draw(picture, secret.pixels(scale), image.NewUniform(maskColor), image.Point{}, draw.Src)
	}
	if s.control != nil && !s.control.pixels(scale).Empty() {
		inner := s.control.pixels(scale).Inset(-outlineWidth)
		outer := inner.Inset(-outlineWidth)
		for _, edge := range []image.Rectangle{
			image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y),
			image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y),
			image.Rect(outer.Min.X, outer.Min.Y, inner.Min.X, outer.Max.Y),
			image.Rect(inner.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y),
		} {
			draw.Draw(picture, edge, image.NewUniform(outlineColor), image.Point{}, draw.Src)
		}
	}
	var painted bytes.Buffer
	err = jpeg.Encode(&painted, picture, &jpeg.Options{Quality: screenshotQuality})
	return painted.Bytes(), err
}

// CanRun returns why the page would refuse an action on the element, or nil. It takes no part of the action.
// kind is click, type, select or press, and text is what is typed or chosen.
func (r *Reading) CanRun(ctx context.Context, kind, text string) error {
	_, err := invoke[bool](ctx, r.element.frame, "canRun", r.sealed(), map[string]string{"kind": kind, "text": text})
	return err
}

// DialogProse returns what the dialog around the element says, without the captions of its buttons and links.
func (r *Reading) DialogProse(ctx context.Context) (string, error) {
	for element := r.element; element != nil && r.Dialog != ""; element = element.frame.owner {
		prose, err := invoke[*string](ctx, element.frame, "surroundings", element.id)
		if err != nil {
			return "", err
		}
		if prose != nil {
			return *prose, nil
		}
	}
	return r.Dialog, nil
}
