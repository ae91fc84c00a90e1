// Package assign pairs rows with columns, one to one, at the least total cost.
package assign

import (
	"math"
	"slices"
)

// None marks a row that got no column.
const None = -1

// maxCells is the size of a problem that is solved in some tens of milliseconds.
const maxCells = 200 * 200

// Affordable reports whether a problem of this size is quick to solve.
func Affordable(rows, columns int) bool {
	return rows*columns <= maxCells
}

// Cheapest returns the column of each row. It makes as many pairs as it can, and
// the same costs always give the same pairs.
func Cheapest(rows, columns int, cost func(row, column int) int64) []int {
	if rows > columns {
		return invert(Cheapest(columns, rows, func(column, row int) int64 { return cost(row, column) }), rows)
	}
	s := solver{
		costs:       make([][]int64, rows),
		rowPrice:    make([]int64, rows),
		columnPrice: make([]int64, columns+1),
		owner:       slices.Repeat([]int{None}, columns+1),
	}
	for row := range rows {
		s.costs[row] = make([]int64, columns)
		for column := range columns {
			s.costs[row][column] = cost(row, column)
		}
		s.place(row)
	}
	return invert(s.owner[:columns], rows)
}

// Matching is like [Cheapest], but makes only the pairs that fit.
func Matching(rows, columns int, fits func(row, column int) bool) []int {
	chosen := Cheapest(rows, columns, func(row, column int) int64 {
		if fits(row, column) {
			return 0
		}
		return 1
	})
	for row, column := range chosen {
		if column != None && !fits(row, column) {
			chosen[row] = None
		}
	}
	return chosen
}

func invert(chosen []int, size int) []int {
	inverse := slices.Repeat([]int{None}, size)
	for from, to := range chosen {
		if to != None {
			inverse[to] = from
		}
	}
	return inverse
}

// A solver runs the Hungarian method. Its last column is a spare, where each new row starts.
type solver struct {
	costs       [][]int64
	rowPrice    []int64
	columnPrice []int64
	owner       []int // the row of each column
}

// place adds a row by the cheapest chain of moves that ends in a free column.
func (s *solver) place(row int) {
	spare := len(s.owner) - 1
	slack := slices.Repeat([]int64{math.MaxInt64}, spare+1)
	cameFrom := make([]int, spare+1)
	reached := make([]bool, spare+1)

	s.owner[spare] = row
	at := spare
	for s.owner[at] != None {
		reached[at] = true
		mover, next := s.owner[at], None
		for column, cost := range s.costs[mover] {
			if reached[column] {
				continue
			}
			if reduced := cost - s.rowPrice[mover] - s.columnPrice[column]; reduced < slack[column] {
				slack[column], cameFrom[column] = reduced, at
			}
			if next == None || slack[column] < slack[next] {
				next = column
			}
		}
		s.reprice(slack[next], reached, slack)
		at = next
	}
	for ; at != spare; at = cameFrom[at] {
		s.owner[at] = s.owner[cameFrom[at]]
	}
}

func (s *solver) reprice(step int64, reached []bool, slack []int64) {
	for column := range reached {
		if reached[column] {
			s.rowPrice[s.owner[column]] += step
			s.columnPrice[column] -= step
		} else {
			slack[column] -= step
		}
	}
}
