package console

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-chi/chi/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed assets
	assetFiles embed.FS
)

// templatesFor parses the templates once for each locale, because their functions are bound to its language and time zone.
func (c *console) templatesFor(l locale) *template.Template {
	set, ok := c.templates.Load(l)
	if !ok {
		set, _ = c.templates.LoadOrStore(l, template.Must(template.New("").Funcs(l.functions()).ParseFS(templateFiles, "templates/*.html")))
	}
	return set.(*template.Template)
}

func (l locale) functions() template.FuncMap {
	return template.FuncMap{
		"t": l.language.Say, "term": l.language.Term, "reveal": wording.Reveal,
		"job": l.language.Job, "label": wording.Label, "progress": l.language.Progress, "place": l.language.Place,
		"step": l.language.Step, "action": l.language.Action,
		"hold": l.language.Hold, "receipts": l.language.Receipts, "caveat": l.language.ReceiptCaveat,
		"answer": l.language.Answer, "troubled": wording.Troubled,
		"when": l.when, "clock": l.clock, "ago": l.ago, "day": l.day, "count": count, "countTodos": countTodos, "size": size,
		"roughSize":    wording.Size,
		"secondsUntil": secondsUntil, "minutesUntil": minutesUntil, "initial": initial,
		"fileSize": func(bytes int64) string { return size(int(bytes)) },
		"join":     strings.Join, "has": slices.Contains[[]string],
		"list":  func(items ...any) []any { return items },
		"bound": l.language.Bound, "values": valueLines,
		"knows": l.language.Knows, "address": wording.Address,
		"sortValues": wording.SortValues, "rule": wording.Rule, "requestKind": wording.Kind,
		"text":    func(end api.GrantEnd) string { return string(end) },
		"fromOne": func(index int) int { return index + 1 },
		"minutes": func(seconds int) int { return seconds / 60 },
		"percent": func(share float64) string { return fmt.Sprintf("%.2f%%", share) },
		"asset":   func(name string) string { return "/assets/" + assetVersion() + "/" + name },
	}
}

// assetVersion is in every asset's address, so that browsers may cache assets without limit.
var assetVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(assetFiles, "assets/*")
	for _, name := range names {
		content, _ := assetFiles.ReadFile(name)
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	// During an upgrade, another version's page may ask this replica, whose file must not be cached under that version.
	if chi.URLParam(r, "version") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, assetFiles, "assets/"+chi.URLParam(r, "name")) //nolint:gosec // The embedded files are all public, and a path cannot leave them.
}
