package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// The browser can hand over a download only as a file. It writes that into a private folder
// of the worker's, under a name of its own, and the worker removes it as soon as it is whole.

const downloadFolderPrefix = "ambit-download-"

// ErrNoDownload reports a page that has started no download yet.
const ErrNoDownload = PageError("no download began")

var errDownloadTooLarge = fmt.Errorf("the download is above the limit of %d MiB", api.MaxStoredFileBytes>>20)

// File is a file that a page is given, or has handed over.
type File struct {
	Name  string
	Bytes []byte
}

// Downloads says what a tab does with a download.
type Downloads int

// What a tab does with downloads.
const (
	RefuseDownloads Downloads = iota
	AcceptDownloads
	// SeekDownloads also takes as a download what the browser would show and is no web page, such as a picture.
	SeekDownloads
)

// download is the one download that a tab has accepted, until that is taken.
type download struct {
	id   string
	file File
	over bool
	err  error
}

// SetDownloads says what becomes of the downloads that begin from now on.
func (t *Tab) SetDownloads(ctx context.Context, mode Downloads) error {
	t.mu.Lock()
	was := t.downloads
	t.downloads = mode
	t.mu.Unlock()
	if mode == RefuseDownloads {
		t.DropDownload()
	}
	if (was == RefuseDownloads) == (mode == RefuseDownloads) {
		return nil
	}
	t.browser.opening.Lock()
	defer t.browser.opening.Unlock()
	return t.browser.setDownloadBehavior(ctx, true)
}

// setDownloadBehavior is browser-wide, so onDownloadBegun stops those that no tab accepts. opening must be held.
func (b *Browser) setDownloadBehavior(ctx context.Context, guarded bool) (err error) {
	b.mu.Lock()
	folder := b.downloadFolder
	accepted := slices.ContainsFunc(b.tabs, func(t *Tab) bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.downloads != RefuseDownloads
	})
	b.mu.Unlock()
	params := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDefault}
	switch {
	case accepted:
		if folder == "" {
			if folder, err = os.MkdirTemp(b.profile, downloadFolderPrefix); err != nil {
				return err
			}
		}
		params = cdpbrowser.SetDownloadBehaviorParams{
			Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: folder, EventsEnabled: new(true),
		}
	case guarded:
		params = cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny, EventsEnabled: new(true)}
	}
	b.mu.Lock()
	b.downloadFolder = params.DownloadPath
	b.mu.Unlock()
	_, err = devtools.Call(ctx, b.root, cdpbrowser.SetDownloadBehavior, params)
	if !accepted {
		_ = os.RemoveAll(folder)
	}
	return err
}

// removeStaleDownloads removes what a worker that was killed has left in its profile.
func removeStaleDownloads(profile string) {
	entries, _ := os.ReadDir(profile)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), downloadFolderPrefix) {
			_ = os.RemoveAll(filepath.Join(profile, entry.Name()))
		}
	}
}

// onDownloadBegun gives a download to the tab that began it, or stops it. b.mu must be held.
func (b *Browser) onDownloadBegun(begun cdpbrowser.EventDownloadWillBegin) {
	if !slices.ContainsFunc(b.tabs, func(t *Tab) bool { return t.acceptDownload(begun) }) {
		b.cancelDownload(begun.GUID)
	}
}

func (b *Browser) cancelDownload(id string) {
	devtools.Send(b.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: id})
}

func (t *Tab) acceptDownload(begun cdpbrowser.EventDownloadWillBegin) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.hasHadFrame[begun.FrameID] {
		return false
	}
	t.ledger.Downloading(begun.URL, time.Now())
	outside := t.bounds.check(strings.TrimPrefix(begun.URL, "blob:"))
	switch {
	case t.downloads == RefuseDownloads:
		t.note("A download was refused.")
	case outside != nil && !strings.HasPrefix(begun.URL, "data:"):
		t.note("A download was refused: %v.", outside)
	case t.download != nil:
		t.note("The download of %q was refused, because another had not been taken yet.", begun.SuggestedFilename)
	default:
		t.download = &download{id: begun.GUID, file: File{Name: begun.SuggestedFilename}}
		t.activity.signal()
		return true
	}
	return false
}

// onDownloadProgress takes a finished download off the disk, whether or not a tab wants it. b.mu must be held.
func (b *Browser) onDownloadProgress(progress cdpbrowser.EventDownloadProgress) {
	var content []byte
	var err error
	path := filepath.Join(b.downloadFolder, filepath.Base(progress.GUID))
	whole := progress.State == cdpbrowser.DownloadProgressStateCompleted && b.downloadFolder != ""
	switch {
	case max(progress.ReceivedBytes, progress.TotalBytes) > api.MaxStoredFileBytes:
		b.cancelDownload(progress.GUID)
		err = errDownloadTooLarge
	case progress.State == cdpbrowser.DownloadProgressStateInProgress:
		return
	case !whole:
		err = errors.New("the download broke off, or the site refused it")
	default:
		if content, err = os.ReadFile(path); err != nil { //nolint:gosec // The folder is the worker's, and the name the browser's.
			err = errors.New("the download cannot be read; an attached browser must run on the worker's machine, as the same user")
		}
	}
	if whole {
		_ = os.Remove(path)
	}
	for _, t := range b.tabs {
		t.mu.Lock()
		if d := t.download; d != nil && d.id == progress.GUID && !d.over {
			d.file.Bytes = content
			d.err = cmp.Or(err, checkNoPage(d.file))
			d.over = true
			t.activity.signal()
		}
		t.mu.Unlock()
	}
}

var (
	// mayHoldHTML matches the names under which sites export HTML on purpose. Old ones do so for Excel and Word.
	mayHoldHTML   = regexp.MustCompile(`(?i)(^[^.]*|\.(x?html?|mht|xls|doc|xml|txt|md|eml))$`)
	passwordField = regexp.MustCompile(`(?i)<input[^>]+type=["']?password`)
)

// checkNoPage refuses the sign-in or error page that a site has sent in a file's place. A link saves that under the file's name.
func checkNoPage(file File) error {
	isPage := strings.HasPrefix(http.DetectContentType(file.Bytes), "text/html")
	if isPage && (!mayHoldHTML.MatchString(file.Name) || passwordField.Match(file.Bytes)) {
		return fmt.Errorf("the site sent a web page in place of %q; the sign-in may have ended", file.Name)
	}
	return nil
}

// awaitDownloadStart ends a navigation that has turned out to be a download.
func (t *Tab) awaitDownloadStart() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.downloads == RefuseDownloads {
		return ErrDownload
	}
	t.waitUntil(aWhile, func() bool { return t.download != nil })
	return nil
}

// BegunDownload returns the name of the download that waits to be taken, if there is one.
func (t *Tab) BegunDownload() (name string, begun bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.download == nil {
		return "", false
	}
	return t.download.file.Name, true
}

// Downloaded returns the download once it is whole. Until then the error is a PageError.
// It stays the tab's until DropDownload.
func (t *Tab) Downloaded() (File, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch d := t.download; {
	case d == nil:
		return File{}, ErrNoDownload
	case !d.over:
		return File{}, PageError("the download did not finish in time")
	default:
		return d.file, d.err
	}
}

// DropDownload forgets the tab's download, which makes room for the next.
func (t *Tab) DropDownload() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.download != nil && !t.download.over {
		t.browser.cancelDownload(t.download.id)
	}
	t.download = nil
}

// noteFrame remembers that a frame is the tab's. A pop-up may have closed by the time that its download is reported.
func (t *Tab) noteFrame(id cdp.FrameID) {
	if t.hasHadFrame == nil {
		t.hasHadFrame = map[cdp.FrameID]bool{}
	}
	t.hasHadFrame[id] = true
}

// passAnswer lets an answer go on to its page, or to the download that is sought. mu must be held.
func (t *Tab) passAnswer(session devtools.Session, paused fetch.EventRequestPaused) {
	kind, _, _ := mime.ParseMediaType(answerHeaderOf(paused, "Content-Type"))
	isWebPage := kind == "" || kind == "text/html" || kind == "application/xhtml+xml"
	isWindow := slices.ContainsFunc(t.windows, func(w *window) bool { return string(w.target) == string(paused.FrameID) })
	// Nobody could read a PDF in the browser's viewer.
	wanted := t.downloads == SeekDownloads && !isWebPage || t.downloads == AcceptDownloads && isWindow && kind == "application/pdf"
	if !wanted || paused.ResourceType != network.ResourceTypeDocument || paused.ResponseStatusCode != http.StatusOK {
		devtools.Send(session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
		return
	}
	const disposition = "Content-Disposition"
	// The file's name is among the parameters.
	_, parameters, _ := strings.Cut(answerHeaderOf(paused, disposition), ";")
	headers := slices.DeleteFunc(slices.Clone(paused.ResponseHeaders), func(h *fetch.HeaderEntry) bool { return strings.EqualFold(h.Name, disposition) })
	devtools.Send(session, fetch.ContinueResponse, fetch.ContinueResponseParams{
		RequestID: paused.RequestID, ResponseCode: paused.ResponseStatusCode,
		ResponseHeaders: append(headers, &fetch.HeaderEntry{Name: disposition, Value: "attachment;" + parameters}),
	})
}
