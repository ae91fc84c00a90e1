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

func (r *Run) data() (page.Data, error) {
	facts, err := r.launchFacts()
	return page.Data{
		Manifest: r.Manifest, Summary: r.Summary, Complete: r.Complete, MissingShards: r.MissingShards, Launch: facts, Results: r.Results(),
	}, err
}

func (r *Run) digest() (view.Digest, error) {
	data, err := r.data()
	if err != nil {
		return view.Digest{}, err
	}
	digest, err := view.DigestOf(data, r.Dir)
	if r.Gated != nil {
		digest.Gate = new(view.GateOf(*r.Gated))
	}
	return digest, err
}
