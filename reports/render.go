package reports

import (
	"errors"
	"io"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/reports/internal/junit"
	"github.com/replaydiff/replaydiff/reports/internal/markdown"
	"github.com/replaydiff/replaydiff/reports/internal/page"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// render writes every file that is made from run.json and the results.
func (r *Run) render() error {
	return errors.Join(
		r.renderSummaries(),
		files.Replace(r.path(pageFile), privateFile, func(w io.Writer) error { return r.WritePage(w, false) }),
	)
}

func (r *Run) renderSummaries() error {
	digest, err := r.digest()
	if err != nil {
		return err
	}
	return errors.Join(
		files.Replace(r.path(markdownFile), privateFile, func(w io.Writer) error { return markdown.Write(w, digest) }),
		files.Replace(r.path(junitFile), privateFile, func(w io.Writer) error { return junit.Write(w, digest) }),
	)
}

func (r *Run) data() page.Data {
	return page.Data{Manifest: r.Manifest, Summary: r.Summary, Complete: r.Complete, MissingShards: r.MissingShards, Results: r.Results()}
}

func (r *Run) digest() (view.Digest, error) {
	digest, err := view.DigestOf(r.data(), r.Dir)
	if err != nil {
		return digest, err
	}
	if r.Gated != nil {
		gated := view.GateOf(*r.Gated)
		digest.Gate = &gated
	}
	if digest.Drills, err = r.drillsView(); err != nil {
		return digest, err
	}
	digest.Checklist, err = r.checklistView()
	digest.Answer = digest.Drills.Weigh(digest.Checklist.Weigh(digest.Answer))
	return digest, err
}
