package browsertest

import (
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// Download presses keys that make the page save a file of this name, and returns its path.
func (tab *Tab) Download(keys, name string) string {
	tab.t.Helper()
	dir := tab.t.TempDir()
	call(tab, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir})
	tab.Press(keys)
	path := filepath.Join(dir, name)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 { // the name is taken first, and filled in one step
			return path
		}
	}
	tab.t.Fatalf("gave up waiting for the download of %s", name)
	return ""
}

// Upload presses keys that open the page's file input, and chooses a file.
func (tab *Tab) Upload(keys, path string) {
	tab.t.Helper()
	call(tab, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	tab.Press(keys)
	tab.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}
