// Package browsertest drives a real, headless Chromium for tests.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// patience bounds each step, so that a page that hangs fails its test. It is not a measure of speed.
const patience = time.Minute

// lastWord is logged when a test ends. Once it is read, so is all that came before.
const lastWord = "browsertest: end of test"

// A Tab is the one page of a browser. Its methods end the test when they fail.
type Tab struct {
	t   testing.TB
	ctx context.Context

	failedRequestsAllowed bool
}

// New starts a browser that resolves no name but loopback's, and ends it with
// the test. An error in the page's console fails the test.
func New(t testing.TB) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(needs.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.WindowSize(1360, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-first-run", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)
	// The test's own context would end before the console is read out.
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start the browser: %v", err)
	}
	tab := &Tab{t: t, ctx: ctx}
	tab.watchConsole()
	return tab
}

// For gives the same tab to a subtest.
func (tab *Tab) For(t testing.TB) *Tab {
	return &Tab{t: t, ctx: tab.ctx}
}

// Beside opens another tab in the same browser. Its console is not watched.
func (tab *Tab) Beside() *Tab {
	tab.t.Helper()
	ctx, closeTab := chromedp.NewContext(tab.ctx)
	tab.t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		tab.t.Fatalf("open a tab: %v", err)
	}
	other := &Tab{t: tab.t, ctx: ctx}
	for _, each := range []*Tab{tab, other} { // a tab in the background would be slowed down
		call(each, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	return other
}

// AllowFailedRequests is for a test of failing requests, which the browser logs as errors.
// Call it on the tab that [New] returned.
func (tab *Tab) AllowFailedRequests() { tab.failedRequestsAllowed = true }

func (tab *Tab) watchConsole() {
	ctx, stop := context.WithCancel(tab.ctx)
	messages := chromedp.Console(ctx)
	tab.t.Cleanup(func() {
		defer stop()
		defer time.AfterFunc(patience, stop).Stop()
		tab.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("console.log(%q)", lastWord)))
		for message, err := range messages {
			if err != nil {
				tab.t.Errorf("read the browser's console: %v", err)
			}
			if err != nil || message.Text == lastWord {
				return
			}
			if tab.failedRequestsAllowed && strings.HasPrefix(message.Text, "Failed to load resource") {
				continue
			}
			if message.Type == chromedp.ConsoleError || message.IsException() {
				tab.t.Errorf("the browser's console has an error: %s", message)
			}
		}
	})
}

// Run performs an action and returns its value.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatalf("browser: %v", err)
	}
	return value
}

// Eval returns the value of a JavaScript expression, and awaits it if it is a promise.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Do performs actions in turn.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	Run(tab, chromedp.Steps(actions...))
}

// Open loads a URL afresh, even if only its fragment is new.
func (tab *Tab) Open(address string) {
	tab.t.Helper()
	tab.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

// FileURL is the address of the file at an absolute path.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// Press types keys. Package kb has those with names.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	for _, key := range keys {
		// As on a keyboard, the text goes with the key press, so that a page which
		// prevents the press gets no text. The library would send it apart.
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		call(tab, input.DispatchKeyEvent, down)
		call(tab, input.DispatchKeyEvent, up)
	}
}

// Click clicks the first element that a selector finds.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}

// DoubleClick clicks twice where an element is at first, and lets the page draw in between.
func (tab *Tab) DoubleClick(selector string) {
	tab.t.Helper()
	at := Eval[[2]float64](tab, fmt.Sprintf("(({x, y}) => [x + 5, y + 5])(document.querySelector(%q).getBoundingClientRect())", selector))
	for count := 1; count <= 2; count++ {
		tab.Do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(count)))
		Eval[bool](tab, "new Promise((done) => setTimeout(done, 100, true))")
	}
}

// Wait returns once a JavaScript condition holds.
func (tab *Tab) Wait(condition string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	for {
		// An error is tried again, as the page may be on its way to another.
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		}
		if ctx.Err() != nil {
			tab.t.Fatalf("gave up waiting for %s (%v)", condition, err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Texts returns the text of each element that a selector finds.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.textContent)", selector))
}

// Emulate sets the size of the window and the colour scheme, "light" or "dark".
func (tab *Tab) Emulate(width, height int64, scheme string) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, height))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
}

// Printed returns the text that would be on paper.
func (tab *Tab) Printed() string {
	tab.t.Helper()
	call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	defer call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{})
	return Eval[string](tab, `dispatchEvent(new Event("beforeprint")), document.body.innerText`)
}

func call[P, R any](tab *Tab, command cdp.Command[P, R], params P) {
	tab.t.Helper()
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, command, params)
		return err
	}))
}
