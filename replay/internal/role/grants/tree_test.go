package grants

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// From version 16 on the privileges stand in a node of their own, whichever version the tests run on.
const updateIn16 = `{QUERY :rtable ({RANGETBLENTRY :eref {ALIAS :aliasname :relid\ 1} :relid 16400 :perminfoindex 1})
	:rteperminfos ({RTEPERMISSIONINFO :relid 16400 :inh true :requiredPerms 6 :checkAsUser 0
	:selectedCols (b 8) :insertedCols (b) :updatedCols (b 9 10)})
	:targetList ({FUNCEXPR :funcid 1574 :args ({CONST :consttype 2205 :constvalue 4 [ -112 64 0 0 0 0 0 0 ]})})}`

func TestReadTree(t *testing.T) {
	want := tree{
		checks:    []check{{right: right{16400, "select"}, columns: []int{8}}, {right: right{16400, "update"}, columns: []int{9, 10}}},
		routines:  []uint32{nextval},
		relations: []uint32{0x4090},
	}
	if diff := cmp.Diff(want, readTree(updateIn16), cmp.AllowUnexported(tree{}, check{}, right{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzReadTree(f *testing.F) {
	f.Add(updateIn16)
	f.Add(":consttype 2205 :constvalue")
	f.Fuzz(func(t *testing.T, text string) {
		if read := readTree(text); len(read.checks) > len(text) {
			t.Errorf("%d checks come from %d bytes", len(read.checks), len(text))
		}
	})
}
