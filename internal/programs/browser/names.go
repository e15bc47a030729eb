package browser

import (
	"context"
	"strings"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"
)

const (
	// chromeNamesInterval spaces out the questions to the browser, which are slow on a large page.
	chromeNamesInterval = 500 * time.Millisecond
	chromeNamesTimeout  = 2 * time.Second
)

// findAsChromeNames looks for an element by the role and name that the browser's developer tools
// show. They differ from the library's in details, such as letters that a style sheet turns into capitals.
func (t *Tab) findAsChromeNames(ctx context.Context, frames []*frame, query Query, found *matches) {
	var named matches
	for _, f := range frames {
		if more, err := f.findAsChromeNames(ctx, query); err == nil {
			named.add(f, more)
		}
	}
	if named.Count > 0 && (found.Count == 0 || named.Rank < found.Rank) {
		*found = named
		t.namedByChrome = append(t.namedByChrome, query)
		return
	}
	t.namesAskedFor = query
	t.namesAskedAt = time.Now()
}

func (f *frame) findAsChromeNames(ctx context.Context, query Query) (found matches, err error) {
	ctx, cancel := context.WithTimeout(ctx, chromeNamesTimeout)
	defer cancel()
	document, err := f.run(ctx, "document", false)
	if err != nil {
		return found, err
	}
	params := accessibility.QueryAXTreeParams{ObjectID: document.ObjectID, Role: query.Role}
	if query.Role == "" {
		params.AccessibleName = query.Name
	}
	tree, err := call(ctx, f.tab, f.session, accessibility.QueryAXTree, params)
	if err != nil {
		return found, err
	}
	var ids []int
	for _, node := range tree.Nodes {
		role := wordsOf(node.Role)
		isText := role == "StaticText" || role == "InlineTextBox" || role == "RootWebArea"
		if node.Ignored || isText || node.BackendDOMNodeID == 0 || wordsOf(node.Name) != squeeze(query.Name) {
			continue
		}
		id, err := invokeOnNode[int](ctx, f, "remember", node.BackendDOMNodeID)
		if err != nil {
			return found, err
		}
		ids = append(ids, id)
	}
	if len(ids) == 0 {
		return found, nil
	}
	return invoke[matches](ctx, f, "rankAll", ids, f.localQuery(ctx, query).Within)
}

func wordsOf(value *accessibility.Value) string {
	var text string
	if value != nil {
		_ = json.Unmarshal(value.Value, &text)
	}
	return squeeze(text)
}

func squeeze(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }
