package desk

import "testing"

func TestOwnWords(t *testing.T) {
	for _, c := range []struct{ reason, body, signature, want string }{
		{"a quotation goes with its heading", "Done.\n\nOn 3 May 2026, Ann wrote:\n> Refund me", "", "Done."},
		{"a heading may be wrapped", "Done\nOn Sun, 3 May 2026 at 10:00, Ann <a@b.test>\nwrote:\n> Refund me", "", "Done"},
		{"answers between quotations stay", "> Why?\nBecause.\n> When?\nToday.", "", "Because.\nToday."},
		{"Outlook marks no lines", "Erledigt.\n____\nVon: Ann\nGesendet: Montag\n\nRefund me", "", "Erledigt."},
		{"the usual mark of a signature", "Done.\n-- \nAnna", "", "Done."},
		{"a block beneath a closing", "Erledigt.\n\nViele Grüße\nAnna\nCustomer care, always here for you", "", "Erledigt."},
		{"a signature on record", "Done.\n\nAnna | Shop", "Anna | Shop", "Done."},
		{"thanks may open a message", "Hi,\nThanks!\nWhich card was it?\nAnna", "", "Hi,\nThanks!\nWhich card was it?\nAnna"},
		{"a postscript is the writer's", "Done.\nBest,\nAnna\nP.S. I refunded you.", "", "Done.\nBest,\nAnna\nP.S. I refunded you."},
		{"a sentence may start as a heading does", "On 3 May we wrote to you.\nPlease look.", "", "On 3 May we wrote to you.\nPlease look."},
		{"nothing but a quotation is kept", "> Hello", "", "> Hello"},
		{"HTML", FromHTML(`<div>A &amp; B</div><div>C</div><blockquote>x<blockquote>y</blockquote>z</blockquote><p>D</p>`), "", "A & B\nC\nD"},
		{"a signature in HTML", FromHTML(`<p>Done.</p><div class="signature"><p>Anna</p></div>`), "", "Done."},
	} {
		if got := ownWords(c.body, c.signature); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}
