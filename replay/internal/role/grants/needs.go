package grants

import (
	"cmp"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

// needs are the rights that one or more statements need, whether or not the role has them.
type needs struct {
	*catalog
	// sure has the columns of each right, as members of Postgres's set.
	sure map[right][]int
	// unsure names the code that may need each right.
	unsure map[right]string
	// followed are the routines whose bodies have been read.
	followed map[uint32]bool
}

func (c *catalog) newNeeds() *needs {
	return &needs{catalog: c, sure: map[right][]int{}, unsure: map[right]string{}, followed: map[uint32]bool{}}
}

func (n *needs) need(r right, columns ...int) {
	n.sure[r] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.sure[r], columns))))
}

// addTree takes in what Postgres found in a statement, and what that statement sets off.
func (n *needs) addTree(sql string, t tree) {
	for _, c := range t.checks {
		if !c.asOwner {
			n.need(c.right, c.columns...)
		}
		if onlyLocks := c.privilege == "update" && len(c.columns) == 0; !onlyLocks {
			n.followLinks(c.right)
		}
	}
	draws := 0
	for _, oid := range t.routines {
		if routine := n.objects[oid]; routine != nil {
			n.need(right{oid, "execute"})
			n.need(right{routine.Schema, "usage"})
			n.follow(routine)
		} else if oid == nextval || oid == currval {
			draws++
		}
	}
	for _, oid := range t.relations {
		if sequence := n.objects[oid]; sequence != nil && sequence.Sort == "sequence" && draws > 0 {
			n.need(right{oid, "usage"})
			draws--
		}
	}
	if draws > 0 {
		n.suspectAll("a statement that works out a sequence's name", "sequence")
	}
	for _, o := range n.named(sql) {
		if o.Sort == "schema" { // a type's schema is in no tree
			n.need(right{o.OID, "usage"})
		}
	}
	if runsText.MatchString(sql) {
		n.suspectAll("a statement that runs a query given as text", "")
	}
}

func (n *needs) add(other *needs) {
	for r, columns := range other.sure {
		n.need(r, columns...)
	}
	for r, code := range other.unsure {
		n.unsure[r] = cmp.Or(n.unsure[r], code)
	}
}

// uses lists the needs that a grant answers, in the order of the grants.
func (n *needs) uses() (uses []recorder.Use) {
	for i, r := range n.rights {
		use := recorder.Use{Privilege: r.privilege, Object: n.grants[i].Object}
		if columns, needed := n.sure[r]; needed {
			uses = append(uses, n.withColumns(use, r.oid, columns))
		}
		if use.Unsure = n.unsure[r]; use.Unsure != "" {
			uses = append(uses, use)
		}
	}
	return uses
}

func (n *needs) withColumns(use recorder.Use, table uint32, members []int) recorder.Use {
	for _, member := range members {
		if i, o := member-firstColumn, n.objects[table]; o != nil && i >= 0 && i < len(o.Columns) {
			use.Columns = append(use.Columns, o.Columns[i])
		} else {
			use.AllColumns = true
		}
	}
	return use
}
