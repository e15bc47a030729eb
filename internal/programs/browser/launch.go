package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// Options say which browser to use.
type Options struct {
	// CDP is the debugging address of a running browser. With it, the other options are unused.
	CDP string
	// Executable is the browser to start. Empty looks for Chromium, Chrome and Edge.
	Executable string
	// Profile is the folder that keeps sign-ins. Empty uses one that Close removes.
	Profile  string
	Headless bool
	// Flags are added to the browser's command line.
	Flags []string
}

// Open starts a browser or attaches to one.
func Open(ctx context.Context, options Options) (*Browser, error) {
	if options.CDP != "" {
		conn, err := devtools.Attach(ctx, options.CDP)
		if err != nil {
			return nil, err
		}
		return newBrowser(conn, ""), nil
	}
	if !options.Headless && runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, errors.New("there is no display to show the browser on: add --headless, or attach to a browser with --cdp")
	}
	executable, err := options.executable()
	if err != nil {
		return nil, err
	}
	var temporary string
	if options.Profile == "" {
		temporary, err = os.MkdirTemp("", "ambit-profile-")
		options.Profile = temporary
	} else if options.Profile, err = filepath.Abs(options.Profile); err == nil {
		err = os.MkdirAll(options.Profile, 0o700)
	}
	if err != nil {
		return nil, err
	}
	conn, err := devtools.Launch(ctx, executable, options.arguments())
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(temporary))
	}
	b := newBrowser(conn, temporary)
	b.profile = options.Profile
	removeStaleDownloads(b.profile)
	if options.Headless {
		b.spare = make(chan blankTab, 1)
	}
	return b, nil
}

func (o Options) arguments() []string {
	arguments := []string{
		"--user-data-dir=" + o.Profile,
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		"--disable-background-networking", "--disable-dev-shm-usage",
		// Tasks go on at full speed while the employee works in another window.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	}
	// An upgrade would turn a route's http origin into another, which is refused.
	// Holding a page's timers back until the next frame helps people, and only delays a worker.
	disabled := []string{"HttpsUpgrades", "Translate", "DeferRendererTasksAfterInput"}
	if o.Headless {
		arguments = append(arguments, "--headless", "--window-size=1280,900", "--mute-audio",
			"--disable-gpu", "--disable-extensions", "--disable-component-update", "--disable-sync")
		// Each would keep a process for an address bar that nobody sees.
		disabled = append(disabled, "WebUIOmniboxPopup", "WebUIOmniboxAimPopup")
	}
	if os.Getuid() == 0 {
		arguments = append(arguments, "--no-sandbox") // Chromium refuses to sandbox itself as root.
	}
	for _, flag := range o.Flags {
		flag = strings.TrimLeft(flag, "-")
		// The browser reads only the last such list.
		if more, isList := strings.CutPrefix(flag, "disable-features="); isList {
			disabled = append(disabled, more)
		} else {
			arguments = append(arguments, "--"+flag)
		}
	}
	return append(arguments, "--disable-features="+strings.Join(disabled, ","), "about:blank")
}

func (o Options) executable() (string, error) {
	if o.Executable != "" {
		return exec.LookPath(o.Executable)
	}
	return Find()
}

// Find returns the path of the browser that is started unless another is named.
func Find() (string, error) {
	for _, candidate := range executables() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no browser was found: install Chromium, Chrome or Edge, or name one with --browser")
}

func executables() (paths []string) {
	switch runtime.GOOS {
	case "darwin":
		for _, name := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
			paths = append(paths, "/Applications/"+name+".app/Contents/MacOS/"+name)
		}
	case "windows":
		for _, program := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				paths = append(paths, filepath.Join(os.Getenv(folder), program))
			}
		}
	}
	return append(paths, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
}
