package browser

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

var (
	// ErrChanged reports an element that is gone, or no longer what it was when it was read.
	ErrChanged = errors.New("the element has changed or is gone")
	// ErrUnreadable reports a window that shows the browser's error page, or nothing that may be read.
	ErrUnreadable = errors.New("the page could not be loaded")
)

// errClosedShadows is how refuseIfHosts in js/tree.js stops a command.
const errClosedShadows = PageError("closed shadow roots")

//go:embed js/*.js probe/*.js leash/*.js
var scripts embed.FS

// library runs in each document's isolated world. It evaluates to its commands.
var library = sync.OnceValue(func() string { return bundle("js", "return commands;") })

// probe runs in each document's own world, before the page's scripts.
var probe = sync.OnceValue(func() string { return bundle("probe", "") })

// bundle puts a folder's scripts into one scope. They run in the order of their names.
func bundle(folder, ending string) string {
	var source strings.Builder
	names, _ := fs.Glob(scripts, folder+"/*.js")
	for _, name := range names {
		script, _ := scripts.ReadFile(name)
		source.Write(script)
	}
	return "(() => {'use strict';\n" + source.String() + "\n" + ending + "})()"
}

// frame is one document, with the library loaded into its isolated world.
type frame struct {
	tab     *Tab
	session devtools.Session
	loader  cdp.LoaderID
	// number is never used again in the tab, so an old ref cannot name a new element.
	number  int
	world   runtime.ExecutionContextID
	library runtime.RemoteObjectID
	// owner is the iframe element that holds the frame; nil at the top.
	owner *Element
	gone  bool
	// rank is that of its owner, as of the last look: see rankOf in js/find.js.
	rank int
	// shadowsDue says that the next command must first look for closed shadow roots. Few pages have any, so that takes no call of its own.
	shadowsDue bool
}

// PageError is the page's reason for not taking an action, such as a disabled
// field. Nothing was done, and it may pass.
type PageError string

func (e PageError) Error() string { return string(e) }

// UnfitError is a reason for not taking an action that waiting will not cure, such as a text in a number field.
type UnfitError string

func (e UnfitError) Error() string { return string(e) }

// shownFrame is a frame as a session reports it.
type shownFrame struct {
	*cdp.Frame
	session devtools.Session
}

// readFrames returns the current window's readable frames, each after its parent.
func (t *Tab) readFrames(ctx context.Context) ([]*frame, error) {
	t.mu.Lock()
	changes := t.frameChanges
	t.mu.Unlock()
	if t.listed != nil && t.listedAt == changes && !slices.ContainsFunc(t.listed, func(f *frame) bool { return f.gone }) {
		return t.listed, nil
	}
	t.listed = nil
	frames, whole, err := t.listFrames(ctx)
	if err == nil && whole {
		t.listed = frames
		t.listedAt = changes
	}
	return frames, err
}

// listFrames asks the browser. whole says that asking again would give no more, until a frame changes.
func (t *Tab) listFrames(ctx context.Context) (frames []*frame, whole bool, err error) {
	whole = true
	sessions, err := t.current()
	if err != nil {
		return nil, false, err
	}
	children := map[cdp.FrameID][]shownFrame{}
	for i, session := range sessions {
		tree, err := call(ctx, t, session, page.GetFrameTree, cdp.Empty{})
		switch {
		case err == nil:
			collect(children, tree.FrameTree, session)
		case i == 0:
			return nil, false, changedIfGone(err)
		default:
			whole = false
		}
	}
	var add func(shown shownFrame, parent *frame) error
	add = func(shown shownFrame, parent *frame) error {
		if !t.bounds.readable(shown.URL) || len(frames) == api.MaxPageFrames {
			return ErrUnreadable
		}
		f, err := t.enter(ctx, shown, parent)
		if err != nil {
			whole = false
			return changedIfGone(err)
		}
		frames = append(frames, f)
		for _, child := range children[shown.ID] {
			_ = add(child, f) // A frame that cannot be read is left out.
		}
		return nil
	}
	if len(children[""]) == 0 {
		return nil, false, ErrUnreadable
	}
	err = add(children[""][0], nil)
	return frames, whole, err
}

func collect(children map[cdp.FrameID][]shownFrame, tree *page.FrameTree, session devtools.Session) {
	children[tree.Frame.ParentID] = append(children[tree.Frame.ParentID], shownFrame{tree.Frame, session})
	for _, child := range tree.ChildFrames {
		collect(children, child, session)
	}
}

// enter loads the library into a document, unless it is there already.
func (t *Tab) enter(ctx context.Context, shown shownFrame, parent *frame) (*frame, error) {
	if f := t.frames[shown.ID]; f != nil && !f.gone && f.loader == shown.LoaderID && f.session == shown.session {
		return f, nil
	}
	world, err := call(ctx, t, shown.session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: shown.ID, WorldName: "ambit"})
	if err != nil {
		return nil, err
	}
	loaded, err := call(ctx, t, shown.session, runtime.Evaluate, runtime.EvaluateParams{Expression: library(), ContextID: world.ExecutionContextID})
	if err != nil {
		return nil, err
	}
	if loaded.ExceptionDetails != nil {
		return nil, fmt.Errorf("read the page: %s", loaded.Result.Description)
	}
	t.documents++
	f := &frame{
		tab: t, session: shown.session, loader: shown.LoaderID, number: t.documents,
		world: world.ExecutionContextID, library: loaded.Result.ObjectID,
	}
	// The frame may have moved on since it was listed, so the document itself is asked.
	if now, err := invoke[Page](ctx, f, "page"); err != nil || !t.bounds.readable(now.URL) {
		return nil, errors.Join(err, ErrUnreadable)
	}
	if parent != nil {
		owner, err := call(ctx, t, parent.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: shown.ID})
		if err != nil {
			return nil, err
		}
		id, err := invokeOnNode[int](ctx, parent, "remember", owner.BackendNodeID)
		if err != nil {
			return nil, err
		}
		f.owner = &Element{parent, id}
	}
	t.frames[shown.ID] = f
	return f, nil
}

// openShadows hands the library the closed shadow roots of custom elements,
// which no script can reach by itself.
func (f *frame) openShadows(ctx context.Context) error {
	for {
		host, err := f.run(ctx, "nextHost", false)
		if err != nil || host.ObjectID == "" {
			return err
		}
		described, err := call(ctx, f.tab, f.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: host.ObjectID, Depth: new(int64(0)), Pierce: new(true)})
		if err != nil {
			return changedIfGone(err)
		}
		for _, root := range described.Node.ShadowRoots {
			if _, err := invokeOnNode[bool](ctx, f, "openShadow", root.BackendNodeID); err != nil {
				return err
			}
		}
	}
}

// invoke runs one of the library's commands. Arguments travel as values, never as source.
func invoke[R any](ctx context.Context, f *frame, command string, args ...any) (result R, err error) {
	value, err := f.run(ctx, command, true, args...)
	if err != nil || len(value.Value) == 0 {
		return result, err
	}
	err = jsonv2.Unmarshal(value.Value, &result, chromedp.DefaultUnmarshalOptions)
	return result, err
}

func invokeOnNode[R any](ctx context.Context, f *frame, command string, node cdp.BackendNodeID) (result R, err error) {
	resolved, err := call(ctx, f.tab, f.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: f.world})
	if err != nil {
		return result, changedIfGone(err)
	}
	return invoke[R](ctx, f, command, resolved.Object.ObjectID)
}

func (f *frame) run(ctx context.Context, command string, byValue bool, args ...any) (*runtime.RemoteObject, error) {
	if !f.shadowsDue {
		return f.runAfter(ctx, "", command, byValue, args)
	}
	f.shadowsDue = false
	result, err := f.runAfter(ctx, "this.refuseIfHosts();", command, byValue, args)
	if !errors.Is(err, errClosedShadows) {
		return result, err
	}
	if err := f.openShadows(ctx); err != nil {
		return nil, err
	}
	return f.runAfter(ctx, "", command, byValue, args)
}

// runAfter runs a statement of ours, and then the command.
func (f *frame) runAfter(ctx context.Context, statement, command string, byValue bool, args []any) (*runtime.RemoteObject, error) {
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: "function (...args) { " + statement + " return this." + command + "(...args.map((arg) => Array.isArray(arg) ? arg[0] : arg)) }",
		ObjectID:            f.library, ReturnByValue: &byValue, AwaitPromise: new(true), Silent: new(true),
	}
	for _, arg := range args {
		if object, isObject := arg.(runtime.RemoteObjectID); isObject {
			params.Arguments = append(params.Arguments, &runtime.CallArgument{ObjectID: object})
			continue
		}
		value, err := jsonv2.Marshal([]any{arg}, chromedp.DefaultMarshalOptions)
		if err != nil {
			return nil, err
		}
		// In a list, because the message would leave out a value such as "".
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: value})
	}
	answer, err := call(ctx, f.tab, f.session, runtime.CallFunctionOn, params)
	if err != nil {
		err = changedIfGone(err)
		f.gone = f.gone || errors.Is(err, ErrChanged)
		return nil, err
	}
	if answer.ExceptionDetails == nil {
		return answer.Result, nil
	}
	reason := answer.ExceptionDetails.Text
	if thrown := answer.ExceptionDetails.Exception; thrown != nil {
		reason, _, _ = strings.Cut(thrown.Description, "\n")
	}
	if reason == "Error: changed" {
		return nil, ErrChanged
	}
	if plain, refused := strings.CutPrefix(reason, "Error: "); refused {
		return nil, PageError(plain)
	}
	if plain, unfit := strings.CutPrefix(reason, "RangeError: "); unfit {
		return nil, UnfitError(plain)
	}
	return nil, errors.New(reason)
}

// changedIfGone reads the browser's refusal of a command as its document having gone.
func changedIfGone(err error) error {
	if _, refused := errors.AsType[*cdproto.Error](err); refused || errors.Is(err, devtools.ErrDetached) {
		return ErrChanged
	}
	return err
}
