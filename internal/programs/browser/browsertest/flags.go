// Package browsertest helps tests that start a browser.
package browsertest

// FewProcesses are flags that keep Chromium from starting processes that a test has no use for.
// Those are most of what a short test costs.
func FewProcesses() []string {
	return []string{"in-process-gpu", "disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess"}
}

// OneRenderer are flags that put all pages into one process as well. A dialog or a crash then stops them all.
func OneRenderer() []string {
	return append(FewProcesses(), "renderer-process-limit=1", "disable-site-isolation-trials")
}
