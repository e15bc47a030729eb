// Package browsertest helps tests that start a browser.
package browsertest

// FewProcesses are flags that keep Chromium from starting a process for each tab, which
// is most of what a short test costs. Tests of frames in other processes must do without.
func FewProcesses() []string {
	return []string{
		"renderer-process-limit=1", "in-process-gpu", "disable-site-isolation-trials",
		"disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess",
	}
}
